#include "transform/rules/adjoints.hpp"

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

} // namespace

Array Adjoints::find(const View& view) const {
  const auto found = view.value ? storages_.find(storage_of(view)) : storages_.end();
  return found != storages_.end() ? ops::view_into(found->second, view.layout, view.dtype) : Array();
}

bool Adjoints::is_whole(const View& view) const {
  const Extent& extent = extents_.at(storage_of(view));
  return view.layout.size() * view.dtype.itemsize() ==
             core::product(extent.shape) * extent.dtype.itemsize() &&
         view.layout.covers(view.layout.size());
}

Array Adjoints::find_or_make(const View& view, const Queue& queue) {
  const Extent& extent = extents_.at(storage_of(view));
  if (!storages_.contains(storage_of(view)))
    storages_.emplace(storage_of(view), zeros(extent.shape, extent.dtype, queue));
  return find(view);
}

void Adjoints::add(const View& view, Array cotangent) {
  if (!view.value || !is_bound(cotangent) || cotangent.size() == 0) return;
  if (view.dtype.kind() == Kind::Real) cotangent = real(cotangent);
  const core::Layout& layout = view.layout;
  if (cotangent.shape() != layout.shape || layout.distinct_size() < layout.size()) {
    const View distinct = with_layout(view, core::without_repeats(layout));
    cotangent = broadcast_to(cotangent, broadcast_shapes(cotangent.shape(), layout.shape));
    return add(distinct, summed_to(cotangent, distinct.layout.shape));
  }
  if (!layout.is_contiguous() && core::may_repeat_items(layout))
    return add_to_overlapping(view, cotangent);
  if (Array total = find(view); is_bound(total)) {
    total += std::move(cotangent);
  } else if (layout.is_contiguous() && is_whole(view)) {
    storages_.emplace(storage_of(view), cotangent.astype(view.dtype));
  } else {
    const Queue queue = cotangent.queue();
    find_or_make(view, queue).assign(std::move(cotangent));
  }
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
  find(view).assign(0);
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
