#include "primitives/scatter/atomic_scatter.hpp"

#include <bit>

namespace claret::primitives {
namespace {

constexpr const char* atomic_scatter_source =
#include "atomic_scatter.cl.inc"
    ;

/// How a sum of `count` terms is kept. A write has no limbs.
struct FixedPoint {
  FixedPoint(core::Op combine, Type type, std::int64_t count) {
    const std::int64_t headroom = Int(std::bit_width(static_cast<std::uint64_t>(count))).value;
    // What all the terms together lose below the last limb is less than the largest one's last bit.
    const std::int64_t precision = headroom + (type == Type::Float64 ? 53 : 24);
    limb_bits = 62 - headroom;
    if (combine == core::Op::add)
      limbs = core::is_inexact(type)
                  ? std::max<std::int64_t>(core::ceil_div(precision, limb_bits), 2)
                  : 1;
  }

  std::int64_t limbs = 0;
  std::int64_t limb_bits;
};

} // namespace

bool try_atomic_scatter(Invocation& invocation, const ScatterJob& job) {
  namespace limits = tuning::primitives;
  const plan::Input& places = invocation.inputs[1];
  const plan::Input& columns = invocation.inputs[2];
  const plan::Input& values = invocation.inputs[3];
  const std::int64_t count = places.layout.size();
  const std::int64_t width = columns.layout.size();
  const Kind kind = core::kind_of(values.type);
  const bool adds = job.combine == core::Op::add && (core::is_integer(kind) || kind == Kind::Real);
  const bool fits =
      adds ? job.bound <= limits::sum_slots_per_entry * count * width
           : job.combine == core::Op::second && job.bound <= limits::write_slots_per_entry * count;
  const std::int64_t tasks = adds ? job.bound : job.bound * width;
  if (!invocation.traits.gpu_schedule || !fits || count > INT32_MAX || tasks > INT32_MAX)
    return false;

  const FixedPoint sums(job.combine, values.type, count);
  const std::int64_t copies =
      adds && job.bound * limits::sum_copies <= std::min(limits::most_copied_slots, count)
          ? limits::sum_copies
          : 1;
  HandwrittenKernels kernels(invocation, places.type,
                             {.source = atomic_scatter_source,
                              .type = values.type,
                              .op = job.combine,
                              .constants = {{"COPIES", copies},
                                            {"ITEMS", limits::surveyed_items},
                                            {"LIMBS", sums.limbs},
                                            {"LONG_ATOMICS", !invocation.traits.target.cpu}}});
  kernels.fuse("load0", places.load);
  kernels.fuse("load1", columns.load);
  kernels.fuse("load2", values.load);

  const auto zeros = [&](std::int64_t items, Type type) -> std::optional<Memory> {
    if (items == 0) return no_buffer;
    const Memory table = scratch(invocation, items, type);
    invocation.step.commands.emplace_back(plan::Zero{table});
    return table;
  };
  const std::optional<Memory> marks = zeros(sums.limbs == 1 ? 0 : job.bound * copies, Type::UInt32);
  const std::optional<Memory> limbs = zeros(sums.limbs * job.bound * copies, Type::Int64);
  const std::optional<Memory> range = zeros(sums.limbs > 1 ? 2 : 0, Type::UInt32);
  const auto launch = [&](const char* kernel, std::int64_t items, std::int64_t items_each,
                          std::optional<Memory> target) {
    kernels.launch_tasks(kernel, core::ceil_div(items, items_each), items_each,
                         {target, places.memory, columns.memory, values.memory, marks, limbs, range,
                          job.row_stride, job.column_stride, count, width, job.bound,
                          sums.limb_bits});
  };
  if (range) {
    launch("survey", std::max(count * width, job.bound), limits::surveyed_items, invocation.output);
    launch("mark", count * width, limits::surveyed_items, no_buffer);
  } else if (marks) {
    launch("mark", count, 1, no_buffer);
  }
  if (limbs) launch("accumulate", count * width, 1, no_buffer);
  launch("apply", tasks, 1, invocation.output);
  return true;
}

} // namespace claret::primitives
