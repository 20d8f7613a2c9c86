// Counts integers into bins, with integer atomics.

#include "primitives/handwritten.hpp"

namespace claret::primitives {
namespace {

constexpr const char* count_source =
#include "count.cl.inc"
    ;

class Count : public plan::Primitive {
public:
  Dims settings() const override { return {}; }
  Use use_of(std::size_t /*operand*/) const override { return Use::Fused; }

  void plan(Invocation& invocation) const override {
    namespace limits = tuning::primitives;
    const plan::Traits& traits = invocation.traits;
    const plan::Input& items = invocation.inputs[0];
    const std::int64_t length = items.layout.size();
    const std::int64_t bins = invocation.node.size;
    const std::int64_t enough =
        traits.compute_units *
        (traits.gpu_schedule ? limits::gpu_parts_per_unit : limits::cpu_parts_per_unit);
    const std::int64_t local_bins = std::min(limits::local_bins, traits.local_memory_bytes / 8);
    HandwrittenKernels kernels(
        invocation, index_type(traits, std::max(length, bins)),
        {.source = count_source, .type = items.type, .constants = {{"LOCAL_BINS", local_bins}}});
    kernels.fuse("load0", items.load);
    const std::int64_t team = std::max<std::int64_t>(group_size(traits), 1);
    const std::int64_t steps =
        std::min(core::ceil_div(length, enough * team), kernels.most_steps());
    const std::int64_t span =
        std::clamp<std::int64_t>(steps * team, tuning::cpu::least_items, INT32_MAX);
    invocation.step.commands.emplace_back(plan::Zero{invocation.output.value()});
    kernels.launch_groups("count", core::ceil_div(length, span), span,
                          {items.memory, invocation.output, length, span, bins});
  }
};

} // namespace

Value count(const Site& site, Value items, std::int64_t bins) {
  return make_value(site, std::make_shared<Count>(), Type::Int64, bins,
                    fused_operand(site, std::move(items)));
}

} // namespace claret::primitives
