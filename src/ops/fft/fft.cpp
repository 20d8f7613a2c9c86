// Every transform is made of forward complex ones along a last axis, and of ops that fuse around
// them.

#include "ops/indexing/gather_scatter.hpp"

#include <cmath>

namespace claret::fft {

using namespace ops;

namespace {

enum class Direction : std::uint8_t { Forward, Inverse };

std::int64_t checked_length(std::int64_t n) {
  if (n < 1) fail<ValueError>("fft: cannot transform {} points", n);
  core::check_shape("fft", n);
  return n;
}

/// Complex items with `axis` last, cut or padded to `length`.
Array signal(const Array& a, Int axis, std::int64_t length) {
  require_scalars(a);
  const Type type = core::promote(inexact_dtype(a).scalar_type(), Type::Complex64);
  Array rows = as(swapaxes(a, axis, -1)(ellipsis, slice(length)), DType(type));
  if (rows.shape(-1) == length) return rows;
  Dims after = core::filled(rank_of(a), 0);
  after.back() = length - rows.shape(-1);
  return pad(rows, 0, after);
}

Array transformed(Array rows, Direction direction, Norm norm) {
  const auto n = static_cast<double>(rows.shape(-1));
  if (rows.size() == 0 || n == 1) return rows.copy();
  const bool inverse = direction == Direction::Inverse;
  if (inverse) rows = conj(std::move(rows));
  {
    Call call("fft", rows);
    rows = call.result(primitives::fourier_transform(site_of(call), call.capture(std::move(rows))));
  }
  if (inverse) rows = conj(std::move(rows));
  if (norm == (inverse ? Norm::Forward : Norm::Backward)) return rows;
  // Part by part, since a complex division would turn an infinity into NaN.
  return (rows.view(real(rows).dtype()) / (norm == Norm::Ortho ? std::sqrt(n) : n))
      .view(rows.dtype());
}

Array complex_to_complex(const Array& a, const Options& options, Direction direction) {
  const std::int64_t n = checked_length(options.n.value_or(a.shape(options.axis)));
  return swapaxes(transformed(signal(a, options.axis, n), direction, options.norm), options.axis,
                  -1)
      .copy();
}

Array real_to_half(const Array& a, const Options& options, Direction direction) {
  require_real(a);
  const Array spectrum = complex_to_complex(a, options, direction);
  return along(spectrum, axis_of(a, options.axis), slice(spectrum.shape(options.axis) / 2 + 1))
      .copy();
}

Array half_to_real(const Array& a, const Options& options, Direction direction) {
  const std::int64_t n = checked_length(options.n.value_or(2 * (a.shape(options.axis) - 1)));
  const Array k = positions(a.queue(), n);
  const Array mirrored =
      pick(signal(a, options.axis, n / 2 + 1), minimum(k, n - k), rank_of(a) - 1);
  const Array whole = where(k > n / 2, conj(mirrored), mirrored);
  return swapaxes(real(transformed(whole, direction, options.norm)), options.axis, -1).copy();
}

/// The options for each axis in turn.
std::vector<Options> for_each_axis(const Array& a, const OptionsN& options) {
  Dims axes = options.axes.is_all() ? axes_of(a, options.axes) : options.axes.list();
  if (options.s && options.axes.is_all() && options.s->size() < axes.size()) {
    axes = core::part(axes, axes.size() - options.s->size(), axes.size());
  }
  if (options.s && options.s->size() != axes.size())
    fail<ValueError>("fft: lengths {} do not match axes {}", *options.s, axes);
  std::vector<Options> list;
  for (std::size_t k = 0; k < axes.size(); ++k) {
    OptionalInt n;
    if (options.s) n = (*options.s)[k] == -1 ? a.shape(axes[k]) : (*options.s)[k];
    list.push_back({n, axes[k], options.norm});
  }
  return list;
}

Array along_each(Array a, std::span<const Options> list, Direction direction) {
  for (std::size_t k = list.size(); k-- > 0;) a = complex_to_complex(a, list[k], direction);
  return a.copy();
}

Options take_last(std::vector<Options>& list) {
  if (list.empty()) fail<ValueError>("fft: a real transform needs an axis");
  const Options last = list.back();
  list.pop_back();
  return last;
}

Array frequencies(const Array& cycles, std::int64_t n, const FrequencyOptions& options) {
  const DType working = cycles.queue().default_float();
  if (options.dtype.value_or(working).kind() != Kind::Real)
    fail<TypeError>("fft: frequencies cannot be {}", *options.dtype);
  return as(as(cycles, working) / (static_cast<double>(n) * options.d),
            options.dtype.value_or(working));
}

Array shifted(const Array& a, const Axes& axes, int sign) {
  const Dims list = axes.is_all() ? axes_of(a, axes) : axes.list();
  Dims shifts;
  for (const std::int64_t axis : list) shifts.push_back(sign * (a.shape(axis) / 2));
  return roll(a, shifts, list);
}

} // namespace

Array fft(const Array& a, const Options& options) {
  const Caller caller("fft");
  return complex_to_complex(a, options, Direction::Forward);
}

Array ifft(const Array& a, const Options& options) {
  const Caller caller("ifft");
  return complex_to_complex(a, options, Direction::Inverse);
}

Array rfft(const Array& a, const Options& options) {
  const Caller caller("rfft");
  return real_to_half(a, options, Direction::Forward);
}

Array irfft(const Array& a, const Options& options) {
  const Caller caller("irfft");
  return half_to_real(a, options, Direction::Inverse);
}

Array hfft(const Array& a, const Options& options) {
  const Caller caller("hfft");
  return half_to_real(a, options, Direction::Forward);
}

Array ihfft(const Array& a, const Options& options) {
  const Caller caller("ihfft");
  return real_to_half(a, options, Direction::Inverse);
}

Array fftn(const Array& a, const OptionsN& options) {
  const Caller caller("fftn");
  return along_each(a, for_each_axis(a, options), Direction::Forward);
}

Array ifftn(const Array& a, const OptionsN& options) {
  const Caller caller("ifftn");
  return along_each(a, for_each_axis(a, options), Direction::Inverse);
}

Array rfftn(const Array& a, const OptionsN& options) {
  const Caller caller("rfftn");
  std::vector<Options> list = for_each_axis(a, options);
  const Array half = rfft(a, take_last(list));
  return along_each(half, list, Direction::Forward);
}

Array irfftn(const Array& a, const OptionsN& options) {
  const Caller caller("irfftn");
  std::vector<Options> list = for_each_axis(a, options);
  const Options last = take_last(list);
  return irfft(along_each(a, list, Direction::Inverse), last);
}

Array fftfreq(Int n, const FrequencyOptions& options) {
  const Caller caller("fftfreq");
  const Array k = arange(checked_length(n.value), {.queue = options.queue});
  return frequencies(where(k < (n.value + 1) / 2, k, k - n.value), n.value, options);
}

Array rfftfreq(Int n, const FrequencyOptions& options) {
  const Caller caller("rfftfreq");
  return frequencies(arange(checked_length(n.value) / 2 + 1, {.queue = options.queue}), n.value,
                     options);
}

Array fftshift(const Array& a, const Axes& axes) {
  const Caller caller("fftshift");
  return shifted(a, axes, 1);
}

Array ifftshift(const Array& a, const Axes& axes) {
  const Caller caller("ifftshift");
  return shifted(a, axes, -1);
}

} // namespace claret::fft
