// What the interpolators share.
#pragma once

#include "ops/indexing/gather_scatter.hpp"

#include <claret/interpolate.hpp>

namespace claret::interpolate {

/// The array in the widest float, or its complex twin.
inline Array widened(const Array& a) {
  ops::require_scalars(a);
  const DType narrowest = a.dtype().kind() == Kind::Complex ? complex64 : float32;
  return ops::as(a, promote_types(narrowest, a.queue().default_float()));
}

inline Array as_places(const Array& a) {
  ops::require_real(a);
  return widened(a);
}

/// A view with so many more last axes.
inline Array trailed(const Array& a, std::size_t count) {
  return a.reshape(core::joined(a.shape(), core::filled(count, 1)));
}

/// The interval between rising ends that each place lies in, or is nearest to. An end belongs to
/// the interval that it starts, or from the left to the one before.
inline Array interval_of(const Array& ends, const Array& places, Side side = Side::Right) {
  const Array below =
      searchsorted(stop_gradient(ends(slice(1, -1))), stop_gradient(places), {.side = side});
  return below.astype(ends.size() < INT32_MAX / 2 ? int32 : int64);
}

/// Moves the first `count` axes, which are those of the places, to start at `axis`.
inline Array with_places_at(const Array& values, std::size_t count, std::size_t axis) {
  const Dims all = ops::axes_of(values, Axes::all());
  return moveaxis(values, core::part(all, 0, count), core::part(all, axis, axis + count)).copy();
}

} // namespace claret::interpolate
