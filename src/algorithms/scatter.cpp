// Entries are sorted by place, so that those for one item meet in their own order. That makes the
// last write win, as in NumPy, and sums repeat from run to run. Only the last launch writes to
// the target, so a failure leaves that as it was.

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
  const auto run = [&](const char* kernel, std::size_t level, const Value& items,
                       const Value& offsets) {
    const Entries& now = levels[level];
    const Entries& late = levels[level + 1];
    const std::int64_t entries = now.places.layout.size();
    kernels.run_tasks(kernel, core::ceil_div(entries, span) * width, std::min(span, entries),
                      {items, now.places, now.order, offsets, now.values, late.places, late.values,
                       now.row_stride, now.column_stride, entries, width, span});
  };
  const std::size_t top = levels.size() - 2;
  for (std::size_t level = 0; level < top; ++level) run("lift", level, {}, {});
  for (std::size_t level = top; level > 0; --level) run("scatter", level, levels[level].values, {});
  evaluation::prepare_write(site.engine, target, region, type);
  run("scatter", 0, Value::of(target.value), columns);
}

} // namespace claret::algorithms
