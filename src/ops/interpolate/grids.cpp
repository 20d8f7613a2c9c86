// Interpolation on a grid, by products of B-splines. Those of degree 1 have the values themselves
// as their coefficients.

#include "ops/interpolate/samples.hpp"

#include <cmath>

namespace claret::interpolate {

using namespace ops;

namespace {

constexpr std::int64_t highest_degree = 5;

/// The B-splines that are not zero at each place.
struct Support {
  /// The number of the first.
  Array first;
  std::vector<Array> weights;
};

/// The recurrence of Cox and de Boor, whose last `nu` steps differentiate.
Support support_at(const Array& knots, std::int64_t degree, const Array& x, std::int64_t nu = 0) {
  const Array first = interval_of(knots(slice(degree, -degree)), x);
  const auto knot = [&](std::int64_t k) { return pick(knots(slice(k, {})), first); };
  std::vector<Array> weights{full({}, nu > degree ? 0 : 1, x.dtype(), x.queue())};
  for (std::int64_t j = 1; j <= degree; ++j) {
    const bool differentiates = j > degree - nu;
    std::vector<Array> next;
    for (std::int64_t r = 0; r < j; ++r) {
      const Array low = knot(degree + r + 1 - j);
      const Array width = knot(degree + r + 1) - low;
      const Array rise = differentiates ? j / width : (x - low) / width;
      const Array& weight = weights[static_cast<std::size_t>(r)];
      const Array falling = weight * (differentiates ? -rise : 1 - rise);
      if (r == 0)
        next.push_back(falling);
      else
        next.back() = next.back() + falling;
      next.push_back(weight * rise);
    }
    weights = std::move(next);
  }
  return {first, weights};
}

Array nearest_of(const Array& points, const Array& x) {
  if (points.size() == 1) return zeros(x.shape(), int32, x.queue());
  const Array first = interval_of(points, x);
  const Array low = pick(points, first);
  return first + ((x - low) / (pick(points, first + 1) - low) > 0.5);
}

/// The knots for which the pieces near each end are one polynomial.
Array not_a_knot(const Array& points, std::int64_t degree) {
  const Array between = degree % 2 == 1 ? points : (points(slice(1, {})) + points(slice(-1))) / 2;
  const std::int64_t spared = (degree + 1) / 2;
  return concatenate({broadcast_to(points(0), degree + 1), between(slice(spared, -spared)),
                      broadcast_to(points(-1), degree + 1)});
}

/// The coefficients along the first axis whose spline passes through the values.
Array collocated(const Array& points, const Array& knots, std::int64_t degree,
                 const Array& values) {
  const auto [first, weights] = support_at(knots, degree, points);
  const Array columns = expand_dims(first, 1) + positions(points.queue(), degree + 1);
  const Array bands = zeros({2 * degree + 1, points.size()}, points.dtype(), points.queue());
  const Array rows = degree + positions(points.queue(), points.size(), 2) - columns;
  scatter({bands, {{0, rows, true}, {1, columns, true}}, 0, true}, stack(weights, 1));
  const Array sides = widened(values).reshape(points.size(), values.size() / points.size());
  return linalg::solve_banded(degree, degree, bands, sides).reshape(values.shape());
}

/// The sum over the corners of each point's support, from this axis on.
Array blended(const Array& coefficients, const std::vector<Support>& supports,
              std::size_t axis = 0) {
  if (axis == supports.size()) {
    AdvancedIndex corner{coefficients, {}, 0};
    for (const Support& support : supports)
      corner.list.push_back({corner.list.size(), support.first, true});
    return widened(gather(corner));
  }
  const std::vector<Array>& weights = supports[axis].weights;
  if (weights.empty()) return blended(coefficients, supports, axis + 1);
  std::optional<Array> total;
  for (std::size_t r = 0; r < weights.size(); ++r) {
    const Array term = blended(along(coefficients, axis, slice(r, {})), supports, axis + 1) *
                       trailed(weights[r], rank_of(coefficients) - supports.size());
    total = total ? *total + term : term;
  }
  return total.value();
}

/// Deals with the places that lie outside the points of one axis. The values have more last axes.
Array bounded(const Array& values, const Array& points, const Array& places,
              const Outside& outside) {
  if (outside.bounds_error && !all(places >= points(0) && places <= points(-1)).item<bool>()) {
    fail<ValueError>("interpolate: a point lies outside the samples, which reach from {} to {}",
                     scalar_of(stop_gradient(points(0))), scalar_of(stop_gradient(points(-1))));
  }
  if (outside.bounds_error || !outside.fill_value) return values;
  const Array x = trailed(places, rank_of(values) - rank_of(places));
  Array filled =
      where(x < points(0), *outside.fill_value,
            where(x > points(-1), outside.fill_above.value_or(*outside.fill_value), values));
  if (filled.shape() != values.shape())
    fail<ValueError>("interpolate: the fill value does not broadcast to one sample");
  return filled;
}

} // namespace

RegularGridInterpolator::RegularGridInterpolator(const std::vector<Array>& points,
                                                 const Array& values, Int degree)
    : coefficients_(values) {
  const Caller caller("RegularGridInterpolator");
  if (degree.value < 0 || degree.value > highest_degree)
    fail<ValueError>("grid: the degree must be from 0 to {}, not {}", highest_degree, degree.value);
  if (points.empty() || points.size() > rank_of(values))
    fail<ValueError>("grid: {} lists of points do not suit values of shape {}", points.size(),
                     values.shape());
  for (const Array& given : points) {
    const std::size_t axis = axes_.size();
    const std::int64_t least = degree.value > 1 ? degree.value + 1 : 1;
    if (given.shape() != Shape(values.shape(axis)) || given.size() < least)
      fail<ValueError>(
          "grid: axis {} needs {} or more points, one for each of its {} values, not shape {}",
          axis, least, values.shape(axis), given.shape());
    Array own = as_places(given);
    if (!all(diff(own) > 0).item<bool>()) {
      if (!all(diff(own) < 0).item<bool>())
        fail<ValueError>("grid: the points of axis {} must strictly rise or fall", axis);
      own = flip(own);
      coefficients_ = flip(coefficients_, axis);
    }
    const std::int64_t own_degree = std::min(degree.value, own.size() - 1);
    axes_.push_back({own.copy(), own_degree > 0 ? not_a_knot(own, own_degree) : own, own_degree});
    eval(axes_.back().points, axes_.back().knots);
    if (own_degree < 2) continue;
    const Array lines = moveaxis(coefficients_, axis, 0);
    coefficients_ =
        moveaxis(collocated(own, axes_.back().knots, own_degree, lines), 0, axis).copy();
  }
}

Array RegularGridInterpolator::operator()(const Array& points, const Outside& outside,
                                          const Dims& nu) const {
  const Caller caller("RegularGridInterpolator");
  if (points.ndim() == 0 || points.shape(-1) != std::ssize(axes_))
    fail<ValueError>("grid: needs points of {} coordinates, not shape {}", axes_.size(),
                     points.shape());
  return at(unstack(points, -1), outside, nu);
}

Array RegularGridInterpolator::at(const std::vector<Array>& coordinates, const Outside& outside,
                                  const Dims& nu) const {
  const Caller caller("RegularGridInterpolator");
  if (coordinates.size() != axes_.size())
    fail<ValueError>("grid: needs points of {} coordinates, not {}", axes_.size(),
                     coordinates.size());
  if (!nu.empty() && (nu.size() != axes_.size() || std::ranges::min(nu) < 0))
    fail<ValueError>("grid: nu needs an order from 0 up for each of {} axes, not {}", axes_.size(),
                     nu);
  std::vector<Support> supports;
  for (const auto& [points, knots, degree] : axes_) {
    const Array x = as_places(coordinates[supports.size()]);
    const std::int64_t order = nu.empty() ? 0 : nu[supports.size()];
    if (degree > 0)
      supports.push_back(support_at(knots, degree, x, order));
    else
      supports.push_back({nearest_of(points, x), std::vector(order > 0 ? 1 : 0, zeros_like(x))});
  }
  Array values = blended(coefficients_, supports);
  const std::vector<Array> places = broadcast_arrays(coordinates);
  for (std::size_t axis = 0; axis < axes_.size(); ++axis)
    values = bounded(values, axes_[axis].points, places[axis], outside);
  for (const Array& x : places)
    values = where(isnan(trailed(x, rank_of(values) - rank_of(x))), NAN, values);
  return values;
}

Interp1d::Interp1d(const Array& x, const Array& y, Kind1d kind, Int axis)
    : kind_(kind), axis_(core::normalize_axis("interp1d", axis.value, rank_of(y))) {
  const Caller caller("interp1d");
  if (x.shape() != Shape(y.shape(axis)) || x.size() == 0)
    fail<ValueError>("interp1d: needs a place for each of one or more values along axis {} of "
                     "shape {}, not shape {}",
                     axis_, y.shape(), x.shape());
  const Array order = argsort(stop_gradient(x));
  x_ = pick(as_places(x), order);
  y_ = pick(moveaxis(widened(y), axis_, 0), order);
  eval(x_, y_);
  if (kind >= Kind1d::Quadratic && kind <= Kind1d::Quintic)
    spline_.emplace(std::vector{x_}, y_, static_cast<int>(kind));
}

Array Interp1d::operator()(const Array& x, const Outside& outside) const {
  const Caller caller("interp1d");
  const Array places = as_places(x);
  const auto spread = [&](const Array& a) { return trailed(a, rank_of(y_) - 1); };
  const auto step = [&](const Array& ends, Side side) {
    return pick(y_, searchsorted(stop_gradient(ends), stop_gradient(places), {.side = side}));
  };
  const Array middles = x_(slice(1, {})) / 2 + x_(slice(-1)) / 2;
  Array values;
  if (spline_) {
    values = spline_->at({places}, {});
  } else if (kind_ == Kind1d::Previous) {
    values = where(spread(places < x_(0)), NAN, step(x_(slice(1, {})), Side::Right));
  } else if (kind_ == Kind1d::Next) {
    values = where(spread(places > x_(-1)), NAN, step(x_(slice(-1)), Side::Left));
  } else if (kind_ != Kind1d::Linear || x_.size() == 1) {
    values = step(middles, kind_ == Kind1d::NearestUp ? Side::Right : Side::Left);
  } else {
    // At a sample itself, its neighbours do not count, even if they are NaN or in the same place.
    const Array first = interval_of(x_, places);
    const Array low = pick(x_, first);
    const Array high = pick(x_, first + 1);
    const Array share = spread((places - low) / (high - low));
    const Array start = pick(y_, first);
    const Array end = pick(y_, first + 1);
    const Array line = start + share * (end - start);
    values = where(isnan(line) && spread(places == high), end,
                   where(isnan(line) && spread(places == low), start, line));
  }
  return with_places_at(bounded(values, x_, places, outside), rank_of(x), axis_);
}

} // namespace claret::interpolate
