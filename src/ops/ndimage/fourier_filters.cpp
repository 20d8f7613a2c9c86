// Filters that multiply the spectrum of an image.

#include "ops/ndimage/windows.hpp"

#include <claret/special.hpp>

#include <numbers>

namespace claret::ndimage {

using namespace ops;
using std::numbers::pi;

namespace {

/// For each axis, the cycles that each frequency makes over that axis's span. They broadcast to the
/// spectrum.
std::vector<Array> cycles_over(const Array& spectrum, const std::vector<double>& given,
                               const SpectrumOptions& options) {
  require_scalars(spectrum);
  const std::vector<double> spans = for_each_axis(given, spectrum, "the size");
  const std::size_t halved = axis_of(spectrum, options.axis);
  if (options.n && *options.n < 1 && spectrum.size() > 0)
    fail<ValueError>("filter: a real signal cannot have {} points", *options.n);
  std::vector<Array> cycles;
  for (std::size_t axis = 0; axis < spans.size(); ++axis) {
    const std::int64_t extent = spectrum.shape(axis);
    const Array k = positions(spectrum.queue(), extent, spans.size() - axis);
    const Array frequencies = options.n && axis == halved
                                  ? k / *options.n
                                  : where(2 * k < extent, k, k - extent) / extent;
    cycles.push_back(frequencies * spans[axis]);
  }
  return cycles;
}

/// The spectrum times a factor for each frequency, in the precision that SciPy gives.
Array weighted(const Array& spectrum, const Array& factors) {
  const bool is_narrow = spectrum.dtype() == complex64 ||
                         (spectrum.dtype() == float32 && factors.dtype().kind() == Kind::Real);
  const Type type = factors.dtype().scalar_type();
  return spectrum * as(factors, DType(is_narrow ? core::without_doubles(type) : type));
}

/// For a filter that is the product of one along each axis.
template <class Response>
Array separable(Array spectrum, const std::vector<double>& spans, const SpectrumOptions& options,
                const Response& response) {
  for (const Array& cycles : cycles_over(spectrum, spans, options))
    spectrum = weighted(spectrum, response(cycles));
  return spectrum;
}

/// The spectrum of a ball, at r radians over its radius.
Array ball(const Array& r, std::size_t rank) {
  if (rank == 1) return sinc(r / pi);
  if (rank == 2) return where(r == 0, 1, 2 * special::j1(r) / r);
  // The terms of the closed form cancel near 0.
  Array series = ones_like(r);
  for (int k = 8; k > 0; --k) series = 1 - series * square(r) / (2 * k * (2 * k + 3));
  return where(r < 1, series, 3 * (sin(r) - r * cos(r)) / (r * r * r));
}

} // namespace

Array fourier_gaussian(const Array& spectrum, const std::vector<double>& sigma,
                       const SpectrumOptions& options) {
  const Caller caller("fourier_gaussian");
  return separable(spectrum, sigma, options,
                   [](const Array& cycles) { return exp(-2 * square(pi * cycles)); });
}

Array fourier_uniform(const Array& spectrum, const std::vector<double>& size,
                      const SpectrumOptions& options) {
  const Caller caller("fourier_uniform");
  return separable(spectrum, size, options, sinc);
}

Array fourier_shift(const Array& spectrum, const std::vector<double>& distances,
                    const SpectrumOptions& options) {
  const Caller caller("fourier_shift");
  return separable(spectrum, distances, options, [](const Array& cycles) {
    return complex_of(cospi(2 * cycles), sinpi(-2 * cycles));
  });
}

Array fourier_ellipsoid(const Array& spectrum, const std::vector<double>& size,
                        const SpectrumOptions& options) {
  const Caller caller("fourier_ellipsoid");
  if (spectrum.ndim() > 3)
    fail<ValueError>("filter: needs up to 3 axes, not shape {}", spectrum.shape());
  Array squares = zeros({}, spectrum.queue());
  for (const Array& cycles : cycles_over(spectrum, size, options))
    squares = squares + square(cycles);
  return weighted(spectrum, ball(pi * sqrt(squares), rank_of(spectrum)));
}

} // namespace claret::ndimage
