// Functions of sampled curves: interpolation, calculus and convolution.

#include "ops/indexing/gather_scatter.hpp"
#include "plan/tuning.hpp"

namespace claret {

using namespace ops;

namespace {

Array integral(const Array& y, const Operand& widths, Int axis) {
  const std::size_t over = axis_of(y, axis);
  return sum(multiply(widths, along(y, over, slice(1, {})) + along(y, over, slice(-1))) / 2.0,
             axis.value);
}

/// result[k] = sum of longer[k + j - lead] * shorter[j], for `count` values of k.
Array slide(const Array& longer, const Array& shorter, std::int64_t lead, std::int64_t count) {
  const auto [items, weights] = promoted(longer, shorter);
  const auto computed = DType(core::computed_as(items.dtype().scalar_type()));
  if (Call call("correlate", items);
      items.dtype().lanes() == 1 &&
      primitives::has_correlation_for(call.engine().traits(), computed.scalar_type(),
                                      shorter.size(), count)) {
    return as(call.result(primitives::correlate(site_of(call), call.capture(as(items, computed)),
                                                call.capture(as(weights, computed)), lead, count)),
              items.dtype());
  }
  const std::int64_t tail = count + shorter.size() - 1 - lead - longer.size();
  if (lead + tail == 0) return matmul(sliding_window_view(longer, shorter.size()), shorter);
  const auto windows = [&](const Array& a) {
    return sliding_window_view(pad(a, lead, tail), shorter.size());
  };
  if (items.dtype().kind() < Kind::Real) return matmul(windows(items), weights);
  // The padding times an infinite weight would be NaN, so its terms are left out. In a long
  // sequence, only the two ends pay for that.
  const std::int64_t spare = shorter.size() - 1;
  if (count >= plan::tuning::least_convolution_in_pieces && count >= 8 * spare && lead > 0 &&
      tail > 0) {
    return concatenate({slide(longer(slice(spare)), shorter, lead, lead),
                        slide(longer, shorter, 0, longer.size() - spare),
                        slide(longer(slice(-spare, {})), shorter, 0, tail)});
  }
  const Array terms = as(windows(items), computed) * as(weights, computed);
  return as(sum(where(windows(ones(items.shape(), bool_, items.queue())), terms, 0), 1),
            items.dtype());
}

/// Slides `v` along `a`, which is at least as long.
Array slide(const Array& a, const Array& v, Overlap mode) {
  const std::int64_t spare = v.size() - 1;
  if (mode == Overlap::Valid) return slide(a, v, 0, a.size() - spare);
  return mode == Overlap::Same ? slide(a, v, v.size() / 2, a.size())
                               : slide(a, v, spare, a.size() + spare);
}

Array sequence(const Array& a) {
  Array items = atleast_nd(a, 1);
  require_rank(items, 1);
  if (a.size() == 0) fail<ValueError>("sequence: an array is empty");
  return items;
}

} // namespace

Array polyval(const Array& coefficients, const Array& x) {
  const Caller caller("polyval");
  Array y = zeros_like(x);
  for (const Array& coefficient : unstack(coefficients)) y = std::move(y) * x + coefficient;
  return y;
}

Array interp(const Array& x, const Array& xp, const Array& fp, const InterpOptions& options) {
  const Caller caller("interp");
  require_real(x);
  for (const std::optional<Scalar>& limit : {options.left, options.right}) {
    if (limit && limit->kind() == Kind::Complex && fp.dtype().kind() != Kind::Complex)
      fail<TypeError>("interp: the complex number {} cannot become {}", *limit, fp.dtype());
  }
  if (sequence(xp).shape() != fp.shape())
    fail<ValueError>("interp: xp of shape {} and fp of shape {} differ", xp.shape(), fp.shape());
  const DType wide = x.queue().default_float();
  const Array at = as(x, wide);
  const Array places = as(xp, wide);
  const Array above = searchsorted(places, at, {.side = Side::Right});
  const Array low = maximum(above - 1, 0);
  const Array high = minimum(low + 1, xp.size() - 1);
  const Array start = pick(places, low);
  const Array end = pick(places, high);

  // The two parts of complex values are interpolated apart, so that one's infinity spares the
  // other.
  const auto part = [&](const Array& values, double (Scalar::*part_of)() const) {
    const Array base = pick(values, low);
    const Array top = pick(values, high);
    const Array slope = (top - base) / (end - start);
    // An infinite value at the start gives NaN from there, but not from the other end.
    Array y = slope * (at - start) + base;
    y = where(isnan(y), slope * (at - end) + top, y);
    y = where(low == high || at == start || (isnan(y) && base == top), base, y);
    const auto beyond = [&](const std::optional<Scalar>& given, int last) {
      return given ? Operand(((*given).*part_of)()) : Operand(values(last));
    };
    y = where(at < places(0), beyond(options.left, 0), std::move(y));
    return where(at > places(-1), beyond(options.right, -1), std::move(y));
  };
  Array y = part(as(real(fp), wide), &Scalar::real);
  if (fp.dtype().kind() == Kind::Complex) {
    y = y.astype(promote_types(wide, complex64));
    imag(y).assign(part(as(imag(fp), wide), &Scalar::imag));
  }
  return xp.size() == 1 ? y : where(isnan(at), at, std::move(y));
}

Array trapezoid(const Array& y, double dx, Int axis) {
  const Caller caller("trapezoid");
  return integral(y, dx, axis);
}

Array trapezoid(const Array& y, const Array& x, Int axis) {
  const Caller caller("trapezoid");
  if (x.ndim() != 1) return integral(y, diff(x, 1, axis), axis);
  const Array widths = diff(x);
  return integral(y,
                  widths.reshape(core::joined(widths.size(),
                                              core::filled(rank_of(y) - 1 - axis_of(y, axis), 1))),
                  axis);
}

Array gradient(const Array& y, double dx, Int axis, Int edge_order) {
  const Caller caller("gradient");
  const std::int64_t count = y.shape(axis);
  const std::int64_t order = edge_order.value;
  if (order != 1 && order != 2) fail<ValueError>("gradient: edge_order is {}, not 1 or 2", order);
  if (count <= order) {
    fail<ValueError>("gradient: axis {} of shape {} has fewer than {} items", axis.value, y.shape(),
                     order + 1);
  }
  const std::size_t over = axis_of(y, axis);
  const DType dtype = inexact_dtype(y);
  const Array i = positions(y.queue(), count);
  const Array low = maximum(i - 1, 0);
  const Array high = minimum(i + 1, count - 1);
  const Array run =
      (high - low).reshape(core::joined(count, core::filled(rank_of(y) - 1 - over, 1)));
  Array slope = (as(pick(y, high, over), dtype) - as(pick(y, low, over), dtype)) /
                (as(run, DType(core::real_part(dtype.scalar_type()))) * dx);
  if (order == 1) return slope;
  // An end's slope holds half a step in, and the next a whole step in: extrapolate from those.
  return where(run == 1, 2 * slope - pick(slope, clip(i, 1, count - 2), over), slope);
}

Array convolve(const Array& a, const Array& v, Overlap mode) {
  const Caller caller("convolve");
  return a.size() < v.size() ? convolve(v, a, mode)
                             : slide(sequence(a), sequence(v).reverse(), mode);
}

Array correlate(const Array& a, const Array& v, Overlap mode) {
  const Caller caller("correlate");
  const Array other = v.dtype().kind() == Kind::Complex ? conj(sequence(v)) : sequence(v);
  if (a.size() < v.size()) return slide(other, sequence(a), mode).reverse().copy();
  return slide(sequence(a), other, mode);
}

} // namespace claret
