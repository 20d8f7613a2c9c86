// The Euclidean distance transform. A squared distance is a sum over the axes, so the nearest zero
// is found along one axis at a time.

#include "ops/indexing/gather_scatter.hpp"
#include "ops/ndimage/windows.hpp"

#include <cmath>

namespace claret::ndimage {

using namespace ops;

namespace {

Array cheapest_along(const Array& costs, std::size_t axis, double spacing) {
  if (is_logging()) return logged("distance_transform_edt", cheapest_along, costs, axis, spacing);
  Call call("distance_transform_edt", costs);
  const Value weight = call.capture(full(1, spacing * spacing, costs.dtype(), costs.queue()));
  return call.result(primitives::find_cheapest(site_of(call), call.capture(costs), weight, axis));
}

Array own_places(const Array& a, std::size_t axis) {
  return positions(a.queue(), a.shape(axis), rank_of(a) - axis);
}

/// The place of the nearest zero on each item's own line. On a line that has none, it is negative.
Array nearest_on_line(const Array& is_zero, std::size_t axis) {
  const Array own = own_places(is_zero, axis);
  const std::int64_t extent = is_zero.shape(axis);
  const Array before = Ufunc("maximum").accumulate(where(is_zero, own, -extent), axis);
  const Array after =
      flip(Ufunc("minimum").accumulate(flip(where(is_zero, own, 3 * extent), axis), axis), axis);
  return where(own - before <= after - own, before, after);
}

} // namespace

Distances distance_transform_edt(const Array& a, const std::vector<double>& sampling) {
  const Caller caller("distance_transform_edt");
  require_scalars(a);
  const Array is_zero = atleast_nd(a, 1) == 0;
  const std::vector<double> spacings = for_each_axis(sampling, is_zero, "the sampling");
  const Shape& shape = is_zero.shape();
  const DType real = a.queue().default_float();
  if (!std::ranges::all_of(spacings, [](double step) { return step > 0 && std::isfinite(step); }))
    fail<ValueError>("distance_transform_edt: the sampling must be positive and finite");
  if (std::ranges::max(shape) > INT32_MAX)
    fail<ValueError>("distance_transform_edt: shape {} has an extent above 2^31", shape);
  if (is_zero.size() == 0)
    return {zeros(shape, real, a.queue()),
            zeros(core::joined(shape.size(), shape), int32, a.queue())};
  const auto squared = [&](const Array& places, std::size_t axis) {
    return square(as(places - own_places(is_zero, axis), real) * spacings[axis]);
  };

  // The scans take the longest axis, so that no search along another has far to go.
  std::size_t longest = 0;
  for (std::size_t axis = 1; axis < shape.size(); ++axis)
    longest = shape[axis] >= shape[longest] ? axis : longest;
  std::vector<Array> places(shape.size());
  places[longest] = nearest_on_line(is_zero, longest);
  Array costs = where(places[longest] < 0, HUGE_VAL, squared(places[longest], longest));
  std::vector<std::size_t> done{longest};
  for (const std::int64_t other : other_axes(is_zero, longest)) {
    const auto axis = static_cast<std::size_t>(other);
    places[axis] = cheapest_along(costs, axis, spacings[axis]);
    const auto chosen = [&](const Array& x) {
      return gather(index_along(x, places[axis], axis, true));
    };
    costs = chosen(costs) + squared(places[axis], axis);
    for (const std::size_t earlier : done) places[earlier] = chosen(places[earlier]);
    done.push_back(axis);
  }

  Array to_outside = zeros({}, real, a.queue());
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    const Array outside = full({}, axis == 0 ? -1 : 0, int32, a.queue());
    to_outside = to_outside + squared(outside, axis);
    places[axis] = where(isinf(costs), outside, places[axis]).astype(int32);
  }
  return {sqrt(where(isinf(costs), to_outside, costs)), stack(places)};
}

} // namespace claret::ndimage
