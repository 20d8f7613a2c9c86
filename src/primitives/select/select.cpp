// A radix selection, which reads each row once for each byte of its items, and moves none of them.

#include "graph/range.hpp"
#include "primitives/sort/sort.hpp"

namespace claret::primitives {
namespace {

constexpr const char* select_source =
#include "select.cl.inc"
    ;

/// Its operands are the items and the ranks.
class Select : public plan::Primitive {
public:
  Dims settings() const override { return {}; }
  Use use_of(std::size_t /*operand*/) const override { return Use::Stored; }

  void plan(Invocation& invocation) const override {
    namespace limits = tuning::primitives;
    const plan::Traits& traits = invocation.traits;
    const plan::Input& items = invocation.inputs[0];
    const plan::Input& ranks = invocation.inputs[1];
    const std::int64_t rows = invocation.node.size / invocation.node.shape.back();
    const std::int64_t length = items.layout.size() / rows;
    const std::int64_t enough =
        traits.compute_units *
        (traits.gpu_schedule ? limits::gpu_parts_per_unit : limits::cpu_parts_per_unit);
    const std::int64_t part_length =
        std::max(core::ceil_div(length, core::ceil_div(enough, rows)), tuning::cpu::least_items);
    const std::int64_t parts = core::ceil_div(length, part_length);

    codegen::HandwrittenSpec spec = spec_with_keys(select_source, items.type, false);
    spec.constants.emplace_back("RANKS", invocation.node.shape.back());
    const HandwrittenKernels kernels(invocation, ranks.type, std::move(spec));
    const Memory counts = scratch(invocation, invocation.node.size * digits, Type::UInt32);
    const Memory left = scratch(invocation, invocation.node.size, ranks.type);
    for (std::int64_t shift = 8 * core::size_of(items.type); (shift -= digit_bits) >= 0;) {
      invocation.step.commands.emplace_back(plan::Zero{counts});
      kernels.launch_groups(
          "count", rows * parts, std::min(length, part_length) * invocation.node.shape.back(),
          {items.memory, invocation.output, counts, length, part_length, parts, shift});
      kernels.launch_tasks("choose", rows, digits,
                           {ranks.memory, left, invocation.output, counts, rows, shift});
    }
  }
};

} // namespace

bool should_select(const plan::Traits& traits, std::int64_t length, std::int64_t ranks) {
  namespace limits = tuning::primitives;
  return ranks > 0 && ranks <= limits::most_selected_ranks &&
         ranks * digits * 4 < traits.local_memory_bytes &&
         length >= ranks * limits::least_items_per_rank && length <= INT32_MAX;
}

Value select(const Site& site, Value items, Value ranks) {
  const Type type = items.type;
  const Shape shape = ranks.shape();
  const graph::Range range = graph::range_of(items);
  Value result =
      make_value(site, std::make_shared<Select>(), type, shape,
                 dense_operand(site, std::move(items)), dense_operand(site, std::move(ranks)));
  result.node->range = range;
  return result;
}

} // namespace claret::primitives
