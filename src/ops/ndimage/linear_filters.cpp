// Filters that add up weighted neighbours.

#include "ops/ndimage/windows.hpp"

#include <cmath>
#include <functional>

namespace claret::ndimage {

using namespace ops;

namespace {

DType result_dtype(const Array& a, const FilterOptions& options, DType weights = bool_) {
  const bool is_complex = a.dtype().kind() == Kind::Complex || weights.kind() == Kind::Complex;
  const DType dtype = options.dtype.value_or(
      is_complex ? available(a, promote_types(a.dtype(), complex64).scalar_type()) : a.dtype());
  if (is_complex && dtype.kind() != Kind::Complex)
    fail<TypeError>("filter: a complex result cannot become {}", dtype);
  return dtype;
}

Array filter(const Array& a, const Array& weights, const FilterOptions& options, bool skips_zeros) {
  if (weights.ndim() != a.ndim() || weights.size() == 0)
    fail<ValueError>("filter: weights of shape {} do not suit an input of shape {}",
                     weights.shape(), a.shape());
  const DType dtype = result_dtype(a, options, weights.dtype());
  const Array factors = as(weights, filtered_as(a, dtype));
  return truncated(
      weighted_sums(a, Window::centred(a, weights.shape(), options), factors, skips_zeros), dtype);
}

Array on_axis(const Array& a, const Array& weights, Int axis) {
  require_rank(weights, 1, "weights");
  Shape shape = core::filled(rank_of(a), 1);
  shape[axis_of(a, axis)] = weights.size();
  return weights.reshape(shape);
}

/// Samples of a derivative of the bell, in the order that a correlation takes them.
std::vector<double> gaussian_weights(double sigma, std::int64_t order, std::int64_t radius) {
  std::vector<double> weights;
  double total = 0;
  for (std::int64_t k = radius; k >= -radius; --k) {
    const double x = static_cast<double>(k) / sigma;
    // Each derivative is the bell times a Hermite polynomial.
    double earlier = 0;
    double hermite = 1;
    for (std::int64_t n = 0; n < order; ++n)
      earlier =
          std::exchange(hermite, -(x * hermite + static_cast<double>(n) * earlier / sigma) / sigma);
    total += std::exp(-x * x / 2);
    weights.push_back(hermite * std::exp(-x * x / 2));
  }
  for (double& weight : weights) weight /= total;
  return weights;
}

/// Three weights along each axis. The terms are written out, so that the result is a map, which
/// fuses with whatever reads it. Even a weight of 0 has its term, which passes a NaN on.
using Triple = std::array<double, 3>;
constexpr Triple unchanged{0, 1, 0};

Array stencil(const Array& a, const std::vector<Triple>& triples, const FilterOptions& options) {
  Dims size;
  for (const Triple& triple : triples) size.push_back(triple == unchanged ? 1 : 3);
  const Window window = Window::centred(a, size, options);
  const DType dtype = result_dtype(a, options);
  std::optional<Array> total;
  for (std::int64_t k = 0; k < core::product(size); ++k) {
    const Dims place = core::unravel(k, size);
    double weight = 1;
    for (std::size_t axis = 0; axis < size.size(); ++axis)
      weight *= size[axis] == 1 ? 1 : triples[axis].at(static_cast<std::size_t>(place[axis]));
    const Array term = neighbour(a, window, place, filtered_as(a, dtype)) * weight;
    total = total ? *total + term : term;
  }
  return truncated(total.value(), dtype);
}

Array stencil_along(const Array& a, std::size_t axis, const Triple& triple,
                    const FilterOptions& options) {
  std::vector<Triple> triples(rank_of(a), unchanged);
  triples[axis] = triple;
  return stencil(a, triples, options);
}

Array edges(const Array& a, Int axis, const Triple& smoothing, const FilterOptions& options) {
  constexpr Triple difference{-1, 0, 1};
  const std::size_t over = axis_of(a, axis);
  // SciPy takes one axis at a time. One pass gives the same, unless those passes round to integers
  // or each meet a constant.
  if (a.ndim() <= 3 && options.cval == 0 && result_dtype(a, options).kind() >= Kind::Real) {
    std::vector<Triple> triples(rank_of(a), smoothing);
    triples[over] = difference;
    return stencil(a, triples, options);
  }
  Array result = stencil_along(a, over, difference, options);
  for (const std::int64_t other : other_axes(a, over))
    result = stencil_along(result, axis_of(a, other), smoothing, options);
  return result;
}

/// The sum of some function of the derivatives of one order along each of the axes.
template <class Term>
Array sum_of_derivatives(const Array& a, Gaussian bell, std::int64_t order, const Axes& axes,
                         const FilterOptions& options, const Term& term) {
  std::optional<Array> total;
  for (const std::int64_t axis : axes_of(a, axes)) {
    bell.order = core::filled(rank_of(a), 0);
    bell.order[axis] = order;
    const Array own = term(gaussian_filter(a, bell, options));
    total = total ? *total + own : own;
  }
  return total.value_or(term(a.astype(result_dtype(a, options))));
}

} // namespace

Array correlate(const Array& a, const Array& weights, const FilterOptions& options) {
  const Caller caller("correlate");
  return filter(a, weights.dtype().kind() == Kind::Complex ? conj(weights) : weights, options,
                true);
}

Array convolve(const Array& a, const Array& weights, const FilterOptions& options) {
  const Caller caller("convolve");
  return filter(a, flip(weights), mirrored(a, weights.shape(), options), true);
}

Array correlate1d(const Array& a, const Array& weights, Int axis, const FilterOptions& options) {
  const Caller caller("correlate1d");
  return filter(a,
                on_axis(a, weights.dtype().kind() == Kind::Complex ? conj(weights) : weights, axis),
                options, false);
}

Array convolve1d(const Array& a, const Array& weights, Int axis, const FilterOptions& options) {
  const Caller caller("convolve1d");
  const Array reversed = on_axis(a, flip(weights), axis);
  return filter(a, reversed, mirrored(a, reversed.shape(), options), false);
}

Array gaussian_filter(const Array& a, const Gaussian& bell, const FilterOptions& options) {
  const Caller caller("gaussian_filter");
  const std::vector<double> sigmas = for_each_axis(bell.sigma, a, "sigma");
  const Dims orders = for_each_axis(bell.order, a, "the order");
  const Dims radii = for_each_axis(bell.radius, a, "the radius");
  const DType dtype = result_dtype(a, options);
  Array result = a;
  for (std::size_t axis = 0; axis < sigmas.size(); ++axis) {
    const double radius =
        radii[axis] >= 0 ? static_cast<double>(radii[axis]) : bell.truncate * sigmas[axis] + 0.5;
    if (!(sigmas[axis] >= 0 && radius >= 0 && radius < 1e8) || orders[axis] < 0) {
      fail<ValueError>("filter: needs sigma, an order and a radius from 0 up, and a radius below "
                       "1e8, not {}, {} and {}",
                       sigmas[axis], orders[axis], std::floor(radius));
    }
    if (sigmas[axis] <= 1e-15) continue;
    const auto weights =
        gaussian_weights(sigmas[axis], orders[axis], static_cast<std::int64_t>(radius));
    result =
        correlate1d(result, upload(weights, filtered_as(result, dtype), a.queue()), axis, options);
  }
  return result.astype(dtype);
}

Array gaussian_laplace(const Array& a, const Gaussian& bell, const Axes& axes,
                       const FilterOptions& options) {
  const Caller caller("gaussian_laplace");
  return sum_of_derivatives(a, bell, 2, axes, options, std::identity());
}

Array gaussian_gradient_magnitude(const Array& a, const Gaussian& bell, const Axes& axes,
                                  const FilterOptions& options) {
  const Caller caller("gaussian_gradient_magnitude");
  const Array squares = sum_of_derivatives(a, bell, 1, axes, options,
                                           [](const Array& slope) { return square(slope); });
  return truncated(length_from(squares, 2), squares.dtype());
}

Array uniform_filter(const Array& a, const Dims& size, const FilterOptions& options) {
  const Caller caller("uniform_filter");
  const Window box = Window::centred(a, size, options);
  const DType dtype = result_dtype(a, options);
  Array result = a;
  for (std::size_t axis = 0; axis < rank_of(a); ++axis) {
    if (box.size[axis] == 1) continue;
    // Dividing last keeps the mean of equal integers exact.
    Window line = box.along(axis);
    const std::optional<Array> repeats = line.shorten(result);
    const DType working = filtered_as(result, dtype);
    const Array weights = repeats ? as(*repeats, working) : ones(line.size, working, a.queue());
    result = truncated(weighted_sums(result, line, weights) / box.size[axis], dtype);
  }
  return result.astype(dtype);
}

Array sobel(const Array& a, Int axis, const FilterOptions& options) {
  const Caller caller("sobel");
  return edges(a, axis, {1, 2, 1}, options);
}

Array prewitt(const Array& a, Int axis, const FilterOptions& options) {
  const Caller caller("prewitt");
  return edges(a, axis, {1, 1, 1}, options);
}

Array laplace(const Array& a, const Axes& axes, const FilterOptions& options) {
  const Caller caller("laplace");
  std::optional<Array> total;
  for (const std::int64_t axis : axes_of(a, axes)) {
    const Array term = stencil_along(a, axis_of(a, axis), {1, -2, 1}, options);
    total = total ? *total + term : term;
  }
  return total.value_or(a.astype(result_dtype(a, options)));
}

} // namespace claret::ndimage
