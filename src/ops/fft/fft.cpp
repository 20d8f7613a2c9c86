// Fourier transforms. The primitive takes up to three axes at a time, and real signals of most
// lengths. All else is made of that, and of ops that fuse around it.

#include "ops/entries.hpp"
#include "ops/fft/extents.hpp"
#include "ops/indexing/gather_scatter.hpp"
#include "ops/linalg/stacks.hpp"

#include <bit>
#include <cmath>
#include <complex>
#include <numbers>

namespace claret::fft {

using namespace ops;

namespace {

Type spectrum_type(const Array& a) {
  require_scalars(a);
  return core::promote(inexact_dtype(a).scalar_type(), Type::Complex64);
}

/// Part by part, since a complex division would turn an infinity into NaN.
Array divided(const Array& a, double divisor) {
  return (a.view(real(a).dtype()) / divisor).view(a.dtype());
}

/// Bluestein's method, for a last axis whose length has a large prime factor. Since
/// 2jk = j² + k² - (k - j)², its transform is a convolution with a chirp, which longer transforms
/// of a convenient length compute.
Array by_convolution(const Array& a, Direction direction) {
  const std::int64_t n = a.shape(-1);
  if (n > INT32_MAX)
    fail<ValueError>("fft: a length with a large prime factor must be below 2^31, and {} is not",
                     n);
  const std::int64_t unit = Int(std::bit_floor(static_cast<std::uint64_t>(n / 4))).value;
  const std::int64_t padded = core::ceil_div(2 * n, unit) * unit;
  const Array k = arange(padded, {.queue = a.queue()});
  // Whole turns are taken off in integers, so that the angles are as exact as a short signal's.
  const Array turns =
      as((square(minimum(k, padded - k)) + n) % (2 * n) - n, k.queue().default_float());
  const double step =
      (direction == Direction::Inverse ? 1 : -1) * std::numbers::pi / static_cast<double>(n);
  const Array chirp = as(exp(turns * std::complex(0.0, step)), a.dtype());
  const Array start = chirp(slice(n));
  // The chirp's spectrum takes the division by the length, so that no value far exceeds the result.
  const Array spectrum = fft(a * start, {.n = padded}) * fft(conj(chirp), {.norm = Norm::Forward});
  return ifft(spectrum, {.norm = Norm::Forward})(ellipsis, slice(n)) * start;
}

/// One call of the primitive. If it is real, the last of the axes is the one that the spectrum
/// halves.
Array transformed(Array a, const Extents& extents, Direction direction, Norm norm, bool is_real) {
  const bool inverse = direction == Direction::Inverse;
  const Type type = spectrum_type(a);
  a = as(a, DType(is_real && !inverse ? core::real_part(type) : type));
  primitives::Transform transform{{}, inverse, is_real, inverse && norm == Norm::Backward};
  Dims axes;
  for (const auto& [axis, length] : extents) {
    const bool is_half = is_real && inverse && axis == extents.back().axis;
    a = resized(a, {axis, is_half ? length / 2 + 1 : length});
    transform.lengths.push_back(length);
    axes.push_back(static_cast<std::int64_t>(axis));
  }
  const auto n = static_cast<double>(core::product(transform.lengths));
  if (a.size() == 0 || n == 1) return a.copy();

  const Dims last = core::part(axes_of(a, Axes::all()), rank_of(a) - axes.size(), rank_of(a));
  a = moveaxis(a, axes, last);
  if (primitives::has_transform_for(state(a).engine->traits(), transform.lengths.back())) {
    a = transformed_by_primitive(std::move(a), transform);
  } else {
    a = by_convolution(a, direction);
    if (transform.divides) a = divided(a, n);
  }
  if (norm == Norm::Ortho) a = divided(a, std::sqrt(n));
  if (norm == Norm::Forward && !inverse) a = divided(a, n);
  return moveaxis(a, last, axes).copy();
}

/// Takes from the end of the list as many axes as one call of the primitive can.
Extents take_run(Extents& list) {
  const auto is_plain = [](const Extent& e) {
    return e.length > 1 && primitives::is_smooth(e.length);
  };
  Extents run;
  do {
    run.insert(run.begin(), list.back());
    list.pop_back();
  } while (!list.empty() && run.size() < primitives::Transform::most_axes && is_plain(run.back()) &&
           is_plain(list.back()) && std::ranges::count(run, list.back().axis, &Extent::axis) == 0);
  return run;
}

Array complex_to_complex(Array a, Extents list, Direction direction, Norm norm) {
  while (!list.empty()) a = transformed(std::move(a), take_run(list), direction, norm, false);
  return a.copy();
}

/// Whether the primitive can take the real axis, which is the last of the list.
bool has_real_transform(const Array& a, const Extents& list) {
  if (list.empty()) fail<ValueError>("fft: a real transform needs an axis");
  const std::int64_t length = list.back().length;
  return a.size() > 0 && length % 2 == 0 && primitives::is_smooth(length);
}

Array real_to_half(Array a, Extents list, Norm norm) {
  require_real(a);
  if (has_real_transform(a, list)) {
    a = transformed(std::move(a), take_run(list), Direction::Forward, norm, true);
  } else {
    const auto [axis, length] = list.back();
    a = along(complex_to_complex(a, {list.back()}, Direction::Forward, norm), axis,
              slice(length / 2 + 1));
    list.pop_back();
  }
  return complex_to_complex(std::move(a), std::move(list), Direction::Forward, norm);
}

Array half_to_real(Array a, Extents list, Norm norm) {
  if (has_real_transform(a, list)) {
    const Extents run = take_run(list);
    a = complex_to_complex(std::move(a), std::move(list), Direction::Inverse, norm);
    return transformed(std::move(a), run, Direction::Inverse, norm, true);
  }
  const auto [axis, n] = list.back();
  list.pop_back();
  a = complex_to_complex(as(a, DType(spectrum_type(a))), std::move(list), Direction::Inverse, norm);
  const Array k = positions(a.queue(), n);
  const Array mirrored = pick(resized(a, {axis, n / 2 + 1}), minimum(k, n - k), axis);
  const Array twice = 2 * positions(a.queue(), n, rank_of(a) - axis);
  // An item that is its own mirror image is real, whatever imaginary part it was given.
  const Array whole =
      where(twice % n == 0, real(mirrored), where(twice > n, conj(mirrored), mirrored));
  return real(transformed(whole, {{axis, n}}, Direction::Inverse, norm, false)).copy();
}

/// A real array's spectrum is Hermitian. So half of it is computed, and the rest is its mirror
/// image.
Array to_whole_spectrum(const Array& a, const Extents& list, Direction direction, Norm norm) {
  const auto is_repeated = [&](const Extent& e) {
    return std::ranges::count(list, e.axis, &Extent::axis) > 1;
  };
  if (a.dtype().kind() == Kind::Complex || list.size() < 2 || !has_real_transform(a, list) ||
      std::ranges::any_of(list, is_repeated))
    return complex_to_complex(a, list, direction, norm);
  const bool inverse = direction == Direction::Inverse;
  const Array half = real_to_half(a, list, inverse ? opposite(norm) : norm);
  const auto [last, length] = list.back();
  Dims others;
  for (const Extent& extent : std::span(list).first(list.size() - 1))
    others.push_back(Int(extent.axis).value);
  const Array image =
      roll(flip(along(half, last, slice(length / 2 - 1, 0, -1)), others), 1, others);
  return inverse ? concatenate({conj(half), image}, last) : concatenate({half, conj(image)}, last);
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
  return complex_to_complex(a, extents_of(a, options), Direction::Forward, options.norm);
}

Array ifft(const Array& a, const Options& options) {
  const Caller caller("ifft");
  return complex_to_complex(a, extents_of(a, options), Direction::Inverse, options.norm);
}

Array rfft(const Array& a, const Options& options) {
  const Caller caller("rfft");
  return real_to_half(a, extents_of(a, options), options.norm);
}

Array irfft(const Array& a, const Options& options) {
  const Caller caller("irfft");
  return half_to_real(a, extents_of(a, options, Given::HalfSpectrum), options.norm);
}

Array hfft(const Array& a, const Options& options) {
  const Caller caller("hfft");
  return half_to_real(conjugated(a), extents_of(a, options, Given::HalfSpectrum),
                      opposite(options.norm));
}

Array ihfft(const Array& a, const Options& options) {
  const Caller caller("ihfft");
  return conj(real_to_half(a, extents_of(a, options), opposite(options.norm)));
}

Array fftn(const Array& a, const OptionsN& options) {
  const Caller caller("fftn");
  return to_whole_spectrum(a, extents_of(a, options), Direction::Forward, options.norm);
}

Array ifftn(const Array& a, const OptionsN& options) {
  const Caller caller("ifftn");
  return to_whole_spectrum(a, extents_of(a, options), Direction::Inverse, options.norm);
}

Array rfftn(const Array& a, const OptionsN& options) {
  const Caller caller("rfftn");
  return real_to_half(a, extents_of(a, options), options.norm);
}

Array irfftn(const Array& a, const OptionsN& options) {
  const Caller caller("irfftn");
  return half_to_real(a, extents_of(a, options, Given::HalfSpectrum), options.norm);
}

Array hfftn(const Array& a, const OptionsN& options) {
  const Caller caller("hfftn");
  return half_to_real(conjugated(a), extents_of(a, options, Given::HalfSpectrum),
                      opposite(options.norm));
}

Array ihfftn(const Array& a, const OptionsN& options) {
  const Caller caller("ihfftn");
  return conj(real_to_half(a, extents_of(a, options), opposite(options.norm)));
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

namespace claret {

Array ops::transformed_by_primitive(Array a, const primitives::Transform& transform) {
  if (is_logging()) return logged("fft", transformed_by_primitive, std::move(a), transform);
  Call call("fft", a);
  return call.result(
      primitives::fourier_transform(site_of(call), call.capture(std::move(a)), transform));
}

} // namespace claret
