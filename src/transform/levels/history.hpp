// What reverse mode keeps of a run, and the backward pass over it.
//
// The log is cut into segments. Only the last keeps the arrays that its rules need, and a few of
// the others keep a checkpoint: the values that were alive at their start. The backward pass runs
// the log again from those, so its memory grows with the logarithm of the run's length.
#pragma once

#include "transform/rules/adjoints.hpp"

namespace claret::transform {

/// An array that a backward pass may need.
class Residual {
public:
  Residual() = default;
  explicit Residual(const Array& array);

  /// It is unbound if nothing was kept.
  Array recall() const;

private:
  /// Its distinct items, in the order of their memory. The others undo that, unless they are empty.
  Array items_;
  Dims axes_;
  Shape shape_;
};

/// An entry that has a derivative, with what its rule needs.
struct Step {
  /// Keeps the operands, before the entry is performed.
  Step(std::size_t place, const Arrays& arrays, Flags flags, const Rule& rule);
  void keep_results(const Entry& entry, const Arrays& arrays, const Rule& rule);

  std::size_t position;
  Flags is_active;
  std::vector<Residual> operands;
  std::vector<Residual> results;
  std::vector<View> result_views;
};

struct Checkpoint {
  std::size_t segment;
  std::vector<std::pair<ValueId, Residual>> values;
};

struct History {
  std::uint64_t level;
  Program program;
  /// For each value, and for each entry, whether it has a derivative.
  Flags is_active_value{};
  Flags is_active_entry{};
  Adjoints::Extents extents{};

  /// The position of each segment's first entry.
  std::vector<std::size_t> segments{0};
  /// The first is that of segment 0, and the last that of the last segment.
  std::vector<Checkpoint> checkpoints{{0, {}}};
  std::int64_t most_checkpoints = 0;
  /// The first items of the inputs that may since have been written.
  std::unordered_map<ValueId, Residual> inputs{};
  /// Those of the last segment.
  std::vector<Step> steps{};
};

/// Takes the cotangents at the end of the run back to its start. If it `consumes` the history, it
/// frees the arrays as it goes.
void run_backward(History& history, Adjoints& adjoints, bool consumes);

} // namespace claret::transform
