// Reading and writing the items that arrays of indices pick.
#pragma once

#include "ops/compose.hpp"

namespace claret::ops {

struct AxisIndices {
  std::size_t axis;
  Array indices;
  /// Whether they are known to be from 0 up to the extent, and so need no check.
  bool trusted = false;

  auto arrays() { return std::tie(indices); }
};

/// The indices broadcast together, and their axes stand in for the picked ones.
struct AdvancedIndex {
  Array view;
  std::vector<AxisIndices> list;
  /// How many of the other axes come before those of the indices.
  std::size_t position;
  /// Whether it is known that no item is picked twice.
  bool distinct = false;

  auto arrays() { return std::tie(view, list); }
};

/// Indices as `type`, counted from 0 up. They are checked on the device, unless their range shows
/// that they need not be.
Value normalized_index(const Call& call, Value index, std::int64_t extent, Type type);

/// The picked items. It fuses.
Array gather(AdvancedIndex picks);

/// Joins each picked item with its value; Op::second assigns.
void scatter(const AdvancedIndex& picks, Operand values, Op combine = Op::second);

/// Along one axis, by indices that need no check.
inline Array pick(const Array& a, Array indices, std::size_t axis = 0) {
  return gather({a, {{axis, std::move(indices), true}}, axis});
}

/// For take_along_axis() and put_along_axis().
AdvancedIndex index_along(const Array& a, const Array& indices, std::size_t axis, bool trusted);

/// For NumPy's advanced indexing. A mask makes it wait.
AdvancedIndex resolve(const Array& a, const std::vector<AnyIndex>& indices);

/// flatnonzero(), as the narrowest unsigned dtype that the primitives use.
Array true_positions(const Array& a);

/// unravel_index(), for positions that need no check, in their own dtype.
std::vector<Array> coordinates(Array positions, const Shape& shape);

} // namespace claret::ops
