#include "transform/rules/adjoints.hpp"

#include "core/assert.hpp"
#include "core/overlap.hpp"
#include "ops/indexing/gather_scatter.hpp"
#include "plan/tuning.hpp"

namespace claret::transform {
namespace {

/// The sums over the axes along which `shape` was broadcast.
Array summed_to(const Array& a, const Shape& shape) {
  const std::size_t extra = ops::rank_of(a) - shape.size();
  Dims axes;
  for (std::size_t axis = 0; axis < ops::rank_of(a); ++axis) {
    if (a.shape(axis) != 1 && (axis < extra || shape[axis - extra] == 1))
      axes.push_back(Int(axis).value);
  }
  return (axes.empty() ? a : sum(a, axes)).reshape(shape);
}

View with_layout(View view, core::Layout layout) {
  view.layout = std::move(layout);
  return view;
}

/// Replaces the items of a view. An assignment to a moderate part of an array would run at once if
/// the old items were still needed, as they always are here, so such a part is laid over them.
void write(Array& whole, const View& view, Array items) {
  if (view.dtype == whole.dtype() &&
      items.size() >= whole.size() / plan::tuning::small_write_share) {
    whole = ops::framed(whole, view.layout, items);
  } else {
    ops::view_into(whole, view.layout, view.dtype).assign(std::move(items));
  }
}

bool is_same_place(const View& a, const View& b) {
  return a.dtype == b.dtype && a.layout == b.layout;
}

} // namespace

bool Adjoints::Total::has_hole_in(const View& view) const {
  return std::ranges::any_of(holes, [&](const View& hole) {
    return core::may_overlap(hole.layout, hole.dtype.itemsize(), view.layout,
                             view.dtype.itemsize());
  });
}

Array Adjoints::find(const View& view) {
  if (!view.value || !totals_.contains(storage_of(view))) return {};
  const Total& total = totals_.at(storage_of(view));
  if (!total.parts.empty() || total.has_hole_in(view)) summed(storage_of(view));
  return ops::view_into(total.whole, view.layout, view.dtype);
}

bool Adjoints::is_whole(const View& view) const {
  const Extent& extent = extents_[storage_of(view)].value();
  return view.layout.size() * view.dtype.itemsize() ==
             core::product(extent.shape) * extent.dtype.itemsize() &&
         view.layout.covers(view.layout.size());
}

Adjoints::Total& Adjoints::change(const View& view) {
  changed_.insert(storage_of(view));
  return totals_[storage_of(view)];
}

const Array& Adjoints::summed(ValueId storage) {
  Total& total = totals_.at(storage);
  for (const View& hole : std::exchange(total.holes, {})) {
    const auto filling = std::ranges::find_if(
        total.parts, [&](const auto& part) { return is_same_place(part.first, hole); });
    if (filling == total.parts.end()) {
      write(total.whole, hole, zeros(hole.layout.shape, hole.dtype, total.whole.queue()));
    } else {
      write(total.whole, hole, std::move(filling->second));
      total.parts.erase(filling);
    }
  }
  for (auto& [view, part] : std::exchange(total.parts, {})) {
    const bool is_first = !is_bound(total.whole);
    const Extent& extent = extents_[storage].value();
    if (is_first) total.whole = zeros(extent.shape, extent.dtype, part.queue());
    write(total.whole, view,
          is_first ? std::move(part) : ops::view_into(total.whole, view.layout, view.dtype) + part);
  }
  return total.whole;
}

Array Adjoints::find_or_make(const View& view, const Queue& queue) {
  const Extent& extent = extents_[storage_of(view)].value();
  Total& total = change(view);
  if (!is_bound(total.whole)) total.whole = zeros(extent.shape, extent.dtype, queue);
  return find(view);
}

void Adjoints::add(const View& view, Array cotangent) {
  if (!view.value || !is_bound(cotangent) || cotangent.size() == 0) return;
  if (view.dtype.kind() == Kind::Real && cotangent.dtype().kind() == Kind::Complex)
    cotangent = real(cotangent);
  const core::Layout& layout = view.layout;
  if (cotangent.shape() != layout.shape || layout.distinct_size() < layout.size()) {
    const View distinct = with_layout(view, core::without_repeats(layout));
    cotangent = broadcast_to(cotangent, broadcast_shapes(cotangent.shape(), layout.shape));
    return add(distinct, summed_to(cotangent, distinct.layout.shape));
  }
  if (!layout.is_contiguous() && core::may_repeat_items(layout))
    return add_to_overlapping(view, cotangent);

  Total& total = change(view);
  if (layout.is_contiguous() && is_whole(view)) {
    if (!total.holes.empty()) summed(storage_of(view));
    if (is_bound(total.whole)) {
      ops::view_into(total.whole, layout, view.dtype) += std::move(cotangent);
    } else {
      total.whole = cotangent.astype(view.dtype);
    }
    return;
  }
  for (auto& [own, part] : total.parts) {
    if (is_same_place(own, view)) return void(part += std::move(cotangent));
  }
  total.parts.emplace_back(view, cotangent.astype(view.dtype));
  if (std::cmp_equal(total.parts.size(), plan::tuning::max_pending_writes))
    summed(storage_of(view));
}

/// The places of a short window are added one by one, which makes a stencil.
void Adjoints::add_to_overlapping(const View& view, const Array& cotangent) {
  const core::Layout& layout = view.layout;
  std::optional<std::size_t> shortest;
  for (std::size_t axis = 0; axis < layout.rank(); ++axis) {
    if (layout.shape[axis] > 1 && (!shortest || layout.shape[axis] < layout.shape[*shortest]))
      shortest = axis;
  }
  const std::size_t axis = shortest.value();
  if (layout.shape[axis] <= plan::tuning::derivatives::most_written_places) {
    for (std::int64_t k = 0; k < layout.shape[axis]; ++k) {
      add(with_layout(view, core::narrowed(layout, axis, k, 1)),
          ops::along(cotangent, axis, slice(k, k + 1)));
    }
    return;
  }
  const core::Layout span = core::Layout::dense(layout.highest() + 1);
  const Array places = ops::view_into(arange(span.size(), int64, cotangent.queue()), layout, int64);
  ops::scatter({find_or_make(with_layout(view, span), cotangent.queue()), {{0, places, true}}, 0},
               cotangent, ops::Op::add);
}

void Adjoints::add_by(const View& view, const Queue& queue,
                      const std::function<void(const Array&)>& add_to) {
  if (!view.value) return;
  if (!core::may_repeat_items(view.layout)) return add_to(find_or_make(view, queue));
  const Array apart = zeros(view.layout.shape, view.dtype, queue);
  add_to(apart);
  add(view, apart);
}

void Adjoints::clear(const View& view) {
  if (is_whole(view)) return drop(view.value.value());
  Total& total = change(view);
  if (!total.parts.empty() || total.has_hole_in(view) ||
      std::cmp_equal(total.holes.size(), plan::tuning::max_pending_writes))
    summed(storage_of(view));
  CLARET_ASSERT(is_bound(total.whole)); // a write is pulled only if its target has a cotangent
  total.holes.push_back(view);
}

void Adjoints::drop(ValueId value) {
  totals_.erase(program_.first_values[value]);
  changed_.erase(program_.first_values[value]);
}

void Adjoints::end_step() {
  Arrays state;
  for (const ValueId storage : std::exchange(changed_, {})) {
    // A hole keeps no graph alive, and nothing may ever read it.
    const Total& total = totals_.at(storage);
    state.push_back(total.parts.empty() ? total.whole : summed(storage));
  }
  ops::end_step(state);
}

void Pull::add(std::size_t operand, const Array& cotangent) const {
  if (wants(operand)) adjoints.add(entry.operands[operand], cotangent);
}

void Pull::add_by(std::size_t operand, const std::function<void(const Array&)>& add_to) const {
  if (wants(operand)) adjoints.add_by(entry.operands[operand], cotangents[0].queue(), add_to);
}

void Pull::clear_target() const {
  adjoints.clear(entry.operands[0]);
}

} // namespace claret::transform
