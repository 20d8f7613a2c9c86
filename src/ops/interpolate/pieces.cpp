// Piecewise polynomials, and the cubic splines among them.

#include "ops/interpolate/samples.hpp"

#include <cmath>

namespace claret::interpolate {

using namespace ops;

namespace {

void check_pieces(const PPoly& p, Int nu) {
  if (p.c.ndim() < 2 || p.c.shape(0) == 0 || p.c.shape(1) == 0 ||
      p.x.shape() != Shape(p.c.shape(1) + 1) || p.axis.value < 0 || p.axis.value > p.c.ndim() - 2)
    fail<ValueError>("PPoly: coefficients of shape {} do not suit ends of shape {} and axis {}",
                     p.c.shape(), p.x.shape(), p.axis.value);
  if (nu.value < 0) fail<ValueError>("PPoly: the order {} is negative", nu.value);
}

/// The powers of the coefficients' rows, plus 1, as a column that broadcasts with them.
Array raised_powers(const Array& c) {
  return trailed(arange(c.shape(0), 0, -1, c.queue().default_float(), c.queue()), rank_of(c) - 1);
}

/// Horner's rule, with the coefficients that `row` gives for each power from the highest down.
template <class Row>
Array horner(std::int64_t count, const Array& t, const Row& row) {
  Array total = row(0);
  for (std::int64_t k = 1; k < count; ++k) total = total * t + row(k);
  return total;
}

/// Samples along the first axis, and what lies between them.
struct Samples {
  Samples(const Array& places, const Array& values, Int given_axis)
      : axis(axis_of(values, given_axis)), x(as_places(places).copy()),
        y(moveaxis(widened(values), axis, 0)) {
    if (x.shape() != Shape(y.shape(0)) || x.size() < 2)
      fail<ValueError>("spline: needs a place for each of two or more values along axis {} of "
                       "shape {}, not shape {}",
                       axis, values.shape(), x.shape());
    if (!(all(isfinite(x)) && all(isfinite(y))).item<bool>())
      fail<ValueError>("spline: the places and the values must be finite");
    if (any(diff(x) <= 0)) fail<ValueError>("spline: the places must strictly rise");
    widths = diff(x);
    secants = diff(y, 1, 0) / spread(widths);
  }

  Array spread(const Array& per_sample) const { return trailed(per_sample, rank_of(y) - 1); }

  PPoly with_slopes(const Array& slopes) const {
    const Array dx = spread(widths);
    const Array starts = slopes(slice(-1));
    const Array excess = (starts + slopes(slice(1, {})) - 2 * secants) / dx;
    const Array c = stack({excess / dx, (secants - starts) / dx - excess, starts, y(slice(-1))});
    eval(c, x);
    return {.c = c, .x = x, .axis = axis};
  }

  std::size_t axis;
  Array x;
  Array y;
  Array widths;
  Array secants;
};

/// The equation of the slope at one end, and of its neighbour.
struct EndRow {
  Array own;
  Array next;
  Array side;
};

/// `inwards` is 1 at the start and -1 at the end.
EndRow row_for(const Samples& samples, const End& end, int inwards, bool is_parabola = false) {
  const Array widths = samples.widths(slice({}, {}, inwards));
  const Array secants = samples.secants(slice({}, {}, inwards));
  const Array one = ones_like(widths(0));
  const Array given = zeros_like(secants(0)) + end.value;
  if (end.order.value < 0 || end.order.value > 2 || given.shape() != secants(0).shape())
    fail<ValueError>("spline: an end needs a derivative of order 1 or 2, with shape {}",
                     secants(0).shape());
  if (end.order.value == 1) return {one, 0 * one, given};
  if (end.order.value == 2)
    return {2 * one, one, 3 * secants(0) - 0.5 * inwards * given * widths(0)};
  if (widths.size() == 1) return {one, 0 * one, secants(0)};
  if (is_parabola) return {one, one, 2 * secants(0)};
  const Array both = widths(0) + widths(1);
  return {widths(1), both,
          ((widths(0) + 2 * both) * widths(1) * secants(0) + square(widths(0)) * secants(1)) /
              both};
}

/// The right side of the equation that makes the curvature continuous between two pieces.
Array joint_side(const Samples& samples, const Slice& before, const Slice& after) {
  return 3 * (samples.spread(samples.widths(after)) * samples.secants(before) +
              samples.spread(samples.widths(before)) * samples.secants(after));
}

Array solve_slopes(const Samples& samples, const EndRow& start, const EndRow& end) {
  const auto framed = [](const Array& first, const Array& inner, const Array& last) {
    return concatenate({expand_dims(first), inner, expand_dims(last)});
  };
  const Array before = samples.widths(slice(-1));
  const Array after = samples.widths(slice(1, {}));
  const Array zero = zeros_like(start.own);
  const Array bands = stack({roll(framed(start.next, before, zero), 1),
                             framed(start.own, 2 * (before + after), end.own),
                             roll(framed(zero, after, end.next), -1)});
  const Array sides = framed(start.side, joint_side(samples, slice(-1), slice(1, {})), end.side);
  const std::int64_t count = samples.x.size();
  return linalg::solve_banded(1, 1, bands, sides.reshape(count, sides.size() / count))
      .reshape(sides.shape());
}

/// The slopes are linear in the one that both ends share, which the joint between those then gives.
Array periodic_slopes(const Samples& samples) {
  if (!allclose(samples.y(0), samples.y(-1), {.rtol = 1e-15, .atol = 1e-15}))
    fail<ValueError>("spline: the first and the last value of a periodic spline must be equal");
  const auto clamped = [](const Samples& own, double slope) {
    return solve_slopes(own, row_for(own, {1, slope}, 1), row_for(own, {1, slope}, -1));
  };
  const Array level = clamped(samples, 0);
  const Array response = samples.spread(clamped({samples.x, zeros_like(samples.x), 0}, 1));
  const Array first = samples.widths(0);
  const Array last = samples.widths(-1);
  const auto neighbours = [&](const Array& slopes) {
    return first * slopes(-2) + last * slopes(1);
  };
  const Array side = joint_side(samples, slice(-1, {}), slice(1))(0);
  return level +
         response * (side - neighbours(level)) / (2 * (first + last) + neighbours(response));
}

} // namespace

Array PPoly::operator()(const Array& places, Int nu) const {
  const Caller caller("PPoly");
  const Array terms = derivative(nu).c;
  Array t = as_places(places);
  if (extrapolate == Extrapolation::Periodic) t = x(0) + (t - x(0)) % (x(-1) - x(0));
  const Array piece = interval_of(x, t);
  const auto spread = [&](const Array& a) { return trailed(a, rank_of(c) - 2); };
  const Array values = horner(terms.shape(0), spread(t - pick(x, piece)),
                              [&](std::int64_t k) { return pick(terms(k), piece); });
  const Array is_defined = extrapolate == Extrapolation::None ? t >= x(0) && t <= x(-1) : !isnan(t);
  return with_places_at(where(spread(is_defined), values, NAN), rank_of(t),
                        static_cast<std::size_t>(axis.value));
}

PPoly PPoly::derivative(Int nu) const {
  const Caller caller("derivative");
  check_pieces(*this, nu);
  Array terms = widened(c);
  if (nu.value >= c.shape(0)) return {zeros_like(terms(slice(1))), x, extrapolate, axis};
  for (std::int64_t k = 0; k < nu.value; ++k)
    terms = terms(slice(-1)) * raised_powers(terms(slice(-1)));
  return {terms.copy(), x, extrapolate, axis};
}

PPoly PPoly::antiderivative(Int nu) const {
  const Caller caller("antiderivative");
  check_pieces(*this, nu);
  const Array widths = trailed(diff(x), rank_of(c) - 2);
  Array terms = widened(c).copy();
  for (std::int64_t k = 0; k < nu.value; ++k) {
    const Array raised = terms / raised_powers(terms);
    const Array areas = widths * horner(raised.shape(0), widths, raised);
    const Array starts = cumulative_sum(areas(slice(-1)), 0, {.include_initial = true});
    terms = concatenate({raised, expand_dims(starts)});
  }
  const bool is_periodic = extrapolate == Extrapolation::Periodic && nu.value > 0;
  return {terms, x, is_periodic ? Extrapolation::None : extrapolate, axis};
}

Array PPoly::integrate(const Array& a, const Array& b) const {
  const Caller caller("integrate");
  require_rank(a, 0, "a limit");
  require_rank(b, 0, "a limit");
  PPoly integral = antiderivative();
  if (extrapolate != Extrapolation::Periodic) return integral(b) - integral(a);
  integral.extrapolate = Extrapolation::Periodic;
  const auto turns = [&](const Array& t) { return floor_divide(t - x(0), x(-1) - x(0)); };
  return integral(b) - integral(a) + (turns(b) - turns(a)) * PPoly{integral.c, x}(x(-1));
}

PPoly cubic_spline(const Array& x, const Array& y, const SplineOptions& options) {
  const Caller caller("CubicSpline");
  const Samples samples(x, y, options.axis);
  if (options.periodic) {
    PPoly spline = samples.with_slopes(periodic_slopes(samples));
    spline.extrapolate = Extrapolation::Periodic;
    return spline;
  }
  // Both ends would ask the same of the only joint, so the spline is made a parabola.
  const bool is_parabola =
      x.size() == 3 && options.start.order.value == 0 && options.end.order.value == 0;
  return samples.with_slopes(solve_slopes(samples, row_for(samples, options.start, 1, is_parabola),
                                          row_for(samples, options.end, -1, is_parabola)));
}

PPoly cubic_hermite_spline(const Array& x, const Array& y, const Array& slopes, Int axis) {
  const Caller caller("CubicHermiteSpline");
  const Samples samples(x, y, axis);
  if (slopes.shape() != y.shape() || !all(isfinite(slopes)).item<bool>())
    fail<ValueError>("spline: needs finite slopes of shape {}", y.shape());
  return samples.with_slopes(moveaxis(widened(slopes), samples.axis, 0));
}

} // namespace claret::interpolate
