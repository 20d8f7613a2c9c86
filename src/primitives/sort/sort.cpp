// A radix sort from the lowest byte up, with all rows side by side. A GPU first sorts each tile in
// local memory, ranking by warp on NVIDIA. Short rows count each item's rank instead.

#include "primitives/sort/sort.hpp"

#include "graph/range.hpp"
#include "primitives/scan/scan.hpp"

#include <bit>

namespace claret::primitives {
namespace {

constexpr const char* sort_source =
#include "sort.cl.inc"
    ;

/// The bits of a float type's infinity, or 0 for any other type.
std::int64_t infinity_bits(Type type) {
  if (type == Type::Float16) return 0x7C00;
  if (type == Type::Float32) return 0x7F800000;
  return type == Type::Float64 ? 0x7FF0000000000000 : 0;
}

bool sorts_by_rank(const plan::Traits& traits, std::int64_t length) {
  namespace limits = tuning::primitives;
  return length <= (traits.gpu_schedule ? limits::gpu_ranked_length : limits::cpu_ranked_length);
}

/// The items of a tile that each work-item of a GPU holds.
std::int64_t sort_tile_items(const plan::Traits& traits, const SortJob& job, std::int64_t bytes) {
  const std::int64_t group = group_size(traits);
  if (group == 0) return 0;
  // Beside a tile's items and origins: the counters and scratch of each work-item, and a table.
  return items_in_local_memory(
      traits, tuning::primitives::sort_tile_bytes / std::max<std::int64_t>(bytes, 4),
      group * (bytes + (job.with_order ? 2 : 0)),
      24 * group + digits * (2 + core::size_of(job.index)));
}

HandwrittenKernels sort_kernels(Invocation& invocation, const SortJob& job, Type type) {
  codegen::HandwrittenSpec spec = spec_with_keys(sort_source, type, job.descending);
  spec.constants.insert(spec.constants.end(),
                        {{"BY_RANK", sorts_by_rank(invocation.traits, job.length)},
                         {"ITEMS", sort_tile_items(invocation.traits, job, core::size_of(type))},
                         {"WITH_ORDER", job.with_order}});
  return {invocation, job.index, std::move(spec)};
}

void plan_radix_passes(Invocation& invocation, const SortJob& job, const plan::Input& items,
                       const SortBuffers& output) {
  namespace limits = tuning::primitives;
  using core::ceil_div;
  const plan::Traits& traits = invocation.traits;
  const std::int64_t bytes = core::size_of(items.type);
  const std::int64_t group = group_size(traits);
  const std::int64_t length = job.length;
  const std::int64_t enough =
      traits.compute_units * (group > 0 ? limits::sort_parts_per_unit : limits::cpu_parts_per_unit);
  const std::int64_t least =
      group > 0 ? group * sort_tile_items(traits, job, bytes) : tuning::cpu::least_items;
  const std::int64_t part_length = ceil_div(length, ceil_div(enough, job.rows) * least) * least;
  const std::int64_t parts = ceil_div(length, part_length);
  const std::int64_t tasks = job.rows * parts;
  const std::int64_t passes =
      job.bound
          ? ceil_div(Int(std::bit_width(static_cast<std::uint64_t>(*job.bound))).value, digit_bits)
          : bytes;

  // The passes take turns with two sets of buffers, so that the last pass writes the output's.
  std::array<SortBuffers, 2> sets{output, {}};
  const Memory counts = scratch(invocation, tasks * digits, job.index);
  const Memory ends = scratch(invocation, tasks * digits, job.index);
  SortBuffers from{items.memory, no_buffer};
  for (std::int64_t pass = 0; pass < passes; ++pass) {
    const bool is_last = pass == passes - 1;
    SortBuffers& to = sets[static_cast<std::size_t>(passes - 1 - pass) % 2];
    if (is_last) to = output;
    if (!is_last && !to.items) to.items = scratch(invocation, job.rows * length, items.type);
    if (!is_last && !to.order && job.with_order)
      to.order = scratch(invocation, job.rows * length, job.index);

    HandwrittenKernels kernels = sort_kernels(invocation, job, items.type);
    if (pass == 0) kernels.fuse("load0", items.load);
    if (!to.items && !to.order) kernels.fuse("store", invocation.store);
    const auto launch = [&](const char* kernel, const HandwrittenKernels::Arguments& arguments) {
      const std::int64_t steps = std::min(length, part_length);
      if (group > 0) return kernels.launch_groups(kernel, tasks, steps, arguments);
      kernels.launch_tasks(kernel, tasks, steps, arguments);
    };
    const std::int64_t shift = pass * digit_bits;
    launch("count", {from.items, counts, tasks, length, part_length, parts, shift});
    plan_scan(invocation, {core::Op::add, job.index, job.rows, digits * parts, 1},
              {job.index, {}, counts}, ends);
    launch("distribute", {from.items, from.order, ends, to.items, to.order, tasks, length,
                          part_length, parts, shift});
    from = to;
  }
}

class Sort : public plan::Primitive {
public:
  Sort(const SortRequest& request, bool fuses_load) : request_(request), fuses_load_(fuses_load) {}

  Dims settings() const override {
    return {request_.descending ? 1 : 0, request_.gives_order ? 1 : 0, fuses_load_ ? 1 : 0};
  }
  Use use_of(std::size_t /*operand*/) const override {
    return fuses_load_ ? Use::Fused : Use::Stored;
  }
  bool fuses_store() const override { return true; }

  void plan(Invocation& invocation) const override {
    const std::int64_t length = invocation.node.shape.back();
    const std::int64_t rows = invocation.node.size / length;
    plan_sort(invocation,
              {rows, length, sort_index_type(invocation.traits, rows, length), request_.descending,
               request_.gives_order},
              invocation.inputs[0],
              request_.gives_order ? SortBuffers{no_buffer, invocation.output}
                                   : SortBuffers{invocation.output, no_buffer});
  }

private:
  SortRequest request_;
  bool fuses_load_;
};

} // namespace

codegen::HandwrittenSpec spec_with_keys(const char* source, Type type, bool descending) {
  return {.source = source,
          .type = core::find_type(Kind::Unsigned, core::size_of(type)).value(),
          .constants = {{"DESCENDING", descending},
                        {"INFINITE", infinity_bits(type)},
                        {"IS_BOOL", type == Type::Bool},
                        {"IS_SIGNED", core::kind_of(type) == Kind::Signed}},
          .bits_of = type};
}

Type sort_index_type(const plan::Traits& traits, std::int64_t rows, std::int64_t length) {
  return index_type(traits, rows * std::max(length, sorts_by_rank(traits, length) ? 0 : digits));
}

void plan_sort(Invocation& invocation, const SortJob& job, const plan::Input& items,
               const SortBuffers& output) {
  if (!sorts_by_rank(invocation.traits, job.length))
    return plan_radix_passes(invocation, job, items, output);
  HandwrittenKernels kernels = sort_kernels(invocation, job, items.type);
  kernels.fuse("load0", items.load);
  if (!output.items && !output.order) kernels.fuse("store", invocation.store);
  const std::int64_t size = job.rows * job.length;
  kernels.launch_tasks("rank", size, job.length,
                       {items.memory, output.items, output.order, size, job.length});
}

Value sort(const Site& site, Value items, const SortRequest& request) {
  const plan::Traits& traits = site.engine.traits();
  const Shape shape = items.shape();
  const std::int64_t length = shape.back();
  // Ranking reads each item as often as its row is long. And a mere view is quicker to copy than
  // the sort's kernels are to build again. A CPU would compute a fused map twice, with no vectors.
  const bool fuses_load =
      traits.gpu_schedule && !sorts_by_rank(traits, length) && items.node->arity > 0;
  const Type type = request.gives_order
                        ? sort_index_type(traits, items.layout.size() / length, length)
                        : items.type;
  const graph::Range range =
      request.gives_order ? graph::Range{0, length - 1} : graph::range_of(items);
  Value result = make_value(site, std::make_shared<Sort>(request, fuses_load), type, shape,
                            fuses_load ? fused_operand(site, std::move(items))
                                       : dense_operand(site, std::move(items)));
  result.node->range = range;
  return result;
}

} // namespace claret::primitives
