// Changing the rate of a signal.

#include "ops/indexing/gather_scatter.hpp"
#include "ops/manipulation/padding.hpp"
#include "ops/ndimage/windows.hpp"

#include <claret/signal.hpp>

#include <numeric>

namespace claret::signal {

using namespace ops;

namespace {

/// The constant that a signal goes on with, if its boundary is a statistic.
std::optional<Array> level_of(const Array& x, Int axis, PadMode mode) {
  switch (mode) {
    case PadMode::Maximum: return max(x, axis.value, keepdims);
    case PadMode::Minimum: return min(x, axis.value, keepdims);
    case PadMode::Mean: return mean(x, axis.value, keepdims);
    case PadMode::Median: return median(x, axis.value, keepdims);
    default: return std::nullopt;
  }
}

/// `slower` is the larger of the factors by which the rate changes. The filter passes what both
/// rates can hold, and spans ten of its own zeros on each side.
Array resampling_filter(const Array& x, std::int64_t slower, const ResampleOptions& options) {
  if (options.filter) return *options.filter;
  const std::int64_t count = 20 * slower + 1;
  const Array window =
      options.window ? options.window(count, x.queue()) : kaiser(count, 5, x.queue());
  return as(lowpass(window, 1 / static_cast<double>(slower)),
            real(as(x, inexact_dtype(x))).dtype());
}

// An even length has a highest frequency that is its own negative. It stands for both, so it is
// split when it gets a twin, and takes in its twin when it loses that.

Array resample_real(const Array& lines, std::int64_t count, const std::optional<Array>& window) {
  const std::int64_t length = lines.shape(-1);
  const std::int64_t kept = std::min(count, length);
  Array half = fft::rfft(lines, {.norm = fft::Norm::Forward})(ellipsis, slice(kept / 2 + 1));
  const Array k = positions(lines.queue(), half.shape(-1));
  if (window) half = half * ((pick(*window, k) + pick(*window, (length - k) % length)) / 2);
  if (count != length) half = where(2 * k == kept, half * (count < length ? 2 : 0.5), half);
  return fft::irfft(half, {.n = count, .norm = fft::Norm::Forward});
}

Array resample_spectrum(const Array& spectrum, std::int64_t count) {
  const std::int64_t length = spectrum.shape(-1);
  const std::int64_t kept = std::min(count, length);
  const Array result =
      zeros(core::joined(core::part(spectrum.shape(), 0, rank_of(spectrum) - 1), count),
            spectrum.dtype(), spectrum.queue());
  const std::int64_t rising = (kept + 1) / 2;
  result(ellipsis, slice(rising)) = spectrum(ellipsis, slice(rising));
  result(ellipsis, slice(count - kept / 2, {})) = spectrum(ellipsis, slice(length - kept / 2, {}));
  if (kept % 2 == 0 && count < length) result(ellipsis, rising) += spectrum(ellipsis, rising);
  if (kept % 2 == 0 && count > length) {
    for (const std::int64_t twin : {rising, count - rising})
      result(ellipsis, twin) = spectrum(ellipsis, rising) * 0.5;
  }
  return fft::ifft(result, {.norm = fft::Norm::Forward});
}

} // namespace

Array resample(const Array& x, Int count, const FourierResampleOptions& options) {
  const Caller caller("resample");
  const Array lines = moveaxis(as(x, computed_as(inexact_dtype(x))), options.axis.value, -1);
  const std::int64_t length = lines.shape(-1);
  if (count.value < 1 || length < 1)
    fail<ValueError>("resample: cannot make {} items from {}", count.value, length);
  std::optional<Array> window = options.window;
  if (window && window->shape() != Shape(length))
    fail<ValueError>("resample: needs a window of {} items, not shape {}", length, window->shape());
  if (window && window->dtype().kind() != Kind::Complex) window = as(*window, real(lines).dtype());
  if (!options.is_spectrum && lines.dtype().kind() == Kind::Real)
    return moveaxis(resample_real(lines, count.value, window), -1, options.axis.value).copy();
  const Array spectrum =
      options.is_spectrum ? lines / length : fft::fft(lines, {.norm = fft::Norm::Forward});
  return moveaxis(resample_spectrum(window ? spectrum * *window : spectrum, count.value), -1,
                  options.axis.value)
      .copy();
}

Array lowpass(const Array& window, double cutoff) {
  const Caller caller("lowpass");
  require_rank(window, 1, "a window");
  const Array times =
      arange(1 - window.size(), window.size(), 2, inexact_dtype(window), window.queue()) / 2;
  const Array taps = sinc(cutoff * times) * window;
  return taps / sum(taps);
}

Array resample_poly(const Array& x, Int up, Int down, const ResampleOptions& options) {
  const Caller caller("resample_poly");
  if (std::min(up.value, down.value) < 1 || std::max(up.value, down.value) > INT32_MAX)
    fail<ValueError>("resample_poly: up and down must be from 1 up and below 2^31, not {} and {}",
                     up.value, down.value);
  if (const std::optional<Array> level = level_of(x, options.axis, options.boundary.mode)) {
    ResampleOptions about_zero = options;
    about_zero.boundary = {};
    return resample_poly(x - *level, up, down, about_zero) + *level;
  }
  const std::int64_t raised = up.value / std::gcd(up.value, down.value);
  const std::int64_t lowered = down.value / std::gcd(up.value, down.value);
  const std::int64_t slower = std::max(raised, lowered);
  const std::size_t axis = axis_of(x, options.axis);
  if (slower == 1) return x.copy();
  const Queue queue = x.queue();
  const Array filter = resampling_filter(x, slower, options);
  require_rank(filter, 1, "a filter");
  const DType dtype = computed_as(promote_types(inexact_dtype(x), filter.dtype()));
  const std::int64_t length = x.shape(axis);
  if (length == 0) return x.astype(dtype);

  if (length > INT64_MAX / 2 / raised)
    fail<ValueError>("resample_poly: {} items are too many to raise {} times", length, raised);

  // Only one in `raised` of the filter's taps meets an item, and those make one phase of it.
  const std::int64_t taps = core::ceil_div(filter.size(), raised);
  const Array phases = pad(as(filter, dtype) * raised, 0, taps * raised - filter.size());
  const Array times =
      arange(core::ceil_div(length * raised, lowered), queue) * lowered + (filter.size() - 1) / 2;
  const Array k = arange(taps, queue).reshape(taps, 1);
  const Array i = floor_divide(times, raised) - k;
  const Mode mode = mode_of(options.boundary);
  Array items = as(pick(moveaxis(x, axis, -1), folded(i, length, mode), rank_of(x) - 1), dtype);
  if (is_constant(mode)) items = where(i < 0 || i >= length, options.boundary.value, items);
  const Array tap = times % raised + k * raised;
  // The zeros that fill the last phases are no part of the filter, and must not meet a NaN.
  return moveaxis(sum(where(tap < filter.size(), items * pick(phases, tap), 0), -2), -1, axis)
      .copy();
}

} // namespace claret::signal
