// Copies with slices taken out or put in.

#include "ops/indexing/gather_scatter.hpp"

namespace claret {

using namespace ops;

namespace {

/// A position from 0 up. It may be `last` at most, and a negative one counts from the extent.
std::int64_t checked_position(std::int64_t position, std::int64_t extent, std::int64_t last) {
  if (position < -extent || position > last)
    fail<IndexError>("index: index {} is out of range for an axis of extent {}", position, extent);
  return position < 0 ? position + extent : position;
}

/// The values already have their slices along the axis.
Array insert_run(const Array& a, std::size_t axis, std::int64_t position, const Array& values) {
  const std::int64_t at = checked_position(position, a.shape(axis), a.shape(axis));
  Shape shape = a.shape();
  shape[axis] = values.shape(axis);
  return concatenate({along(a, axis, slice(at)), broadcast_to(as(values, a.dtype()), shape),
                      along(a, axis, slice(at, {}))},
                     axis);
}

} // namespace

Array erase(const Array& a, Int position, OptionalInt axis) {
  const Caller caller("delete");
  const Array items = flat_unless(axis, a);
  const std::size_t over = axis_of(items, axis.value_or(0));
  const std::int64_t at =
      checked_position(position.value, items.shape(over), items.shape(over) - 1);
  return concatenate({along(items, over, slice(at)), along(items, over, slice(at + 1, {}))}, over);
}

Array erase(const Array& a, const Array& positions, OptionalInt axis) {
  const Caller caller("delete");
  const std::int64_t extent = axis ? a.shape(*axis) : a.size();
  if (positions.dtype() == bool_) {
    if (positions.shape() != Shape{extent})
      fail<ValueError>("delete: a mask of shape {} does not match an axis of extent {}",
                       positions.shape(), extent);
    return compress(!positions, a, axis);
  }
  const Array stays = ones(extent, bool_, a.queue());
  if (positions.size() > 0) stays(positions) = false;
  return compress(stays, a, axis);
}

Array insert(const Array& a, Int position, const Array& values, OptionalInt axis) {
  const Caller caller("insert");
  const Array items = flat_unless(axis, a);
  const std::size_t over = axis_of(items, axis.value_or(0));
  return insert_run(items, over, position.value,
                    moveaxis(atleast_nd(values, items.ndim()), 0, over));
}

Array insert(const Array& a, const Array& positions, const Array& values, OptionalInt axis) {
  const Caller caller("insert");
  const Array items = flat_unless(axis, a);
  const std::size_t over = axis_of(items, axis.value_or(0));
  const Array given = positions.dtype() == bool_ ? flatnonzero(positions) : positions;
  if (given.size() == 0) return items.copy();
  require_integers(given, "positions");
  const auto range = stack({min(given), max(given)}).astype(int64).get<std::int64_t>();
  if (given.ndim() == 0) return insert(a, range[0], values, axis);
  require_rank(positions, 1, "positions");
  if (given.size() == 1) return insert_run(items, over, range[0], atleast_nd(values, items.ndim()));
  const std::int64_t extent = items.shape(over);
  for (const std::int64_t end : range) checked_position(end, extent, extent);

  // A stable sort of the places puts each new slice before the old one that it names.
  const Array places = given.astype(int64) + (given < 0) * extent;
  Shape shape = items.shape();
  shape[over] = places.size();
  const Array slices = concatenate({broadcast_to(as(values, items.dtype()), shape), items}, over);
  return pick(slices, argsort(concatenate({places, arange(extent, a.queue())})), over);
}

Array trim_zeros(const Array& a, bool front, bool back, const Axes& axes) {
  const Caller caller("trim_zeros");
  Array result = a;
  for (const std::int64_t axis : axes_of(a, axes)) {
    const Array is_used = any(a, other_axes(a, axis));
    Slice kept = slice(0, 0);
    if (any(is_used)) {
      const auto zeros = stack({argmax(is_used), argmax(is_used.reverse())}).get<std::int64_t>();
      kept = slice(front ? zeros[0] : 0, is_used.size() - (back ? zeros[1] : 0));
    }
    result = along(result, axis_of(a, axis), kept);
  }
  return result;
}

} // namespace claret
