#include "ops/indexing/gather_scatter.hpp"

#include "graph/range.hpp"
#include "ops/array/assignment.hpp"

#include <algorithm>

namespace claret::ops {
namespace {

using core::Layout;

/// The shape that the indices broadcast to.
Shape shape_of(const AdvancedIndex& picks) {
  Shape shape;
  for (const AxisIndices& pick : picks.list) {
    require_integers(pick.indices, "indices");
    try {
      shape = core::broadcast_shapes("index", shape, pick.indices.shape());
    } catch (const ValueError&) {
      fail<IndexError>("index: indices of shapes {} and {} do not broadcast", shape,
                       pick.indices.shape());
    }
  }
  for (const AxisIndices& pick : picks.list) {
    if (picks.view.shape(pick.axis) > 0 || core::product(shape) == 0) continue;
    fail<IndexError>("index: axis {} of shape {} has no items to pick", pick.axis,
                     picks.view.shape());
  }
  return shape;
}

/// How far each picked item lies from the one at index 0, in a layout of a node of `bytes`.
Value offsets_of(Call& call, std::vector<AxisIndices> list, const Layout& layout,
                 std::int64_t bytes) {
  const bool narrow = bytes <= INT32_MAX && std::ranges::all_of(list, [&](const AxisIndices& pick) {
                        const Type own = pick.indices.dtype().scalar_type();
                        return layout.shape[pick.axis] <= INT32_MAX &&
                               (pick.trusted || core::promote(own, Type::Int32) == Type::Int32);
                      });
  const Type type = narrow ? Type::Int32 : Type::Int64;
  std::optional<Value> sum;
  for (AxisIndices& pick : list) {
    Value term = call.capture(std::move(pick.indices));
    term = pick.trusted ? call.cast(std::move(term), type)
                        : normalized_index(call, std::move(term), layout.shape[pick.axis], type);
    if (layout.strides[pick.axis] != 1 && layout.size() > 0)
      term = call.apply_with(Op::multiply, layout.strides[pick.axis], 1, std::move(term));
    sum = sum ? call.apply(Op::add, std::move(*sum), std::move(term)) : std::move(term);
  }
  return sum ? std::move(*sum) : call.constant(0, type);
}

/// The layout without the picked axes.
Layout unpicked(const AdvancedIndex& picks, const Layout& layout) {
  Dims axes;
  for (std::size_t axis = 0; axis < layout.rank(); ++axis) {
    if (std::ranges::count(picks.list, axis, &AxisIndices::axis) == 0)
      axes.push_back(static_cast<std::int64_t>(axis));
  }
  return core::permuted(layout, axes);
}

Dims inserted(const Dims& dims, std::size_t position, const Dims& middle) {
  return core::joined(core::joined(core::part(dims, 0, position), middle),
                      core::part(dims, position, dims.size()));
}

} // namespace

Value normalized_index(const Call& call, Value index, std::int64_t extent, Type type) {
  const graph::Range range = graph::range_of(index);
  if (index.type == Type::UInt64 && range.low < 0) { // a huge index must not count from the end
    index = call.apply(Op::minimum, std::move(index), call.constant(INT64_MAX, Type::UInt64));
  }
  index = call.cast(std::move(index), type);
  if (range.lies_within(0, extent)) return index;
  if (!range.lies_within(-extent, extent))
    return call.apply(Op::check_index, std::move(index), call.constant(extent, type));
  return call.apply(Op::where, call.apply_with(Op::less, 0, 1, Value(index)),
                    call.apply_with(Op::add, extent, 1, Value(index)), index);
}

Array gather(AdvancedIndex picks) {
  const Caller caller("index");
  if (is_logging()) return logged("index", gather, std::move(picks));
  const Shape picked = shape_of(picks);
  Call call("index", picks.view);
  const int lanes = picks.view.dtype().lanes();
  Value source = call.capture(std::move(picks.view));
  const Layout rest = unpicked(picks, source.layout);
  Value offsets = offsets_of(call, std::move(picks.list), source.layout, source.node->bytes());

  const Shape shape = inserted(rest.shape, picks.position, picked);
  core::check_shape("index", shape, max_rank + 1);
  source.layout = {shape, inserted(rest.strides, picks.position, core::filled(picked.size(), 0)),
                   rest.offset};
  offsets.layout = {shape,
                    inserted(core::filled(rest.rank(), 0), picks.position, offsets.layout.strides),
                    offsets.layout.offset};
  return call.result(call.gather(std::move(source), std::move(offsets)), lanes);
}

void scatter(const AdvancedIndex& picks, Operand values, Op combine) {
  const Caller caller("assign");
  if (is_logging()) return logged_write("assign", scatter, picks, std::move(values), combine);
  const Shape picked = shape_of(picks);
  const ArrayState& view = state(picks.view);
  check_writable("assign", picks.view);
  Call call("assign", picks.view);
  const Shape shape = inserted(unpicked(picks, view.layout).shape, picks.position, picked);
  core::check_shape("assign", shape);
  Value source = conform(call, std::move(values), shape, view.dtype);
  if (source.layout.size() == 0) return;

  Dims order; // the axes of the indices first
  for (std::size_t k = 0; k < source.layout.rank(); ++k) {
    const std::size_t front = picked.size();
    order.push_back(static_cast<std::int64_t>(k < front                    ? picks.position + k
                                              : k < front + picks.position ? k - front
                                                                           : k));
  }
  source.layout = core::permuted(source.layout, order);

  // Places count from the lowest one that could be picked, so that none is negative.
  const Layout region = view.scalar_layout();
  const std::int64_t bytes = view.storage->value->bytes();
  Layout rest = unpicked(picks, region);
  const std::int64_t lowest = region.lowest() - rest.lowest();
  rest.offset += lowest;
  Value offsets = offsets_of(call, picks.list, region, bytes);
  const Type signed_type = offsets.type;
  offsets = call.apply(Op::subtract, std::move(offsets), call.constant(lowest, signed_type));
  Value columns = call.iota(region.highest() + 1);
  columns.layout = std::move(rest);

  const primitives::Site site = site_of(call);
  const Type index = primitives::index_type(call.engine().traits(),
                                            std::max(region.highest() + 1, source.layout.size()));
  primitives::scatter(site, *view.storage, region,
                      {call.cast(std::move(offsets), index), call.cast(std::move(columns), index),
                       std::move(source), picked.size(), combine,
                       picks.distinct || core::product(picked) == 1},
                      call.urgency());
}

AdvancedIndex index_along(const Array& a, const Array& indices, std::size_t axis, bool trusted) {
  require_rank(indices, rank_of(a), "indices");
  AdvancedIndex picks{a, {}, 0};
  for (std::size_t k = 0; k < rank_of(a); ++k) {
    picks.list.push_back(
        k == axis ? AxisIndices{k, indices, trusted}
                  : AxisIndices{k, positions(a.queue(), a.shape(k), rank_of(a) - k), true});
  }
  return picks;
}

Array true_positions(const Array& a) {
  require_scalars(a);
  if (is_logging()) return logged("nonzero", true_positions, a);
  if (a.size() > 0) {
    cannot_replay("nonzero", "cannot make an array whose shape depends on the items of another, as "
                             "a[mask] does; use where(), or assign through the mask");
  }
  Call call("nonzero", a);
  const auto found = a.size() > 0
                         ? primitives::compact(site_of(call), call.capture(a, Type::Bool, 1))
                         : std::nullopt;
  return call.result(found ? *found : call.unset(0, Type::UInt32));
}

std::vector<Array> coordinates(Array positions, const Shape& shape) {
  std::vector<Array> result(shape.size());
  for (std::size_t axis = shape.size(); axis-- > 1;) {
    Array before = floor_divide(positions, shape[axis]);
    result[axis] = std::move(positions) - before * shape[axis];
    positions = std::move(before);
  }
  if (!shape.empty()) result[0] = std::move(positions);
  return result;
}

} // namespace claret::ops
