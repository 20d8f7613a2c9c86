// Cosine and sine transforms. Each is a real Fourier transform between two maps.

#include "ops/fft/extents.hpp"
#include "ops/indexing/gather_scatter.hpp"
#include "ops/linalg/stacks.hpp"
#include "ops/manipulation/padding.hpp"

#include <cmath>
#include <numbers>

namespace claret::fft {

using namespace ops;

namespace {

enum class Wave : std::uint8_t { Cosine, Sine };

// These work along the last axis of a real array, and divide by nothing.

Array part_of(const Array& a, const Slice& part) {
  return a(ellipsis, part);
}

/// exp(-i pi k / 2n) for each k up to n / 2.
Array quarter_shifts(const Array& a) {
  const std::int64_t n = a.shape(-1);
  const Array half_turns = arange(n / 2 + 1, a.dtype(), a.queue()) / (-2 * n);
  return complex_of(cospi(half_turns), sinpi(half_turns));
}

/// Makhoul's method: the even items are followed by the odd ones in reverse. Each frequency of that
/// signal gives one result from each end.
Array cosine_2(const Array& a) {
  const std::int64_t n = a.shape(-1);
  const Array folded =
      concatenate({part_of(a, slice({}, {}, 2)), flip(part_of(a, slice(1, {}, 2)), -1)}, -1);
  const Array spectrum = rfft(folded);
  const Array shifts = 2 * quarter_shifts(a);
  const Slice back = slice((n - 1) / 2, 0, -1);
  const Array early = real(spectrum) * real(shifts) - imag(spectrum) * imag(shifts);
  const Array late = -(real(part_of(spectrum, back)) * imag(shifts(back)) +
                       imag(part_of(spectrum, back)) * real(shifts(back)));
  return concatenate({early, late}, -1);
}

/// The steps of cosine_2(), undone in turn.
Array cosine_3(const Array& a) {
  const std::int64_t n = a.shape(-1);
  const Array late = pad_along(part_of(a, slice(n - 1, (n - 1) / 2, -1)), -1, 1, 0);
  const Array spectrum = conj(complex_of(part_of(a, slice(n / 2 + 1)), late) * quarter_shifts(a));
  const Array k = positions(a.queue(), n);
  const Array sources = where((k & 1) == 0, k >> 1, n - 1 - (k >> 1));
  const std::size_t last = rank_of(a) - 1;
  return gather(
      {irfft(spectrum, {.n = n, .norm = Norm::Forward}), {{last, sources, true}}, last, true});
}

/// The array with its first item scaled, and its last one too if `both`.
Array with_ends_scaled(const Array& a, double factor, bool both = false) {
  const Array k = positions(a.queue(), a.shape(-1));
  return factor == 1 ? a : where(k == 0 || k == (both ? a.shape(-1) - 1 : 0), a * factor, a);
}

/// `root` is the factor of the items at the ends, which is 1 unless they are to be orthogonal.
Array cosine_transform(const Array& a, std::int64_t type, double root) {
  const std::int64_t n = a.shape(-1);
  if (type == 2) return with_ends_scaled(cosine_2(a), 1 / root);
  if (type == 3) return cosine_3(with_ends_scaled(a, root));
  if (type == 4) return part_of(cosine_2(pad_along(a, -1, 0, n)), slice(1, {}, 2));
  if (n < 2) fail<ValueError>("dct: type 1 needs at least 2 points");
  const Array even = pad_along(with_ends_scaled(a, root, true), -1, 0, n - 2, {PadMode::Reflect});
  return with_ends_scaled(real(rfft(even)), 1 / root, true);
}

Array sine_transform(const Array& a, std::int64_t type, double root) {
  const std::int64_t n = a.shape(-1);
  const auto alternating = [&](const Array& x) {
    return where((positions(a.queue(), n) & 1) == 0, x, -x);
  };
  if (type == 2) return flip(cosine_transform(alternating(a), type, root), -1);
  if (type > 2) return alternating(cosine_transform(flip(a, -1), type, root));
  const Array odd = concatenate({pad_along(a, -1, 1, 1), -flip(a, -1)}, -1);
  return -imag(part_of(rfft(odd), slice(1, -1)));
}

template <class AnyOptions>
Array along_each(Array a, Wave wave, const Variant& variant, const AnyOptions& options,
                 Direction direction) {
  require_scalars(a);
  if (a.dtype().kind() == Kind::Complex) {
    return complex_of(along_each(real(a), wave, variant, options, direction),
                      along_each(imag(a), wave, variant, options, direction));
  }
  if (variant.type < 1 || variant.type > 4)
    fail<ValueError>("dct: the type must be 1, 2, 3 or 4, not {}", variant.type);
  const bool inverse = direction == Direction::Inverse;
  const std::int64_t type = inverse && variant.type / 2 == 1 ? 5 - variant.type : variant.type;
  const Norm norm = inverse ? opposite(options.norm) : options.norm;
  const double root = variant.orthogonalize.value_or(norm == Norm::Ortho) ? std::numbers::sqrt2 : 1;
  a = as(a, computed_as(inexact_dtype(a)));
  Extents list = extents_of(a, options);
  // The last axis goes first, since its lines lie in order already.
  std::ranges::reverse(list);
  for (const auto& extent : list) {
    const Array lines = moveaxis(resized(a, extent), extent.axis, -1);
    a = wave == Wave::Cosine ? cosine_transform(lines, type, root)
                             : sine_transform(lines, type, root);
    const int excess = type > 1 ? 0 : wave == Wave::Cosine ? -1 : 1;
    const auto period = static_cast<double>(2 * (extent.length + excess));
    if (norm != Norm::Backward) a = a * (1 / (norm == Norm::Ortho ? std::sqrt(period) : period));
    a = moveaxis(a, -1, extent.axis);
  }
  return a.copy();
}

} // namespace

Array dct(const Array& a, const Variant& variant, const Options& options) {
  const Caller caller("dct");
  return along_each(a, Wave::Cosine, variant, options, Direction::Forward);
}

Array idct(const Array& a, const Variant& variant, const Options& options) {
  const Caller caller("idct");
  return along_each(a, Wave::Cosine, variant, options, Direction::Inverse);
}

Array dst(const Array& a, const Variant& variant, const Options& options) {
  const Caller caller("dst");
  return along_each(a, Wave::Sine, variant, options, Direction::Forward);
}

Array idst(const Array& a, const Variant& variant, const Options& options) {
  const Caller caller("idst");
  return along_each(a, Wave::Sine, variant, options, Direction::Inverse);
}

Array dctn(const Array& a, const Variant& variant, const OptionsN& options) {
  const Caller caller("dctn");
  return along_each(a, Wave::Cosine, variant, options, Direction::Forward);
}

Array idctn(const Array& a, const Variant& variant, const OptionsN& options) {
  const Caller caller("idctn");
  return along_each(a, Wave::Cosine, variant, options, Direction::Inverse);
}

Array dstn(const Array& a, const Variant& variant, const OptionsN& options) {
  const Caller caller("dstn");
  return along_each(a, Wave::Sine, variant, options, Direction::Forward);
}

Array idstn(const Array& a, const Variant& variant, const OptionsN& options) {
  const Caller caller("idstn");
  return along_each(a, Wave::Sine, variant, options, Direction::Inverse);
}

} // namespace claret::fft
