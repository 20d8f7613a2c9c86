// Indices of grids, diagonals and triangles.

#include "ops/compose.hpp"

namespace claret {

using namespace ops;

namespace {

/// A 1-d array as one of several axes, which broadcasts along the others.
Array on_axis(const Array& items, std::size_t axis, std::size_t rank) {
  Shape shape = core::filled(rank, 1);
  shape[axis] = items.size();
  return items.reshape(shape);
}

} // namespace

std::vector<Array> open_indices(const Shape& shape, DType dtype, const Queue& queue) {
  core::check_shape("indices", shape);
  std::vector<Array> axes;
  for (const std::int64_t extent : shape)
    axes.push_back(on_axis(arange(extent, dtype, queue), axes.size(), shape.size()));
  return axes;
}

Array indices(const Shape& shape, DType dtype, const Queue& queue) {
  const Caller caller("indices");
  return shape.empty() ? empty(0, dtype, queue)
                       : stack(broadcast_arrays(open_indices(shape, dtype, queue)));
}

std::vector<Array> ix_(const std::vector<Array>& lists) {
  const Caller caller("ix_");
  std::vector<Array> axes;
  for (const Array& list : lists) {
    require_rank(list, 1, "lists");
    const bool is_mask = list.dtype() == bool_ || list.size() == 0;
    axes.push_back(on_axis(is_mask ? flatnonzero(list) : list, axes.size(), lists.size()));
  }
  return axes;
}

std::vector<Array> tril_indices(Int rows, Int k, OptionalInt columns, const Queue& queue) {
  const Caller caller("tril_indices");
  return nonzero(tri(rows, {columns, k, bool_, queue}));
}

std::vector<Array> triu_indices(Int rows, Int k, OptionalInt columns, const Queue& queue) {
  const Caller caller("triu_indices");
  return nonzero(triu(ones({rows, columns.value_or(rows.value)}, bool_, queue), k));
}

void fill_diagonal(const Array& a, const Array& values, bool wraps) {
  const Caller caller("fill_diagonal");
  if (a.ndim() < 2 || (a.ndim() > 2 && a.shape() != core::filled(rank_of(a), a.shape(0)))) {
    fail<ValueError>("fill_diagonal: needs a matrix, or more axes of one extent, not shape {}",
                     a.shape());
  }
  if (a.size() == 0 || values.size() == 0) return;
  if (wraps && a.ndim() == 2) {
    const Array places = arange(0, a.size(), a.shape(1) + 1, a.queue());
    return put(a, places, resize(values, places.shape()));
  }
  const core::Layout& whole = state(a).layout;
  core::Layout line{std::min(a.shape(0), a.shape(1)), 0, whole.offset};
  for (const std::int64_t stride : whole.strides) line.strides[0] += stride;
  view_of(a, line).assign(resize(values, line.shape));
}

} // namespace claret
