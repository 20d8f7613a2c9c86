#include "ops/compose.hpp"

#include <claret/windows.hpp>

#include <cmath>
#include <numbers>
#include <numeric>

namespace claret::windows {

using namespace ops;

namespace {

/// The points of a symmetric window of at least two items.
struct Points {
  std::int64_t count;
  Queue queue;
  /// In items from the middle.
  Array offsets = arange(1 - count, count, 2, queue.default_float(), queue) / 2;
  /// From -1 to 1.
  Array x = 2 * offsets / (count - 1);
};

/// A periodic window is a symmetric one with one more item, less that item.
template <class Formula>
Array window(const char* name, Int count, const Options& options, const Formula& formula) {
  const Caller caller(name);
  core::check_shape("window", count.value);
  const Queue queue = options.queue ? *options.queue : default_queue();
  if (count.value <= 1) return ones(count.value, queue);
  const Array whole = formula(Points{count.value + (options.sym ? 0 : 1), queue});
  return whole(slice(count.value)).copy();
}

Array cosines(const Array& x, const std::vector<double>& weights) {
  Array total = zeros_like(x);
  for (std::size_t k = 0; k < weights.size(); ++k) total = total + weights[k] * cospi(k * x);
  return total;
}

std::vector<double> taylor_weights(std::int64_t nbar, double attenuation) {
  if (nbar > 1000) fail<ValueError>("window: nbar must be at most 1000, not {}", nbar);
  const double width = std::acosh(std::pow(10, attenuation / 20)) / std::numbers::pi;
  const auto null_at = [&](int n) { return width * width + (n - 0.5) * (n - 0.5); };
  const int last = static_cast<int>(std::max<std::int64_t>(nbar, 1));
  const double stretch = last * last / null_at(last);
  std::vector<double> weights{1};
  for (int m = 1; m < last; ++m) {
    double weight = m % 2 == 0 ? -1 : 1;
    for (int n = 1; n < last; ++n)
      weight *= (1 - m * m / (stretch * null_at(n))) / (n == m ? 1 : 1 - 1.0 * m * m / (n * n));
    weights.push_back(weight);
  }
  return weights;
}

} // namespace

Array boxcar(Int count, const Options& options) {
  return window("boxcar", count, options, [](const Points& p) { return ones_like(p.x); });
}

Array bartlett(Int count, const Options& options) {
  return window("bartlett", count, options,
                [](const Points& p) { return claret::bartlett(p.count, p.queue); });
}

Array triang(Int count, const Options& options) {
  return window("triang", count, options,
                [](const Points& p) { return 1 - 2 * abs(p.offsets) / (p.count + p.count % 2); });
}

Array cosine(Int count, const Options& options) {
  return window("cosine", count, options,
                [](const Points& p) { return cospi(p.offsets / p.count); });
}

Array hann(Int count, const Options& options) {
  return window("hann", count, options, [](const Points& p) { return hanning(p.count, p.queue); });
}

Array hamming(Int count, const Options& options) {
  return window("hamming", count, options,
                [](const Points& p) { return claret::hamming(p.count, p.queue); });
}

Array blackman(Int count, const Options& options) {
  return window("blackman", count, options,
                [](const Points& p) { return claret::blackman(p.count, p.queue); });
}

Array blackmanharris(Int count, const Options& options) {
  return window("blackmanharris", count, options, [](const Points& p) {
    return cosines(p.x, {0.35875, 0.48829, 0.14128, 0.01168});
  });
}

Array nuttall(Int count, const Options& options) {
  return window("nuttall", count, options, [](const Points& p) {
    return cosines(p.x, {0.3635819, 0.4891775, 0.1365995, 0.0106411});
  });
}

Array flattop(Int count, const Options& options) {
  return window("flattop", count, options, [](const Points& p) {
    return cosines(p.x, {0.21557895, 0.41663158, 0.277263158, 0.083578947, 0.006947368});
  });
}

Array general_hamming(Int count, double alpha, const Options& options) {
  return window("general_hamming", count, options, [&](const Points& p) {
    return cosines(p.x, {alpha, 1 - alpha});
  });
}

Array general_cosine(Int count, const std::vector<double>& a, const Options& options) {
  return window("general_cosine", count, options, [&](const Points& p) { return cosines(p.x, a); });
}

Array barthann(Int count, const Options& options) {
  return window("barthann", count, options,
                [](const Points& p) { return 0.62 - 0.24 * abs(p.x) + 0.38 * cospi(p.x); });
}

Array bohman(Int count, const Options& options) {
  return window("bohman", count, options, [](const Points& p) {
    return (1 - abs(p.x)) * cospi(p.x) + sinpi(abs(p.x)) / std::numbers::pi;
  });
}

Array parzen(Int count, const Options& options) {
  return window("parzen", count, options, [](const Points& p) {
    const Array u = 2 * abs(p.offsets) / p.count;
    return where(abs(p.x) <= 0.5, 1 - 6 * square(u) * (1 - u), 2 * square(1 - u) * (1 - u));
  });
}

Array lanczos(Int count, const Options& options) {
  return window("lanczos", count, options, [](const Points& p) { return sinc(p.x); });
}

Array tukey(Int count, double alpha, const Options& options) {
  return window("tukey", count, options, [&](const Points& p) {
    const Array rise = (1 - abs(p.x)) / std::min(alpha, 1.0);
    return alpha <= 0 ? ones_like(p.x) : where(rise < 1, 0.5 - 0.5 * cospi(rise), 1);
  });
}

Array gaussian(Int count, double deviation, const Options& options) {
  return window("gaussian", count, options,
                [&](const Points& p) { return exp(-0.5 * square(p.offsets / deviation)); });
}

Array general_gaussian(Int count, double power, double deviation, const Options& options) {
  return window("general_gaussian", count, options, [&](const Points& p) {
    return exp(-0.5 * pow(abs(p.offsets / deviation), 2 * power));
  });
}

Array exponential(Int count, std::optional<double> center, double tau, const Options& options) {
  return window("exponential", count, options, [&](const Points& p) {
    if (center && options.sym) fail<ValueError>("window: a symmetric window takes no center");
    const double middle = static_cast<double>(p.count - 1) / 2;
    return exp(abs(p.offsets + (middle - center.value_or(middle))) / -tau);
  });
}

Array kaiser(Int count, double beta, const Options& options) {
  return window("kaiser", count, options,
                [&](const Points& p) { return claret::kaiser(p.count, beta, p.queue); });
}

Array kaiser_bessel_derived(Int count, double beta, const Options& options) {
  const Caller caller("kaiser_bessel_derived");
  if (!options.sym || count.value % 2 != 0 || count.value < 0)
    fail<ValueError>("window: must be symmetric and of even length");
  const Array sums = cumsum(kaiser(count.value / 2 + 1, beta, options));
  const Array half = sqrt(sums(slice(-1)) / sums(-1));
  return concatenate({half, flip(half)});
}

Array chebwin(Int count, double attenuation, const Options& options) {
  return window("chebwin", count, options, [&](const Points& p) {
    // Its spectrum is a Chebyshev polynomial.
    const auto degree = static_cast<double>(p.count - 1);
    const double reach = std::cosh(std::acosh(std::pow(10, std::fabs(attenuation) / 20)) / degree);
    const Array turns = arange(p.count / 2 + 1, p.x.dtype(), p.queue) / p.count;
    const Array x = reach * cospi(turns);
    const Array gains = where(x > 1, cosh(degree * acosh(x)), cos(degree * acos(x)));
    const Array delays = complex_of(cospi(turns * degree), -sinpi(turns * degree));
    const Array taps = fft::irfft(gains * delays, {p.count});
    return taps / max(taps);
  });
}

Array taylor(Int count, Int nbar, double attenuation, bool is_normalised, const Options& options) {
  return window("taylor", count, options, [&](const Points& p) {
    const std::vector<double> weights = taylor_weights(nbar.value, attenuation);
    const double peak = is_normalised ? std::accumulate(weights.begin(), weights.end(), 0.0) : 1;
    return cosines(2 * p.offsets / p.count, weights) / peak;
  });
}

} // namespace claret::windows
