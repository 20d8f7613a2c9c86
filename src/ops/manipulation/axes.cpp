// Views that add, drop, reorder and cut up axes.

#include "core/overlap.hpp"
#include "ops/compose.hpp"

#include <algorithm>

namespace claret {

using core::Layout;
using namespace ops;

namespace {

/// Each view takes about 200 bytes of host memory, so a list of more would exhaust most machines.
constexpr std::int64_t max_views = std::int64_t{1} << 26;

void check_view_count(std::int64_t count) {
  if (count > max_views)
    fail<ValueError>("split: {} parts are more than the limit of {}", count, max_views);
}

} // namespace

std::vector<Array> broadcast_arrays(const std::vector<Array>& arrays) {
  const Caller caller("broadcast_arrays");
  Shape shape;
  for (const Array& a : arrays) shape = broadcast_shapes(shape, a.shape());
  std::vector<Array> views = arrays;
  for (Array& a : views) a = a.shape() == shape ? a : broadcast_to(a, shape);
  return views;
}

Array expand_dims(const Array& a, const Dims& axes) {
  const Caller caller("expand_dims");
  std::vector<Index> indices(rank_of(a) + axes.size(), Slice());
  for (const std::int64_t axis : core::normalize_axes("axes", axes, indices.size())) {
    indices[static_cast<std::size_t>(axis)] = newaxis;
  }
  return a.index(indices);
}

Array squeeze(const Array& a, const Axes& axes) {
  const Caller caller("squeeze");
  std::vector<Index> indices(rank_of(a), Slice());
  for (const std::int64_t axis : axes_of(a, axes)) {
    if (a.shape(axis) == 1) {
      indices[static_cast<std::size_t>(axis)] = 0;
    } else if (!axes.is_all()) {
      fail<ValueError>("squeeze: axis {} of shape {} does not have extent 1", axis, a.shape());
    }
  }
  return a.index(indices);
}

Array atleast_nd(const Array& a, Int rank) {
  const Caller caller("atleast_nd");
  const std::int64_t missing =
      std::clamp<std::int64_t>(rank.value, a.ndim(), max_rank + 1) - a.ndim();
  return a.index(std::vector<Index>(static_cast<std::size_t>(missing), newaxis));
}

Array flip(const Array& a, const Axes& axes) {
  const Caller caller("flip");
  std::vector<Index> indices(rank_of(a), Slice());
  for (const std::int64_t axis : axes_of(a, axes))
    indices[static_cast<std::size_t>(axis)] = slice({}, {}, -1);
  return a.index(indices);
}

Array rot90(const Array& a, Int times, const Dims& axes) {
  const Caller caller("rot90");
  if (axes_of(a, axes).size() != 2) fail<ValueError>("rot90: needs two axes, not {}", axes);
  Array turned = a;
  for (std::int64_t turn = 0; turn < (times.value & 3); ++turn) {
    turned = swapaxes(flip(turned, axes[1]), axes[0], axes[1]);
  }
  return turned;
}

Array moveaxis(const Array& a, const Dims& source, const Dims& destination) {
  const Caller caller("moveaxis");
  if (source.size() != destination.size()) {
    fail<ValueError>("moveaxis: axes {} and their destinations {} differ in number", source,
                     destination);
  }
  const Dims from = axes_of(a, source);
  const Dims to = axes_of(a, destination);
  const Dims sources = core::joined(from, other_axes(a, from));
  const Dims places = core::joined(to, other_axes(a, to));
  Dims order = sources;
  for (std::size_t k = 0; k < order.size(); ++k) order[places[k]] = sources[k];
  return a.transpose(order);
}

Array swapaxes(const Array& a, Int first, Int second) {
  const Caller caller("swapaxes");
  Dims order = axes_of(a, Axes::all());
  std::swap(order[axis_of(a, first)], order[axis_of(a, second)]);
  return a.transpose(order);
}

Array permute_dims(const Array& a, const Dims& axes) {
  const Caller caller("permute_dims");
  return a.transpose(axes);
}

Array matrix_transpose(const Array& a) {
  if (a.ndim() < 2) fail<ValueError>("matrix_transpose: shape {} has no matrices", a.shape());
  return swapaxes(a, -1, -2);
}

Array diagonal(const Array& a, Int offset, Int first, Int second) {
  const Caller caller("diagonal");
  const Dims axes = axes_of(a, {first, second});
  const std::int64_t shift = std::max(offset.value, -INT64_MAX);
  const Layout cut =
      state(along(a, static_cast<std::size_t>(axes[shift < 0 ? 0 : 1]), slice(std::abs(shift), {})))
          .layout;
  Layout layout = core::permuted(cut, other_axes(a, axes));
  layout.push_axis(std::min(cut.shape[axes[0]], cut.shape[axes[1]]),
                   cut.strides[axes[0]] + cut.strides[axes[1]]);
  return view_of(a, std::move(layout), a.dtype(), false);
}

Array sliding_window_view(const Array& a, const Shape& window, const Axes& axes) {
  const Caller caller("sliding_window_view");
  const Dims chosen = axes_of(a, axes);
  if (chosen.size() != window.size()) {
    fail<ValueError>("window: shape {} does not have one extent for each of the axes {}", window,
                     chosen);
  }
  Layout layout = state(a).layout;
  for (std::size_t k = 0; k < chosen.size(); ++k) {
    if (window[k] < 0 || window[k] > layout.shape[chosen[k]]) {
      fail<ValueError>("window: shape {} does not fit axes {} of shape {}", window, chosen,
                       a.shape());
    }
    layout.shape[chosen[k]] -= window[k] - 1;
    layout.push_axis(window[k], layout.strides[chosen[k]]);
  }
  core::check_shape("window", layout.shape);
  return view_of(a, std::move(layout), a.dtype(), false);
}

std::vector<Array> unstack(const Array& a, Int axis) {
  const Caller caller("unstack");
  const Array rows = moveaxis(a, axis.value, 0);
  check_view_count(rows.shape(0));
  std::vector<Array> slices;
  for (std::int64_t k = 0; k < rows.shape(0); ++k) slices.push_back(rows(k));
  return slices;
}

std::vector<Array> split_at(const Array& a, const Dims& positions, Int axis) {
  const Caller caller("split");
  const std::size_t cut = axis_of(a, axis);
  std::vector<Array> parts;
  OptionalInt start;
  for (const std::int64_t stop : positions)
    parts.push_back(along(a, cut, slice(std::exchange(start, stop), stop)));
  parts.push_back(along(a, cut, slice(start, {})));
  return parts;
}

std::vector<Array> array_split(const Array& a, Int parts, Int axis) {
  const Caller caller("array_split");
  if (parts.value < 1) fail<ValueError>("split: cannot make {} parts", parts.value);
  check_view_count(parts.value);
  const std::int64_t extent = a.shape(axis);
  Dims cuts;
  for (std::int64_t k = 1; k < parts.value; ++k) {
    cuts.push_back(k * (extent / parts.value) + std::min(k, extent % parts.value));
  }
  return split_at(a, cuts, axis);
}

std::vector<Array> split(const Array& a, Int parts, Int axis) {
  const Caller caller("split");
  if (parts.value > 0 && a.shape(axis) % parts.value != 0) {
    fail<ValueError>("split: axis {} of shape {} does not divide into {} equal parts", axis.value,
                     a.shape(), parts.value);
  }
  return array_split(a, parts, axis);
}

Array atleast_3d(const Array& a) {
  return a.ndim() >= 3 ? a : expand_dims(atleast_nd(a, 2), -1);
}

Array as_strided(const Array& a, const Shape& shape, const Strides& strides, bool writable) {
  core::check_shape("as_strided", shape);
  if (strides.size() != shape.size())
    fail<ValueError>("as_strided: strides {} do not match shape {}", strides, shape);
  const std::int64_t room = bytes_of_storage(a) / a.itemsize();
  core::Layout layout{.shape = {}, .strides = {}, .offset = state(a).layout.offset};
  bool is_inside = true;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    if (strides[axis] % a.itemsize() != 0)
      fail<ValueError>("as_strided: strides {} are not whole items of {}", strides, a.dtype());
    const std::int64_t stride = shape[axis] > 1 ? strides[axis] / a.itemsize() : 0;
    const std::int64_t longest = room / std::max<std::int64_t>(shape[axis] - 1, 1);
    is_inside = is_inside && stride <= longest && stride >= -longest;
    layout.push_axis(shape[axis], stride);
  }
  if (layout.size() == 0) return empty(shape, a.dtype(), a.queue());
  if (!is_inside || layout.lowest() < 0 || layout.highest() >= room)
    fail<ValueError>("as_strided: shape {} with strides {} reaches outside the array", shape,
                     strides);
  const bool repeats = core::may_repeat_items(layout);
  return view_of(a, std::move(layout), a.dtype(), writable && !repeats);
}

} // namespace claret
