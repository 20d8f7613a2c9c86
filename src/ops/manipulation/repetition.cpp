// Arrays that hold another's items again, repeated or shifted.

#include "ops/entries.hpp"
#include "ops/indexing/gather_scatter.hpp"

#include <algorithm>

namespace claret {

using namespace ops;

namespace {

/// A copy in which each axis is `counts` times as long: item by item, or else as a whole.
Array repeated(const Array& a, const Dims& counts, bool each_item) {
  const core::Layout& from = state(a).layout;
  core::Layout layout{.shape = {}, .strides = {}, .offset = from.offset};
  Shape shape;
  for (std::size_t axis = 0; axis < from.rank(); ++axis) {
    if (counts[axis] < 0) fail<ValueError>("repeat: cannot repeat {} times", counts[axis]);
    if (counts[axis] != 1 && !each_item) layout.push_axis(counts[axis], 0);
    if (from.shape[axis] != 1) layout.push_axis(from.shape[axis], from.strides[axis]);
    if (counts[axis] != 1 && each_item) layout.push_axis(counts[axis], 0);
    core::check_shape("repeat", layout.shape);
    shape.push_back(from.shape[axis] * counts[axis]);
  }
  return view_of(a, std::move(layout)).copy().reshape(shape);
}

} // namespace

Array ops::rolled(const Array& a, const Dims& shifts) {
  if (is_logging()) return logged("roll", rolled, a, shifts);
  Call call("roll", a);
  const Value source = call.capture(a);
  Value result = call.unset(source.shape(), source.type);
  std::vector<std::pair<core::Layout, core::Layout>> blocks{{source.layout, result.layout}};
  for (std::size_t axis = 0; axis < shifts.size(); ++axis) {
    const std::int64_t shift = shifts[axis];
    const std::int64_t rest = a.shape()[axis] - shift;
    for (std::size_t k = 0, count = shift == 0 ? 0 : blocks.size(); k < count; ++k) {
      const auto [from, to] = blocks[k];
      blocks[k] = {core::narrowed(from, axis, 0, rest), core::narrowed(to, axis, shift, rest)};
      blocks.emplace_back(core::narrowed(from, axis, rest, shift),
                          core::narrowed(to, axis, 0, shift));
    }
  }
  if (blocks.size() == 1) return a.copy();
  for (const auto& [from, to] : blocks)
    result = call.overlay(std::move(result), to, {source.node, from, source.type});
  return call.result(std::move(result), a.dtype().lanes());
}

Array tile(const Array& a, const Dims& repetitions) {
  const Caller caller("tile");
  const Array whole = atleast_nd(a, repetitions.size());
  return repeated(whole,
                  core::joined(core::filled(rank_of(whole) - repetitions.size(), 1), repetitions),
                  false);
}

Array repeat(const Array& a, Int repeats, OptionalInt axis) {
  const Caller caller("repeat");
  const Array items = axis ? a : a.reshape(a.size());
  Dims counts = core::filled(rank_of(items), 1);
  counts[axis_of(items, axis.value_or(0))] = repeats.value;
  return repeated(items, counts, true);
}

Array repeat(const Array& a, const Array& repeats, OptionalInt axis) {
  const Caller caller("repeat");
  require_integers(repeats, "counts");
  const Array items = axis ? a : a.reshape(a.size());
  const std::size_t along = axis_of(items, axis.value_or(0));
  const Array given = repeats.dtype() == uint64 ? minimum(repeats, INT64_MAX) : repeats;
  const Array counts = broadcast_to(given, items.shape(along)).astype(int64);
  if (counts.size() == 0) return items.copy();
  const Array ends = cumsum(counts);
  const auto facts = stack({min(counts), ends(-1), min(ends)}).get<std::int64_t>();
  if (facts[0] < 0) fail<ValueError>("repeat: cannot repeat {} times", facts[0]);
  // The first running sum that overflows wraps to a negative number.
  if (facts[2] < 0) fail<ValueError>("repeat: the counts add up to more than an array can hold");
  return pick(items, searchsorted(ends, arange(facts[1], a.queue()), {.side = Side::Right}), along);
}

Array roll(const Array& a, const Dims& shifts, const Axes& axes) {
  const Caller caller("roll");
  if (axes.is_all()) return roll(a.reshape(a.size()), shifts, 0).reshape(a.shape());
  const Dims& list = axes.list();
  const std::size_t count = list.size() == 1 ? shifts.size() : list.size();
  if (shifts.size() != count && shifts.size() != 1) {
    fail<ValueError>("roll: shifts {} do not match axes {}", shifts, list);
  }
  Dims total = core::filled(rank_of(a), 0);
  for (std::size_t k = 0; k < count; ++k) {
    const std::size_t axis = axis_of(a, list[k % list.size()]);
    const std::int64_t extent = std::max<std::int64_t>(a.shape(axis), 1);
    total[axis] = (total[axis] + shifts[k % shifts.size()] % extent + extent) % extent;
  }
  // The number of blocks doubles with each shifted axis, so only a few axes go at a time.
  constexpr int axes_at_once = 3;
  Array result = a;
  Dims some = core::filled(total.size(), 0);
  for (std::size_t axis = 0; axis < total.size(); ++axis) {
    if (total[axis] == 0) continue;
    if (std::ssize(some) - std::ranges::count(some, 0) == axes_at_once)
      result = rolled(result, std::exchange(some, core::filled(total.size(), 0)));
    some[axis] = total[axis];
  }
  return rolled(result, some);
}

Array resize(const Array& a, const Shape& shape) {
  const Caller caller("resize");
  core::check_shape("resize", shape);
  if (a.size() == 0) return zeros(shape, a.dtype(), a.queue());
  const std::int64_t count = core::product(shape);
  const Array items = a.reshape(a.size());
  if (count <= a.size()) return items(slice(count)).copy().reshape(shape);
  return pick(items, positions(a.queue(), count) % a.size()).reshape(shape);
}

} // namespace claret
