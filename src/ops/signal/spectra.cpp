// Changing the rate of a signal, and its spectra.

#include "ops/indexing/gather_scatter.hpp"
#include "ops/manipulation/padding.hpp"
#include "ops/ndimage/windows.hpp"

#include <claret/signal.hpp>

#include <numeric>

namespace claret::signal {

using namespace ops;

namespace {

Array detrended(const Array& segments, Trend trend) {
  if (trend == Trend::None) return segments;
  Array centred = segments - mean(segments, -1, keepdims);
  const std::int64_t length = segments.shape(-1);
  if (trend == Trend::Constant || length == 1) return centred;
  const Array times = arange(1 - length, length, 2, real(segments).dtype(), segments.queue());
  return centred - times * (sum(centred * times, -1, keepdims) / sum(square(times)));
}

Array scaled_window(const Array& window, const StftOptions& options) {
  switch (options.scaling) {
    case Scaling::Spectrum: return window / sum(window);
    case Scaling::Density: return window / sqrt(options.rate * sum(window * window));
    default: return window;
  }
}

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

} // namespace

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

Array hilbert(const Array& x, OptionalInt count, Int axis) {
  const Caller caller("hilbert");
  require_real(x);
  const std::int64_t length = count.value_or(x.shape(axis));
  const Array half = fft::rfft(x, {length, axis});
  // The negative frequencies are dropped, and the others that have a twin are doubled.
  const Array k = positions(x.queue(), half.shape(axis), rank_of(x) - axis_of(x, axis));
  return fft::ifft(where(k == 0 || 2 * k == length, half, 2 * half), {length, axis});
}

Array stft(const Array& x, const Array& window, const StftOptions& options) {
  const Caller caller("stft");
  require_rank(window, 1, "a window");
  const std::int64_t length = window.size();
  const std::int64_t hop = options.hop.value_or(length - length / 2);
  const std::int64_t nfft = options.nfft.value_or(length);
  if (length == 0 || hop < 1 || nfft < length)
    fail<ValueError>("stft: needs segments with items, a hop from 1 up and an nfft that holds a "
                     "segment, not {}, {} and {}",
                     length, hop, nfft);
  Array lines = moveaxis(as(x, computed_as(inexact_dtype(x))), options.axis.value, -1);
  if (options.boundary) lines = pad_along(lines, -1, length / 2, length / 2, *options.boundary);
  if (options.padded)
    lines = pad_along(lines, -1, 0, (hop - (lines.shape(-1) - length) % hop) % hop % length);
  const Array segments =
      sliding_window_view(lines, length, -1)(ellipsis, slice({}, {}, hop), slice());
  const Array taper = scaled_window(window, options);
  const Array tapered =
      detrended(segments, options.detrend) *
      as(taper, taper.dtype().kind() == Kind::Complex ? taper.dtype() : real(lines).dtype());
  const bool is_real = options.one_sided && tapered.dtype().kind() == Kind::Real;
  const Array spectra = is_real ? fft::rfft(tapered, {nfft}) : fft::fft(tapered, {nfft});
  return moveaxis(spectra, -1, axis_of(x, options.axis)).copy();
}

} // namespace claret::signal
