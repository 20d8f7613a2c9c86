// The cotangents of a backward pass. Each storage of the program has one storage of them, so the
// cotangent of a view is the same view of that.
#pragma once

#include "transform/rules/rule.hpp"

namespace claret::transform {

/// The items of a storage, in its own type.
struct Extent {
  Shape shape;
  DType dtype;
};

class Adjoints {
public:
  /// Both go by the first value that a storage had.
  using Extents = std::unordered_map<ValueId, Extent>;

  Adjoints(const Program& program, const Extents& extents) : program_(program), extents_(extents) {}

  bool are_all_zero() const { return storages_.empty(); }
  /// It is unbound if nothing has been added to any part of the storage.
  Array find(const View& view) const;

  /// These three are as in Pull.
  void add(const View& view, Array cotangent);
  void add_by(const View& view, const Queue& queue, const std::function<void(const Array&)>& add_to);
  void clear(const View& view);

  void drop(ValueId value) { storages_.erase(program_.first_values[value]); }

private:
  ValueId storage_of(const View& view) const { return program_.first_values[view.value.value()]; }
  bool is_whole(const View& view) const;
  Array find_or_make(const View& view, const Queue& queue);
  void add_to_overlapping(const View& view, const Array& cotangent);

  const Program& program_;
  const Extents& extents_;
  std::unordered_map<ValueId, Array> storages_;
};

} // namespace claret::transform
