// Adding items around the edges of an array.

#include "ops/manipulation/padding.hpp"
#include "ops/entries.hpp"

#include "ops/indexing/gather_scatter.hpp"

namespace claret {

using namespace ops;

namespace {

/// Reads each axis through the indices that source(axis, i) gives for the result's positions i.
template <class Source>
Array remapped(const Array& a, const Shape& shape, const Source& source) {
  AdvancedIndex picks{a, {}, 0};
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    picks.list.push_back(
        {axis, source(axis, positions(a.queue(), shape[axis], shape.size() - axis)), true});
  }
  return gather(std::move(picks));
}

/// What is added on one side of one axis.
struct Border {
  std::int64_t width;
  Scalar value;
  std::int64_t stat_length;
};

/// Each turn about the first item and then about the last moves the values by twice their
/// difference.
Array odd_reflection(const Array& rows, std::int64_t width, PadMode mode) {
  const std::int64_t extent = rows.shape(0);
  const std::int64_t half = std::max<std::int64_t>(extent - (mode == PadMode::Reflect ? 1 : 0), 1);
  const Array i = positions(rows.queue(), width) - width;
  const Array folds =
      floor_divide(-1 - i, half).reshape(core::joined(width, core::filled(rank_of(rows) - 1, 1)));
  const Array items = pick(rows, continued(i, extent, mode));
  const Array near = where(folds % 2 == 0, 2 * rows(0) - items, items);
  const Array turns = as(floor_divide(folds + 1, 2), rows.dtype());
  return where(folds == 0, near, near - turns * 2 * (rows(-1) - rows(0)));
}

/// The items that go before the first axis, in the modes that do more than repeat items.
Array border_before(const Array& rows, const Border& border, const PadOptions& options) {
  Shape shape = rows.shape();
  shape[0] = border.width;
  if (options.mode == PadMode::Constant || border.width == 0)
    return full(shape, border.value, rows.dtype(), rows.queue());
  if (rows.shape(0) == 0) fail<ValueError>("pad: an empty axis can only be padded with a constant");
  const Array covered = rows(slice(border.stat_length));
  const auto spread = [&](const Array& value) {
    const bool rounds = rows.dtype().kind() < Kind::Real && value.dtype() != rows.dtype();
    return broadcast_to(as(rounds ? rint(value) : value, rows.dtype()), shape);
  };
  switch (options.mode) {
    case PadMode::Maximum: return spread(max(covered, 0));
    case PadMode::Minimum: return spread(min(covered, 0));
    case PadMode::Mean: return spread(mean(covered, 0));
    case PadMode::Median: return spread(median(covered, 0));
    case PadMode::LinearRamp: {
      const Array edge = as(rows(0), inexact_dtype(rows));
      return linspace(full_like(edge, border.value), edge, border.width,
                      {.endpoint = false, .dtype = rows.dtype()});
    }
    case PadMode::Reflect:
    case PadMode::Symmetric:
      if (options.odd) return odd_reflection(rows, border.width, options.mode);
      [[fallthrough]];
    default: fail<ValueError>("pad: this mode takes no values");
  }
}

} // namespace

Array ops::framed(const Array& border, const core::Layout& region, const Array& a) {
  if (is_logging()) return logged("pad", framed, border, region, a);
  Call call("pad", a);
  return call.result(call.overlay(call.capture(border), region, call.capture(a)),
                     a.dtype().lanes());
}

Array ops::continued(const Array& i, std::int64_t extent, PadMode mode) {
  if (mode == PadMode::Edge || extent == 1) return clip(i, 0, extent - 1);
  if (mode == PadMode::Wrap) return i % extent;
  const bool doubles_ends = mode == PadMode::Symmetric;
  const std::int64_t period = doubles_ends ? 2 * extent : 2 * extent - 2;
  const Array phase = i % period;
  return minimum(phase, period - (doubles_ends ? 1 : 0) - phase);
}

Array pad(const Array& a, const Dims& before, const Dims& after, const PadOptions& options) {
  const Caller caller("pad");
  const auto for_each_axis = [&](const Dims& widths) {
    core::check_shape("pad", widths);
    if (widths.size() != 1 && widths.size() != rank_of(a)) {
      fail<ValueError>("pad: widths {} do not match shape {}", widths, a.shape());
    }
    return widths.size() == 1 ? core::filled(rank_of(a), widths[0]) : widths;
  };
  if (!options.values.empty() && options.values.size() != rank_of(a))
    fail<ValueError>("pad: {} pairs of values do not match shape {}", options.values.size(),
                     a.shape());
  if (options.odd && options.mode != PadMode::Reflect && options.mode != PadMode::Symmetric)
    fail<ValueError>("pad: only a reflection can be odd");
  const Dims low = for_each_axis(before);
  Shape shape = for_each_axis(after);
  std::vector<Index> inside;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    inside.emplace_back(slice(low[axis], low[axis] + a.shape(axis)));
    shape[axis] += low[axis] + a.shape(axis);
  }
  if (options.mode > PadMode::Wrap || options.odd || !options.values.empty()) {
    const auto [first_lengths, last_lengths] =
        options.stat_lengths.value_or(std::pair(a.shape(), a.shape()));
    Array result = a.copy();
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
      const auto [first, last] = options.values.empty() ? std::pair(options.value, options.value)
                                                        : options.values.at(axis);
      const Array rows = moveaxis(result, axis, 0);
      const Array start =
          border_before(rows, {low[axis], first, for_each_axis(first_lengths)[axis]}, options);
      const Array end = border_before(
          flip(rows, 0), {for_each_axis(after)[axis], last, for_each_axis(last_lengths)[axis]},
          options);
      result =
          concatenate({moveaxis(start, 0, axis), result, moveaxis(flip(end, 0), 0, axis)}, axis);
    }
    return result;
  }
  if (options.mode != PadMode::Constant) {
    return remapped(a, shape, [&](std::size_t axis, const Array& i) {
      return shape[axis] == a.shape(axis) ? i
                                          : continued(i - low[axis], a.shape(axis), options.mode);
    });
  }
  const Array border = full(shape, options.value, a.dtype(), a.queue());
  const core::Layout region = state(border.index(inside)).scalar_layout();
  return framed(border, region, a);
}

} // namespace claret
