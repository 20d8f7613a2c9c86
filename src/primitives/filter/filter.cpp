// Weighted sums along an axis, by the kernel in filter.cl.

#include "primitives/handwritten.hpp"

namespace claret::primitives {
namespace {

constexpr const char* filter_source =
#include "filter.cl.inc"
    ;

std::int64_t results_per_task(const plan::Traits& traits) {
  return traits.gpu_schedule ? tuning::primitives::gpu_filtered_items
                             : tuning::primitives::cpu_filtered_items;
}

std::int64_t tasks_per_tile(const plan::Traits& traits) {
  return std::clamp<std::int64_t>(group_size(traits), 1, tuning::primitives::filter_group);
}

std::int64_t items_from(const Shape& shape, std::size_t axis) {
  return core::product(core::part(shape, axis, shape.size()));
}

class Filter : public plan::Primitive {
public:
  Filter(std::size_t axis, bool skips_zeros) : axis_(axis), skips_zeros_(skips_zeros) {}

  Dims settings() const override { return {axis_, skips_zeros_ ? 1 : 0}; }
  Use use_of(std::size_t /*operand*/) const override { return Use::Stored; }
  bool fuses_store() const override { return true; }

  void plan(Invocation& invocation) const override {
    const plan::Input& items = invocation.inputs[0];
    const plan::Input& weights = invocation.inputs[1];
    const plan::Traits& traits = invocation.traits;
    const std::int64_t own = results_per_task(traits);
    HandwrittenKernels kernels(invocation, index_type(traits, items.layout.size()),
                               {.source = filter_source,
                                .type = items.type,
                                .constants = {{"ITEMS", own}, {"SKIPS_ZEROS", skips_zeros_}}},
                               tuning::primitives::filter_group);
    kernels.fuse("store", invocation.store);
    const Shape& shape = invocation.node.shape;
    const std::int64_t run = items_from(shape, axis_);
    const std::int64_t rows = invocation.node.size / run;
    const std::int64_t tasks =
        rows * core::ceil_div(run, own * tasks_per_tile(traits)) * tasks_per_tile(traits);
    const std::int64_t taps = weights.layout.size();
    kernels.launch_tasks("filter", tasks, core::ceil_div(own * taps, tuning::work::terms_per_step),
                         {items.memory, weights.memory, invocation.output, tasks, run,
                          items.layout.size() / rows, items_from(shape, axis_ + 1), taps});
  }

private:
  std::size_t axis_;
  bool skips_zeros_;
};

} // namespace

bool has_filter_for(const plan::Traits& traits, Type type, const Shape& result, std::size_t axis) {
  return (type == Type::Float32 || type == Type::Float64) &&
         items_from(result, axis) * tuning::primitives::most_filter_waste >=
             results_per_task(traits) * tasks_per_tile(traits) &&
         traits.max_argument_bytes >= tuning::products::least_argument_bytes;
}

Value filter_along(const Site& site, Value padded, Value weights, std::size_t axis,
                   bool skips_zeros) {
  Shape shape = padded.shape();
  shape[axis] -= weights.layout.size() - 1;
  const Type type = padded.type;
  return make_value(site, std::make_shared<Filter>(axis, skips_zeros), type, shape,
                    dense_operand(site, std::move(padded)),
                    dense_operand(site, std::move(weights)));
}

} // namespace claret::primitives
