// The cotangents of a backward pass. Each storage of the program has one storage of them, so the
// cotangent of a view is the same view of that.
#pragma once

#include "transform/rules/rule.hpp"

#include <set>

namespace claret::transform {

/// The items of a storage, in its own type.
struct Extent {
  Shape shape;
  DType dtype;
};

class Adjoints {
public:
  /// It has one for the first value of each storage that has a derivative.
  using Extents = std::vector<std::optional<Extent>>;

  Adjoints(const Program& program, const Extents& extents) : program_(program), extents_(extents) {}

  bool are_all_zero() const { return totals_.empty(); }
  /// It is unbound if nothing has been added to any part of the storage.
  Array find(const View& view);

  /// These three are as in Pull.
  void add(const View& view, Array cotangent);
  void add_by(const View& view, const Queue& queue,
              const std::function<void(const Array&)>& add_to);
  void clear(const View& view);

  void drop(ValueId value);
  /// Treats the cotangents that have changed since the last step as the state of a loop.
  void end_step();

private:
  /// The cotangent of one storage is `whole`, with zeros in the holes, plus the parts. Each of
  /// those is written only once, when the sum is needed there, however many ops have used that
  /// view.
  struct Total {
    bool has_hole_in(const View& view) const;

    Array whole{};
    /// No two overlap.
    std::vector<View> holes{};
    std::vector<std::pair<View, Array>> parts{};
  };

  ValueId storage_of(const View& view) const { return program_.first_values[view.value.value()]; }
  bool is_whole(const View& view) const;
  Total& change(const View& view);
  /// Writes the holes and the parts, and returns all of the storage.
  const Array& summed(ValueId storage);
  Array find_or_make(const View& view, const Queue& queue);
  void add_to_overlapping(const View& view, const Array& cotangent);

  const Program& program_;
  const Extents& extents_;
  std::unordered_map<ValueId, Total> totals_;
  std::set<ValueId> changed_;
};

} // namespace claret::transform
