// Finds out whether a run of launches keeps to its rows: whether each item that one of them writes
// is touched only by work-items of one number. A loop over the columns of a matrix does that, and
// its launches then need no barrier between them.
#pragma once

#include "execute/commands.hpp"

namespace claret::execute {

class Footprints {
public:
  /// Whether the launch is a map over one axis, whose work-items have no other effects.
  static bool can_follow(const plan::Launch& launch);

  /// Adds such a launch, and returns whether those since clear() all keep to their rows.
  bool add(const plan::Launch& launch, std::span<runtime::Buffer* const> buffers);

  std::size_t buffers() const { return footprints_.size(); }
  void clear() { footprints_.clear(); }

private:
  /// What the launches do with one buffer. Sizes are in bytes.
  struct Footprint {
    cl_mem buffer;
    std::int64_t item_size;
    std::int64_t stride;
    /// The places of the first items of the accesses.
    std::int64_t lowest;
    std::int64_t highest;
    bool is_written = false;
    /// Whether all accesses have that stride and item size.
    bool is_regular = true;
    /// Whether they are whole lengths apart, as the rows of a matrix are.
    bool is_stacked = true;
  };

  std::vector<Footprint> footprints_;
  std::int64_t length_ = 0;
  int lanes_ = 0;
};

} // namespace claret::execute
