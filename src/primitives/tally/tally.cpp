// Sums weights into bins. Each part of the entries gets its own sums, which a reduction then joins.
// Very many bins, and floats narrower than float64, go to a scatter instead.

#include "plan/work.hpp"
#include "primitives/handwritten.hpp"

namespace claret::primitives {
namespace {

constexpr const char* tally_source =
#include "tally.cl.inc"
    ;

/// At worst, a GPU compares each entry with all those of its tile.
std::int64_t steps_per_entry(const plan::Traits& traits) {
  return traits.gpu_schedule ? tuning::primitives::tally_group / tuning::work::step : 1;
}

class Tally : public plan::Primitive {
public:
  Dims settings() const override { return {}; }
  Use use_of(std::size_t /*operand*/) const override { return Use::Fused; }

  void plan(Invocation& invocation) const override {
    const plan::Input& places = invocation.inputs[0];
    const plan::Input& weights = invocation.inputs[1];
    const std::int64_t length = places.layout.size();
    const std::int64_t parts = invocation.node.shape[0];
    const std::int64_t span = core::ceil_div(length, parts);
    // A slot has a bit for each work-item, and the slots may take half of the local memory.
    const std::int64_t slots = std::clamp<std::int64_t>(invocation.traits.local_memory_bytes * 4 /
                                                            tuning::primitives::tally_group,
                                                        1, tuning::primitives::tally_slots);
    HandwrittenKernels kernels(invocation, places.type,
                               {.source = tally_source,
                                .type = weights.type,
                                .op = core::Op::add,
                                .constants = {{"SLOTS", slots}}},
                               tuning::primitives::tally_group);
    kernels.fuse("load0", places.load);
    kernels.fuse("load1", weights.load);
    invocation.step.commands.emplace_back(plan::Zero{invocation.output.value()});
    kernels.launch_groups(
        "tally", core::ceil_div(length, span), span * steps_per_entry(invocation.traits),
        {places.memory, weights.memory, invocation.output, length, span, invocation.node.shape[1]});
  }
};

} // namespace

std::optional<std::int64_t> tally_parts(const plan::Traits& traits, std::int64_t length,
                                        std::int64_t bins) {
  namespace limits = tuning::primitives;
  const bool on_gpu = traits.gpu_schedule;
  const std::int64_t enough =
      traits.compute_units * (on_gpu ? limits::gpu_parts_per_unit : limits::cpu_parts_per_unit);
  // All the sums together take no more memory than the weights do, or than one row.
  const std::int64_t least_span =
      std::max(bins, on_gpu ? limits::least_tally_span : tuning::cpu::least_items);
  const std::int64_t longest =
      plan::most_steps(steps_per_entry(traits) * tuning::work::step, traits);
  const std::int64_t wanted = std::max(enough, length / limits::tally_group / longest + 1);
  const std::int64_t parts = std::clamp<std::int64_t>(length / least_span, 1, wanted);
  if (on_gpu && parts < wanted && length / parts > limits::max_tally_span) return std::nullopt;
  return parts;
}

Value tally(const Site& site, Value places, Value weights, std::int64_t parts, std::int64_t bins) {
  const Type type = weights.type;
  return make_value(site, std::make_shared<Tally>(), type, {parts, bins},
                    fused_operand(site, std::move(places)),
                    fused_operand(site, std::move(weights)));
}

} // namespace claret::primitives
