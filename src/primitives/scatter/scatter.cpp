// Unless they can meet in a table or go in turn, entries are sorted by place, so that those for one
// item meet in their own order. That makes the last write win, as in NumPy, and sums repeat from
// run to run. Only the last launch writes to the target, so a failure leaves that as it was.

#include "primitives/scatter/atomic_scatter.hpp"
#include "primitives/sort/sort.hpp"

#include <algorithm>

namespace claret::primitives {
namespace {

constexpr const char* scatter_source =
#include "scatter.cl.inc"
    ;

/// Cuts the axes from `first` to `last` down to one item if the values repeat along them all.
bool drop_repeats(core::Layout& layout, std::size_t first, std::size_t last) {
  for (std::size_t axis = first; axis < last; ++axis) {
    if (layout.strides[axis] != 0 && layout.shape[axis] > 1) return false;
  }
  std::fill(layout.shape.begin() + first, layout.shape.begin() + last, 1);
  return true;
}

class ScatterPrimitive : public plan::Primitive {
public:
  explicit ScatterPrimitive(const ScatterJob& own) : own_(own) {}

  Dims settings() const override {
    return {static_cast<int>(own_.combine), own_.any_order ? 1 : 0, own_.bound, own_.row_stride,
            own_.column_stride};
  }
  Use use_of(std::size_t operand) const override {
    return operand == 0 ? Use::Overwritten : Use::Fused;
  }

  void plan(Invocation& invocation) const override {
    const plan::Input& places = invocation.inputs[1];
    const plan::Input& columns = invocation.inputs[2];
    const plan::Input& values = invocation.inputs[3];
    const Type index = places.type;
    const std::int64_t width = columns.layout.size();
    std::int64_t count = places.layout.size();
    if (width == 1 && gains_from_doubles(values.type, count, invocation.traits))
      return add_in_turn(invocation);
    const bool in_turn = width == 1 && goes_in_turn(values.type, invocation.traits);
    const std::int64_t span = in_turn          ? count
                              : own_.any_order ? 1
                                               : tuning::primitives::scatter_span;
    const bool sorts = !own_.any_order && count > span;
    if (sorts && try_atomic_scatter(invocation, own_)) return;
    std::vector<Level> levels{
        {count, places.memory, no_buffer, values.memory, own_.row_stride, own_.column_stride}};
    if (sorts) {
      levels[0].places = scratch(invocation, count, index);
      levels[0].order = scratch(invocation, count, index);
      plan_sort(invocation, {1, count, index, false, true, own_.bound}, places,
                {levels[0].places, levels[0].order});
    }
    while (sorts && count > span) {
      count = core::ceil_div(count, span);
      levels.push_back({count, scratch(invocation, count, index), no_buffer,
                        scratch(invocation, count * width, values.type), width, 1});
    }
    levels.emplace_back();

    const HandwrittenKernels upper(
        invocation, index, {.source = scatter_source, .type = values.type, .op = own_.combine});
    HandwrittenKernels lowest = upper;
    if (!sorts) lowest.fuse("load0", places.load);
    lowest.fuse("load1", columns.load);
    lowest.fuse("load2", values.load);
    const auto launch = [&](const char* kernel, std::size_t level, std::optional<Memory> target) {
      const Level& now = levels[level];
      const Level& late = levels[level + 1];
      (level == 0 ? lowest : upper)
          .launch_tasks(kernel, core::ceil_div(now.count, span) * width, std::min(span, now.count),
                        {target, now.places, now.order, level == 0 ? columns.memory : no_buffer,
                         now.values, late.places, late.values, now.row_stride, now.column_stride,
                         now.count, width, span});
    };
    const std::size_t top = levels.size() - 2;
    for (std::size_t level = 0; level < top; ++level) launch("lift", level, no_buffer);
    for (std::size_t level = top; level > 0; --level)
      launch("scatter", level, levels[level].values);
    launch(in_turn ? "scatter_in_turn" : "scatter", 0, invocation.output);
  }

private:
  /// A CPU adds narrow floats in turn too, if a table of doubles for their sums is not too large.
  bool gains_from_doubles(Type type, std::int64_t count, const plan::Traits& traits) const {
    return !traits.gpu_schedule && traits.target.doubles && own_.combine == core::Op::add &&
           (type == Type::Float32 || type == Type::Float16) && !own_.any_order &&
           count > tuning::primitives::scatter_span &&
           own_.bound <= tuning::primitives::write_slots_per_entry * count;
  }

  void add_in_turn(Invocation& invocation) const {
    const plan::Input& places = invocation.inputs[1];
    const plan::Input& columns = invocation.inputs[2];
    const plan::Input& values = invocation.inputs[3];
    HandwrittenKernels kernels(invocation, places.type,
                               {.source = scatter_source,
                                .type = values.type,
                                .op = own_.combine,
                                .constants = {{"WIDENS", 1}}});
    kernels.fuse("load0", places.load);
    kernels.fuse("load1", columns.load);
    kernels.fuse("load2", values.load);
    const std::int64_t count = places.layout.size();
    const std::int64_t one = 1;
    kernels.launch_tasks("add_in_turn", 1, count + own_.bound,
                         {scratch(invocation, own_.bound, Type::Float64), own_.bound,
                          invocation.output, places.memory, no_buffer, columns.memory,
                          values.memory, no_buffer, no_buffer, own_.row_stride, own_.column_stride,
                          count, one, count});
  }

  /// One core of a CPU takes all the entries in turn sooner than all cores could sort them. Floats
  /// of less than double precision need the sort's tree to stay accurate.
  bool goes_in_turn(Type type, const plan::Traits& traits) const {
    const Type part = core::real_part(type);
    const bool rounds =
        core::is_inexact(part) && part != Type::Float64 && core::counts_repeats(own_.combine);
    return !traits.gpu_schedule && !rounds && !own_.any_order;
  }

  /// The entries that one launch takes.
  struct Level {
    std::int64_t count = 0;
    std::optional<Memory> places{};
    std::optional<Memory> order{};
    std::optional<Memory> values{};
    std::int64_t row_stride = 0;
    std::int64_t column_stride = 0;
  };

  ScatterJob own_;
};

} // namespace

void scatter(const Site& site, graph::Storage& target, const core::Layout& region, Scatter work,
             execute::Urgency urgency) {
  const Type type = work.values.type;
  const std::int64_t items = work.values.layout.size();
  core::Layout& layout = work.values.layout;
  const bool same_rows = drop_repeats(layout, 0, work.row_axes);
  const bool same_columns = drop_repeats(layout, work.row_axes, layout.rank());
  const std::int64_t row_length = same_columns ? 1 : work.columns.layout.size();
  const ScatterJob settings{.combine = work.combine,
                            .any_order =
                                work.distinct || (same_rows && work.combine == core::Op::second),
                            .bound = region.highest() + 1,
                            .row_stride = same_rows ? 0 : row_length,
                            .column_stride = same_columns ? 0 : 1};

  // These are copies even of stored values, which may be in the very buffer that is written.
  std::array operands{Value(), private_copy(site, std::move(work.places)),
                      private_copy(site, std::move(work.columns)),
                      private_copy(site, std::move(work.values))};
  const auto make_node = [&](graph::NodePtr old) {
    const Type old_type = old->type;
    const Shape shape = old->shape;
    operands[0] = Value::of(std::move(old));
    return graph::make_primitive(site.name, std::make_shared<ScatterPrimitive>(settings), old_type,
                                 shape, operands);
  };
  execute::overwrite(site.engine, target, {region, type, items, make_node}, urgency);
}

} // namespace claret::primitives
