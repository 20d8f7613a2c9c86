// Functions of sampled curves: interpolation, calculus and convolution.

#include "ops/entries.hpp"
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

/// Slides `v` along `a`, which is at least as long.
Array overlapped(const Array& a, const Array& v, Overlap mode) {
  const std::int64_t spare = v.size() - 1;
  if (mode == Overlap::Valid) return slide(a, v, 0, a.size() - spare);
  return mode == Overlap::Same ? slide(a, v, v.size() / 2, a.size())
                               : slide(a, v, spare, a.size() + spare);
}

void check_edge_order(const Array& y, Int axis, std::int64_t order) {
  if (order != 1 && order != 2) fail<ValueError>("gradient: edge_order is {}, not 1 or 2", order);
  if (y.shape(axis) <= order) {
    fail<ValueError>("gradient: axis {} of shape {} has fewer than {} items", axis.value, y.shape(),
                     order + 1);
  }
}

Array sequence(const Array& a) {
  Array items = atleast_nd(a, 1);
  require_rank(items, 1);
  if (a.size() == 0) fail<ValueError>("sequence: an array is empty");
  return items;
}

} // namespace

Array ops::slide(const Array& longer, const Array& shorter, std::int64_t lead, std::int64_t count) {
  if (is_logging()) return logged("correlate", slide, longer, shorter, lead, count);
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
  if (options.period) {
    const double period = std::abs(*options.period);
    if (period == 0) fail<ValueError>("interp: the period is zero");
    // The points are put in order, with one from each of the neighbouring periods.
    const Array angles = as(xp, wide) % period;
    const Array order = pad(argsort(angles), 1, 1, {PadMode::Wrap});
    const Array turns = pad(zeros_like(angles), 1, 1, {.values = {{-period, period}}});
    return interp(as(x, wide) % period, pick(angles, order) + turns, pick(fp, order));
  }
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
  check_edge_order(y, axis, order);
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

Array gradient(const Array& y, const Array& x, Int axis, Int edge_order) {
  const Caller caller("gradient");
  const std::int64_t count = y.shape(axis);
  check_edge_order(y, axis, edge_order.value);
  if (x.shape() != Shape{count})
    fail<ValueError>("gradient: places of shape {} do not match axis {} of shape {}", x.shape(),
                     axis.value, y.shape());
  const Array rows = moveaxis(as(y, inexact_dtype(y)), axis.value, -1);
  const Array steps = diff(as(x, inexact_dtype(x)));
  const Array slopes = diff(rows) / steps;
  const Array is_even = all(steps == steps(0));
  // A parabola through three neighbours has this slope at `offset` from the middle one.
  const auto between = [&](const Slice& first, const Slice& second, const Array& offset) {
    const Array before = steps(first);
    const Array after = steps(second);
    const Array left = slopes(ellipsis, first);
    const Array bend = (slopes(ellipsis, second) - left) / (before + after);
    const Array slope = left + bend * (before + 2 * offset);
    // Differences are the more accurate form, but subtract an infinity from itself, and read the
    // middle item even where it has no weight. A weighted sum takes over there.
    const Array starts = rows(ellipsis, slice(-1));
    const Array ends = rows(ellipsis, slice(1, {}));
    const Array middle =
        starts(ellipsis, second) * ((after - before - 2 * offset) / (before * after));
    const Array outer = starts(ellipsis, first) * ((2 * offset - after) / before) +
                        ends(ellipsis, second) * ((2 * offset + before) / after);
    return where(isnan(slope), outer / (before + after) + where(is_even && offset == 0, 0, middle),
                 slope);
  };
  const bool is_curved = edge_order.value == 2;
  const Array start =
      is_curved ? between(slice(1), slice(1, 2), -steps(0)) : slopes(ellipsis, slice(1));
  const Array end = is_curved ? between(slice(-2, -1), slice(-1, {}), steps(-1))
                              : slopes(ellipsis, slice(-1, {}));
  const Array all_slopes = concatenate(
      {start, between(slice(-1), slice(1, {}), zeros({}, steps.dtype(), y.queue())), end}, -1);
  return moveaxis(all_slopes, -1, axis.value).astype(rows.dtype());
}

Array unwrap(const Array& phases, const UnwrapOptions& options) {
  const Caller caller("unwrap");
  require_real(phases);
  const std::size_t axis = axis_of(phases, options.axis);
  const Array items = promoted(phases, options.period).first;
  const Array jumps = diff(items, 1, axis);
  const double period = options.period.real();
  const Scalar half = items.dtype().kind() < Kind::Real
                          ? Scalar(static_cast<std::int64_t>(period / 2))
                          : period / 2;
  Array wrapped = (jumps + half) % options.period - half;
  // A jump of exactly half the period keeps its direction.
  if (2 * half.real() == period) wrapped = where(-wrapped == half && jumps > 0, half, wrapped);
  const Array corrections =
      where(abs(jumps) < options.discontinuity.value_or(period / 2), 0, wrapped - jumps);
  const Array total =
      cumulative_sum(corrections, axis, {.dtype = items.dtype(), .include_initial = true});
  return items + along(total, axis, slice(items.shape(axis)));
}

Array convolve(const Array& a, const Array& v, Overlap mode) {
  const Caller caller("convolve");
  return a.size() < v.size() ? convolve(v, a, mode)
                             : overlapped(sequence(a), sequence(v).reverse(), mode);
}

Array correlate(const Array& a, const Array& v, Overlap mode) {
  const Caller caller("correlate");
  const Array other = v.dtype().kind() == Kind::Complex ? conj(sequence(v)) : sequence(v);
  if (a.size() < v.size()) return overlapped(other, sequence(a), mode).reverse().copy();
  return overlapped(sequence(a), other, mode);
}

} // namespace claret
