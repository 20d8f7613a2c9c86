// Entries are sorted by place, so that those for one item meet in their own order. That makes the
// last write win, as in NumPy, and sums repeat from run to run.

#include "algorithms/fixed.hpp"
#include "eval/tuning.hpp"
#include "eval/write.hpp"

#include <algorithm>

namespace claret::algorithms {
namespace {

/// One launch's input.
struct Entries {
  Value places;
  Value order;
  Value values;
  std::int64_t row_stride;
  std::int64_t column_stride;
};

/// Cuts the axes from `first` to `last` down to one item if the values repeat along them all.
bool drop_repeats(core::Layout& layout, std::size_t first, std::size_t last) {
  for (std::size_t axis = first; axis < last; ++axis) {
    if (layout.strides[axis] != 0 && layout.shape[axis] > 1) return false;
  }
  std::fill(layout.shape.begin() + first, layout.shape.begin() + last, 1);
  return true;
}

} // namespace

void scatter(const Site& site, graph::Storage& target, const core::Layout& region, Scatter work) {
  const Type type = work.values.type;
  const Type index = work.places.type;
  const std::int64_t width = work.columns.layout.size();
  core::Layout& layout = work.values.layout;
  const bool same_rows = drop_repeats(layout, 0, work.row_axes);
  const bool same_columns = drop_repeats(layout, work.row_axes, layout.rank());
  const bool any_order = work.distinct || (same_rows && work.combine == core::Op::second);
  const std::int64_t span = any_order ? 1 : evaluation::tuning::algorithms::scatter_span;

  // All that can fail comes before the first write.
  const Value columns = packed(site, std::move(work.columns));
  std::vector<Entries> levels{{packed(site, std::move(work.places)),
                               {},
                               packed(site, std::move(work.values)),
                               same_rows      ? 0
                               : same_columns ? 1
                                              : width,
                               same_columns ? 0 : 1}};
  std::int64_t count = levels[0].places.layout.size();
  if (!any_order && count > span) {
    Sorted sorted = sort(site, std::move(levels[0].places),
                         {.with_order = true, .bound = region.highest() + 1});
    levels[0].places = std::move(sorted.items);
    auto order = std::make_shared<graph::Node>(site.name, graph::NodeKind::Apply, index, count);
    order->add_operand(Value(sorted.order));
    levels[0].order =
        sorted.order.type == index ? sorted.order : packed(site, Value::of(std::move(order)));
  }
  while (!any_order && count > span) {
    count = core::ceil_div(count, span);
    levels.push_back({fresh(site, count, index), {}, fresh(site, {count, width}, type), width, 1});
  }
  levels.emplace_back();
  Fixed kernels(site, Fixed::File::Scatter, index, {.type = type, .op = work.combine});
  evaluation::prepare_write(site.engine, target, region, type);

  const Value items = Value::of(target.value);
  for (std::size_t level = 0; level + 1 < levels.size(); ++level) {
    const Entries& now = levels[level];
    const Entries& late = levels[level + 1];
    count = now.places.layout.size();
    kernels.run_tasks("scatter", core::ceil_div(count, span) * width, std::min(span, count),
                      {items, now.places, now.order, columns, now.values, late.places, late.values,
                       now.row_stride, now.column_stride, count, width, span});
  }
}

} // namespace claret::algorithms
