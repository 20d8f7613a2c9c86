// The spectra of a signal, and of its segments.

#include "ops/linalg/stacks.hpp"
#include "ops/manipulation/padding.hpp"
#include "plan/tuning.hpp"

#include <claret/signal.hpp>

namespace claret::signal {

using namespace ops;

namespace {

/// Cuts lines into windowed segments, and transforms those.
class Segments {
public:
  Segments(const Array& window, const StftOptions& options)
      : length(window.size()), hop(options.hop.value_or(length - length / 2)),
        nfft(options.nfft.value_or(length)), trend_(options.detrend),
        one_sided_(options.one_sided) {
    require_rank(window, 1, "a window");
    if (length == 0 || hop < 1 || nfft < length)
      fail<ValueError>("stft: needs segments with items, a hop from 1 up and an nfft that holds a "
                       "segment, not {}, {} and {}",
                       length, hop, nfft);
    taper_ = window;
    if (options.scaling == Scaling::Spectrum) taper_ = window / sum(window);
    if (options.scaling == Scaling::Density)
      taper_ = window / sqrt(options.rate * sum(window * conjugated(window)));
  }

  /// A view, with the segments and their items as the last two axes.
  Array of(const Array& lines) const {
    return sliding_window_view(lines, length, -1)(ellipsis, slice({}, {}, hop), slice());
  }

  /// Whether the spectra of such items have only the frequencies from 0 up.
  bool are_halved(const Array& items) const {
    return one_sided_ && promote_types(items.dtype(), taper_.dtype()).kind() != Kind::Complex;
  }

  Array spectra(const Array& segments) const {
    const bool is_complex = taper_.dtype().kind() == Kind::Complex;
    const Array tapered =
        detrend(segments, trend_) * as(taper_, is_complex ? taper_.dtype() : real_dtype(segments));
    return are_halved(segments) ? fft::rfft(tapered, {nfft}) : fft::fft(tapered, {nfft});
  }

  std::int64_t length;
  std::int64_t hop;
  std::int64_t nfft;

private:
  Trend trend_;
  bool one_sided_;
  Array taper_;
};

Array as_lines(const Array& x, Int axis) {
  return moveaxis(as(x, computed_as(inexact_dtype(x))), axis.value, -1);
}

/// The median over the segments, over what it would be for white noise whose mean is 1.
Array unbiased_median(const Array& powers) {
  if (powers.dtype().kind() == Kind::Complex)
    return complex_of(unbiased_median(real(powers)), unbiased_median(imag(powers)));
  double bias = 1;
  for (std::int64_t k = 2; k < powers.shape(-2); k += 2)
    bias -= 1 / (static_cast<double>(k) * static_cast<double>(k + 1));
  return median(powers, -2) / bias;
}

/// Averages `powers(segments, lot)` over the segments of lines like these, where a lot is a slice
/// of them. Overlapping segments have more items than the signal, so only one lot is stored at a
/// time.
template <class Powers>
Array average_of(const Array& lines, const Array& window, const WelchOptions& options,
                 const Powers& powers) {
  const Segments segments(window, {.hop = options.hop,
                                   .nfft = options.nfft,
                                   .detrend = options.detrend,
                                   .one_sided = options.one_sided,
                                   .scaling = options.scaling,
                                   .rate = options.rate});
  const std::int64_t count = segments.of(lines).shape(-2);
  const std::int64_t least =
      plan::tuning::least_segment_lot * lines.shape(-1) / std::max<std::int64_t>(lines.size(), 1);
  const std::int64_t lot = core::ceil_div(std::max(lines.shape(-1) / 2, least) + 1, segments.nfft);
  const bool is_mean = options.average == Average::Mean;
  std::vector<Array> parts;
  for (std::int64_t first = 0; first < count; first += lot) {
    Array part = powers(segments, slice(first, first + lot));
    if (is_mean) part = sum(std::move(part), -2);
    if (is_mean && !parts.empty()) part = std::exchange(parts, {})[0] + part;
    if (count > lot) eval(part);
    parts.push_back(part);
  }
  const Array average = is_mean ? parts[0] / count : unbiased_median(concatenate(parts, -2));
  // Half a spectrum has the power of the negative frequencies too.
  const Array k = positions(lines.queue(), average.shape(-1));
  const Array power = segments.are_halved(lines)
                          ? where(k == 0 || 2 * k == segments.nfft, average, 2 * average)
                          : average;
  return moveaxis(power, -1, options.axis.value).copy();
}

} // namespace

Array detrend(const Array& x, Trend trend, Int axis) {
  const Caller caller("detrend");
  Array lines = as_lines(x, axis);
  const std::int64_t length = lines.shape(-1);
  if (trend != Trend::None) lines = lines - mean(lines, -1, keepdims);
  if (trend == Trend::Linear && length > 1) {
    const Array times = arange(1 - length, length, 2, real_dtype(lines), x.queue());
    lines = lines - times * (sum(lines * times, -1, keepdims) / sum(square(times)));
  }
  return moveaxis(lines, -1, axis.value).copy();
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
  const Segments segments(window, options);
  const std::int64_t length = segments.length;
  const std::int64_t hop = segments.hop;
  Array lines = as_lines(x, options.axis);
  if (options.boundary) lines = pad_along(lines, -1, length / 2, length / 2, *options.boundary);
  if (options.padded)
    lines = pad_along(lines, -1, 0, (hop - (lines.shape(-1) - length) % hop) % hop % length);
  return moveaxis(segments.spectra(segments.of(lines)), -1, axis_of(x, options.axis)).copy();
}

Array welch(const Array& x, const Array& window, const WelchOptions& options) {
  const Caller caller("welch");
  const Array lines = as_lines(x, options.axis);
  return average_of(lines, window, options, [&](const Segments& segments, const Slice& lot) {
    const Array spectra = segments.spectra(segments.of(lines)(ellipsis, lot, slice()));
    return square(real(spectra)) + square(imag(spectra));
  });
}

Array csd(const Array& x, const Array& y, const Array& window, const WelchOptions& options) {
  const Caller caller("csd");
  const DType dtype = promote_types(inexact_dtype(x), inexact_dtype(y));
  const std::int64_t length = std::max(x.shape(options.axis), y.shape(options.axis));
  const auto lengthened = [&](const Array& own) {
    return pad_along(as_lines(as(own, dtype), options.axis), -1, 0,
                     length - own.shape(options.axis));
  };
  const Array first = lengthened(x);
  const Array second = lengthened(y);
  const Array like = broadcast_arrays({first, second})[0];
  return average_of(like, window, options, [&](const Segments& segments, const Slice& lot) {
    return conj(segments.spectra(segments.of(first)(ellipsis, lot, slice()))) *
           segments.spectra(segments.of(second)(ellipsis, lot, slice()));
  });
}

} // namespace claret::signal
