// The filter of Savitzky and Golay. A fit is a sum of the polynomials that are orthonormal on the
// window's points, so it needs no system of equations.

#include "ops/ndimage/windows.hpp"

#include <claret/signal.hpp>

#include <cmath>
#include <numeric>

namespace claret::signal {

using namespace ops;

namespace {

/// Gram's polynomials on a window's points, up to some degree.
class Gram {
public:
  Gram(Int window, Int degree)
      : count_(static_cast<double>(window.value)), terms_(degree.value + 1) {
    if (degree.value < 0 || degree.value >= window.value || window.value > INT32_MAX)
      fail<ValueError>(
          "savgol: needs a degree from 0 up that is below the window's length, not {} and {}",
          degree.value, window.value);
  }

  /// The derivative of this order of each, at a place in the window.
  std::vector<double> at(double place, std::int64_t order = 0, double delta = 1) const {
    const double t = place - (count_ - 1) / 2;
    std::vector<double> values(static_cast<std::size_t>(terms_));
    for (std::int64_t n = 0; n <= order && order < terms_; ++n) {
      const std::vector<double> lower = values;
      values[0] = n == 0 ? 1 / std::sqrt(count_) : 0;
      for (std::size_t k = 1; k < values.size(); ++k) {
        const double earlier = k > 1 ? coupling(k - 1) * values[k - 2] : 0;
        values[k] = (t * values[k - 1] + static_cast<double>(n) / delta * lower[k - 1] - earlier) /
                    coupling(k);
      }
    }
    return values;
  }

  /// The same as the rows of a matrix, for `count` places from `first` on.
  Array table(const Array& like, std::int64_t first, std::int64_t count,
              const SavgolOptions& options = {}) const {
    std::vector<double> rows;
    for (std::int64_t place = first; place < first + count; ++place) {
      const std::vector<double> row =
          at(static_cast<double>(place), options.deriv.value, options.delta);
      rows.insert(rows.end(), row.begin(), row.end());
    }
    return upload(rows, like.dtype(), like.queue()).reshape(count, terms_);
  }

private:
  /// The factor of polynomial k in t times the one before it.
  double coupling(std::size_t index) const {
    const auto k = static_cast<double>(index);
    return k / 2 * std::sqrt((count_ * count_ - k * k) / (4 * k * k - 1));
  }

  double count_;
  std::int64_t terms_;
};

} // namespace

std::vector<double> savgol_coeffs(Int window, Int degree, const SavgolOptions& options,
                                  std::optional<double> position) {
  const Caller caller("savgol_coeffs");
  const Gram gram(window, degree);
  const double place = position.value_or(static_cast<double>(window.value - 1) / 2);
  if (options.deriv.value < 0 || !(place >= 0 && place < static_cast<double>(window.value)))
    fail<ValueError>(
        "savgol: needs a derivative from 0 up and a place in the window, not {} and {}",
        options.deriv.value, place);
  const std::vector<double> wanted = gram.at(place, options.deriv.value, options.delta);
  std::vector<double> weights;
  for (std::int64_t point = window.value - 1; point >= 0; --point) {
    const std::vector<double> own = gram.at(static_cast<double>(point));
    weights.push_back(std::inner_product(own.begin(), own.end(), wanted.begin(), 0.0));
  }
  return weights;
}

Array savgol_filter(const Array& x, Int window, Int degree, const SavgolOptions& options) {
  const Caller caller("savgol_filter");
  require_real(x);
  const DType dtype = x.dtype() == float32 ? float32 : x.queue().default_float();
  const Array signal = as(x, dtype);
  const PadOptions boundary = options.boundary.value_or(PadOptions());
  if (!options.boundary && window.value > x.shape(options.axis))
    fail<ValueError>("savgol: the window of {} items is longer than the signal's {}", window.value,
                     x.shape(options.axis));
  const Array weights = upload(savgol_coeffs(window, degree, options), dtype, x.queue());
  Array y = ndimage::convolve1d(signal, weights, options.axis,
                                {{mode_of(boundary)}, boundary.value.real()});
  if (options.boundary) return y;

  const Gram gram(window, degree);
  const std::int64_t half = window.value / 2;
  const Array lines = moveaxis(signal, options.axis.value, -1);
  const Array results = moveaxis(y, options.axis.value, -1);
  const Array basis = gram.table(signal, 0, window.value);
  const auto fitted = [&](const Slice& part, std::int64_t first) {
    return inner(matmul(lines(ellipsis, part), basis), gram.table(signal, first, half, options));
  };
  results(ellipsis, slice(half)) = fitted(slice(window.value), 0);
  results(ellipsis, slice(lines.shape(-1) - half, {})) =
      fitted(slice(-window.value, {}), window.value - half);
  return y;
}

} // namespace claret::signal
