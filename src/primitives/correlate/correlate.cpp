// Sliding sums of products, by the kernel in correlate.cl.

#include "primitives/handwritten.hpp"

namespace claret::primitives {
namespace {

constexpr const char* correlate_source =
#include "correlate.cl.inc"
    ;

/// The local memory for the weights, and for the items that a tile needs beyond its own.
std::int64_t margin_bytes(Type type) {
  return 2 * tuning::primitives::most_taps * core::size_of(type);
}

class Correlation : public plan::Primitive {
public:
  explicit Correlation(std::int64_t lead) : lead_(lead) {}

  Dims settings() const override { return {lead_}; }
  Use use_of(std::size_t /*operand*/) const override { return Use::Fused; }
  bool fuses_store() const override { return true; }

  void plan(Invocation& invocation) const override {
    const plan::Input& items = invocation.inputs[0];
    const plan::Input& weights = invocation.inputs[1];
    const plan::Traits& traits = invocation.traits;
    const std::int64_t count = invocation.node.size;
    const std::int64_t own = items_in_local_memory(traits, tuning::primitives::correlated_items,
                                                   group_size(traits) * core::size_of(items.type),
                                                   margin_bytes(items.type) + 1);
    HandwrittenKernels kernels(
        invocation, index_type(traits, std::max(count, items.layout.size())),
        {.source = correlate_source,
         .type = items.type,
         .op = core::Combiner{core::Op::add},
         .constants = {{"ITEMS", own}, {"MOST_TAPS", tuning::primitives::most_taps}}});
    kernels.fuse("load0", items.load);
    kernels.fuse("load1", weights.load);
    kernels.fuse("store", invocation.store);
    const std::int64_t tile = own * group_size(traits);
    kernels.launch_groups(
        "correlate", core::ceil_div(count, tile),
        core::ceil_div(tile * weights.layout.size(), tuning::work::terms_per_step),
        {items.memory, weights.memory, invocation.output, items.layout.size(),
         weights.layout.size(), lead_, count});
  }

private:
  std::int64_t lead_;
};

} // namespace

bool has_correlation_for(const plan::Traits& traits, Type type, std::int64_t taps,
                         std::int64_t count) {
  namespace sizes = tuning::primitives;
  return traits.gpu_schedule && core::is_inexact(type) && taps >= sizes::correlated_items &&
         taps <= sizes::most_taps && count >= sizes::least_correlated &&
         2 * margin_bytes(type) <= traits.local_memory_bytes &&
         traits.max_argument_bytes >= tuning::products::least_argument_bytes;
}

Value correlate(const Site& site, Value items, Value weights, std::int64_t lead,
                std::int64_t count) {
  const Type type = items.type;
  return make_value(site, std::make_shared<Correlation>(lead), type, {count},
                    fused_operand(site, std::move(items)), fused_operand(site, std::move(weights)));
}

} // namespace claret::primitives
