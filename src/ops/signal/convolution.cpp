// Convolution in any rank, by direct sums and by Fourier transforms.

#include "ops/linalg/stacks.hpp"
#include "ops/manipulation/padding.hpp"
#include "ops/ndimage/windows.hpp"
#include "plan/tuning.hpp"

#include <claret/signal.hpp>

#include <bit>
#include <cmath>
#include <complex>

namespace claret::signal {

using namespace ops;

namespace {

/// A transform's error in a count is about epsilon times the root of the product of both sizes. Up
/// to this root, that stays far below a half in float32.
constexpr double most_counted_in_float32 = 0x1p18;

/// The part of the full convolution that a mode keeps.
struct Kept {
  Kept(const Array& a, const Array& b, Overlap mode, const Dims& axes)
      : first(core::filled(rank_of(a), 0)), shape(a.shape()) {
    bool is_longer = false;
    bool is_shorter = false;
    for (const std::int64_t axis : other_axes(a, axes))
      shape[axis] = broadcast_shapes(a.shape(axis), b.shape(axis))[0];
    for (const std::int64_t axis : axes) {
      const auto [least, most] = std::minmax({a.shape(axis), b.shape(axis)});
      if (mode != Overlap::Same)
        shape[axis] = mode == Overlap::Full ? most + least - 1 : most - least + 1;
      first[axis] = (most + least - 1 - shape[axis]) / 2;
      is_longer = is_longer || b.shape(axis) < most;
      is_shorter = is_shorter || a.shape(axis) < most;
    }
    if (mode == Overlap::Valid && is_longer && is_shorter)
      fail<ValueError>("convolve: the mode valid needs one of shapes {} and {} to cover the other",
                       a.shape(), b.shape());
  }

  Array of(const Array& full) const {
    std::vector<Index> indices;
    for (std::size_t axis = 0; axis < shape.size(); ++axis)
      indices.emplace_back(slice(first[axis], first[axis] + shape[axis]));
    return full.index(indices).copy();
  }

  Dims first;
  Shape shape;
};

void require_one_rank(const Array& a, const Array& b) {
  require_scalars(a);
  if (a.ndim() != b.ndim())
    fail<ValueError>("convolve: shapes {} and {} differ in rank", a.shape(), b.shape());
}

/// Slides `b` over `a`.
Array by_sums(const Array& a, const Array& b, const Kept& kept, const PadOptions& boundary = {}) {
  const DType dtype = available(a, promote_types(a.dtype(), b.dtype()).scalar_type());
  Window window{b.shape(), b.shape(), kept.shape, {rank_of(a), mode_of(boundary)}, boundary.value};
  for (std::size_t axis = 0; axis < rank_of(a); ++axis) window.lead[axis] -= 1 + kept.first[axis];
  return as(weighted_sums(a, window, as(flip(b), computed_as(dtype))), dtype);
}

Array circular(const Array& a, const Array& b, const Shape& lengths, const Dims& axes) {
  const fft::OptionsN options{lengths, axes};
  if (a.dtype().kind() == Kind::Complex)
    return fft::ifftn(fft::fftn(a, options) * fft::fftn(b, options), options);
  return fft::irfftn(fft::rfftn(a, options) * fft::rfftn(b, options), options);
}

/// The full convolution of a long last axis with a short one, in overlapping blocks that fit in a
/// cache.
Array in_blocks(const Array& a, const Array& b, std::int64_t block) {
  const std::int64_t spare = b.shape(-1) - 1;
  const std::int64_t step = block - spare;
  const std::int64_t blocks = core::ceil_div(a.shape(-1) + spare, step);
  const Array padded = pad_along(a, -1, spare, blocks * step - a.shape(-1));
  const Array windows =
      sliding_window_view(padded, block, -1)(ellipsis, slice({}, {}, step), slice());
  const Array pieces = circular(windows, expand_dims(b, -2), block, -1)(ellipsis, slice(spare, {}));
  return pieces.reshape(core::joined(core::part(pieces.shape(), 0, rank_of(a) - 1), blocks * step));
}

Array by_transforms(const Array& a, const Array& b, const Dims& axes) {
  if (axes.empty()) return a * b;
  const std::int64_t axis = axes[0];
  if (axes.size() == 1 && a.shape(axis) < b.shape(axis)) return by_transforms(b, a, axes);
  const std::int64_t least = std::max(plan::tuning::least_convolved_block, 3 * b.shape(axis));
  const std::int64_t block = Int(std::bit_ceil(static_cast<std::uint64_t>(least))).value;
  if (axes.size() == 1 && a.shape(axis) >= 4 * block)
    return moveaxis(in_blocks(moveaxis(a, axis, -1), moveaxis(b, axis, -1), block), -1, axis);
  Shape lengths;
  for (const std::int64_t own : axes) {
    std::int64_t half = (a.shape(own) + b.shape(own)) / 2;
    while (!primitives::is_smooth(half)) ++half;
    lengths.push_back(2 * half);
  }
  return circular(a, b, lengths, axes);
}

bool transforms_pay(const Array& a, const Array& b, const Kept& kept) {
  double padded = 1;
  for (std::size_t axis = 0; axis < rank_of(a); ++axis)
    padded *= static_cast<double>(a.shape(axis) + b.shape(axis) - 1);
  const double terms = static_cast<double>(core::product(kept.shape)) *
                       static_cast<double>(std::min(a.size(), b.size()));
  return terms > plan::tuning::terms_per_transformed_item * std::max(padded, 0x1p16);
}

/// For each sum of a convolution, what its terms that are not finite add up to: 0 if it has none,
/// an infinity if all are that one, and else a NaN. Transforms count them, and add up their signs.
Array unbounded_terms(const Array& a, const Array& b, Overlap mode) {
  const double root = std::sqrt(static_cast<double>(a.size()) * static_cast<double>(b.size()));
  const DType dtype = root <= most_counted_in_float32 ? float32 : a.queue().default_float();
  const auto total = [&](const Array& of_a, const Array& of_b) {
    return rint(fftconvolve(as(of_a, dtype), as(of_b, dtype), mode));
  };
  const Array count = total(!isfinite(a), ones(b.shape(), dtype, b.queue())) +
                      total(ones(a.shape(), dtype, a.queue()), !isfinite(b));
  if (a.dtype().kind() == Kind::Complex)
    return where(count == 0, 0, count * std::complex<double>(NAN, NAN));
  const auto signs = [](const Array& x) { return where(isnan(x), 0, sign(x)); };
  const Array balance = total(signs(a) * isinf(a), signs(b)) + total(signs(a), signs(b) * isinf(b));
  return where(count == 0, 0, where(abs(balance) == count, balance * HUGE_VAL, NAN));
}

/// The result of direct sums, by transforms. Those alone would spread a NaN over a whole block.
Array as_if_direct(const Array& a, const Array& b, Overlap mode) {
  // A compiled function cannot look at the items, so it must be ready for any.
  if (!is_for_replay() && (all(isfinite(a)) && all(isfinite(b))).item<bool>())
    return fftconvolve(a, b, mode);
  const auto bounded = [](const Array& x) { return where(isfinite(x), x, 0); };
  const Array rest = unbounded_terms(a, b, mode);
  return where(rest == 0, fftconvolve(bounded(a), bounded(b), mode), rest);
}

Array of_matrices(const Array& a, const Array& b, Overlap mode, const PadOptions& boundary,
                  bool is_correlation) {
  require_rank(a, 2);
  require_one_rank(a, b);
  Kept kept(a, b, mode, {0, 1});
  // SciPy centres an even window of a correlation one item later.
  for (const int axis : {0, 1})
    kept.first[axis] += is_correlation && mode == Overlap::Same ? 1 - b.shape(axis) % 2 : 0;
  return mode == Overlap::Valid && a.size() < b.size() ? by_sums(b, a, kept)
                                                       : by_sums(a, b, kept, boundary);
}

} // namespace

Array fftconvolve(const Array& a, const Array& b, Overlap mode, const Axes& axes) {
  const Caller caller("fftconvolve");
  require_one_rank(a, b);
  const DType dtype = computed_as(promote_types(inexact_dtype(a), inexact_dtype(b)));
  if (a.size() == 0 || b.size() == 0) return empty(0, dtype, a.queue());
  // Along an axis where either has one item, a convolution is a product.
  Dims transformed;
  for (const std::int64_t axis : axes_of(a, axes)) {
    if (a.shape(axis) > 1 && b.shape(axis) > 1) transformed.push_back(axis);
  }
  const Kept kept(a, b, mode, mode == Overlap::Same ? axes_of(a, Axes::all()) : transformed);
  const Array full = by_transforms(as(a, dtype), as(b, dtype), transformed);
  Kept centred = kept;
  for (std::size_t axis = 0; axis < rank_of(a); ++axis)
    centred.first[axis] = std::min(kept.first[axis], full.shape(axis) - kept.shape[axis]);
  return centred.of(full);
}

Array oaconvolve(const Array& a, const Array& b, Overlap mode, const Axes& axes) {
  const Caller caller("oaconvolve");
  return fftconvolve(a, b, mode, axes);
}

Array convolve(const Array& a, const Array& b, Overlap mode, Method method) {
  const Caller caller("convolve");
  require_one_rank(a, b);
  if (a.size() == 0 || b.size() == 0) fail<ValueError>("convolve: an array is empty");
  const Kept kept(a, b, mode, axes_of(a, Axes::all()));
  const DType dtype = available(a, promote_types(a.dtype(), b.dtype()).scalar_type());
  const bool is_float = dtype.kind() >= Kind::Real;
  if (method == Method::Auto && is_float && transforms_pay(a, b, kept))
    return as(as_if_direct(as(a, dtype), as(b, dtype), mode), dtype);
  if (method == Method::Fft) {
    const Array result = fftconvolve(a, b, mode);
    return as(is_float ? result : rint(result), dtype);
  }
  if (a.ndim() == 1 && (mode != Overlap::Same || a.size() >= b.size()))
    return claret::convolve(a, b, mode);
  return a.size() < b.size() ? by_sums(b, a, kept) : by_sums(a, b, kept);
}

Array correlate(const Array& a, const Array& b, Overlap mode, Method method) {
  const Caller caller("correlate");
  return convolve(a, flip(conjugated(b)), mode, method);
}

Array convolve2d(const Array& a, const Array& b, Overlap mode, const PadOptions& boundary) {
  const Caller caller("convolve2d");
  return of_matrices(a, b, mode, boundary, false);
}

Array correlate2d(const Array& a, const Array& b, Overlap mode, const PadOptions& boundary) {
  const Caller caller("correlate2d");
  return of_matrices(a, flip(conjugated(b)), mode, boundary, true);
}

} // namespace claret::signal
