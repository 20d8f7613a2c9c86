#include "ops/indexing/gather_scatter.hpp"

namespace claret {

using namespace ops;

namespace {

/// Row-major positions in `size` items, from 0 up. A bad one is raised with the result.
Array normalized(const Array& positions, std::int64_t size) {
  require_integers(positions, "positions");
  if (size == 0 && positions.size() > 0) fail<IndexError>("index: there are no items to pick");
  if (is_logging()) return logged("index", normalized, positions, size);
  Call call("index", positions);
  return call.result(normalized_index(call, call.capture(positions), size, Type::Int64));
}

std::vector<Array> widened(std::vector<Array> arrays) {
  for (Array& a : arrays) a = a.astype(int64);
  return arrays;
}

} // namespace

Array take(Array a, Array indices, OptionalInt axis) {
  const Caller caller("take");
  if (!axis) a = a.reshape(a.size());
  const std::size_t along = axis_of(a, axis.value_or(0));
  AdvancedIndex picks{std::move(a), {}, along};
  picks.list.push_back({along, std::move(indices)});
  return gather(std::move(picks));
}

Array take_along_axis(const Array& a, const Array& indices, Int axis) {
  const Caller caller("take_along_axis");
  return gather(index_along(a, indices, axis_of(a, axis), false));
}

void put_along_axis(const Array& a, const Array& indices, Operand values, Int axis) {
  const Caller caller("put_along_axis");
  scatter(index_along(a, indices, axis_of(a, axis), false), std::move(values));
}

void put(const Array& a, const Array& positions, Operand values) {
  const Caller caller("put");
  AdvancedIndex picks{atleast_nd(a, 1), {}, 0};
  for (Array& along : coordinates(normalized(positions, a.size()), picks.view.shape())) {
    picks.list.push_back({picks.list.size(), std::move(along), true});
  }
  scatter(picks, std::move(values));
}

std::vector<Array> unravel_index(const Array& positions, const Shape& shape) {
  const Caller caller("unravel_index");
  core::check_shape("shape", shape);
  return coordinates(normalized(positions, core::product(shape)), shape);
}

Array ravel_multi_index(const std::vector<Array>& coordinates, const Shape& shape) {
  const Caller caller("ravel_multi_index");
  core::check_shape("shape", shape);
  if (coordinates.empty() || coordinates.size() != shape.size()) {
    fail<ValueError>("ravel_multi_index: shape {} needs an array for each axis, and got {}", shape,
                     coordinates.size());
  }
  Array flat = normalized(coordinates[0], shape[0]);
  for (std::size_t k = 1; k < shape.size(); ++k)
    flat = flat * shape[k] + normalized(coordinates[k], shape[k]);
  return flat;
}

Array flatnonzero(const Array& a) {
  const Caller caller("flatnonzero");
  return true_positions(a).astype(int64);
}

std::vector<Array> nonzero(const Array& a) {
  const Caller caller("nonzero");
  if (a.ndim() == 0) fail<ValueError>("nonzero: a 0-d array has no coordinates");
  return widened(coordinates(true_positions(a), a.shape()));
}

Array argwhere(const Array& a) {
  const Caller caller("argwhere");
  return a.ndim() == 0 ? empty({true_positions(a).size(), 0}, int64, a.queue())
                       : stack(nonzero(a), 1);
}

} // namespace claret
