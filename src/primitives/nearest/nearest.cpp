// One axis of a distance transform, by the kernel in nearest.cl.

#include "primitives/handwritten.hpp"

namespace claret::primitives {
namespace {

constexpr const char* nearest_source =
#include "nearest.cl.inc"
    ;

/// Its operands are the costs and the weight.
class Nearest : public plan::Primitive {
public:
  Nearest(std::int64_t extent, std::int64_t pitch) : extent_(extent), pitch_(pitch) {}

  Dims settings() const override { return {extent_, pitch_}; }
  Use use_of(std::size_t /*operand*/) const override { return Use::Stored; }

  void plan(Invocation& invocation) const override {
    constexpr std::int64_t radix = tuning::primitives::nearest_radix;
    const plan::Input& costs = invocation.inputs[0];
    const std::int64_t size = invocation.node.size;
    const HandwrittenKernels kernels(
        invocation, index_type(invocation.traits, std::max(size, 2 * radix * extent_)),
        {.source = nearest_source,
         .type = costs.type,
         .constants = {{"RADIX", radix},
                       {"FIRST_RADIUS", tuning::primitives::first_nearest_radius}}});
    std::int64_t stride = 1;
    while (stride * radix <= extent_) stride *= radix;
    for (; stride > 0; stride /= radix) {
      const std::int64_t count = extent_ / stride - extent_ / (stride * radix);
      const std::int64_t tasks = size / extent_ * count;
      kernels.launch_tasks("settle", tasks, std::min(radix * stride, extent_) + radix,
                           {costs.memory, invocation.inputs[1].memory, invocation.output, tasks,
                            count, extent_, pitch_, stride});
    }
  }

private:
  std::int64_t extent_;
  std::int64_t pitch_;
};

} // namespace

Value find_cheapest(const Site& site, Value costs, Value weight, std::size_t axis) {
  const Shape shape = costs.shape();
  const std::int64_t pitch = core::product(core::part(shape, axis + 1, shape.size()));
  Value choices =
      make_value(site, std::make_shared<Nearest>(shape[axis], pitch), Type::Int32, shape,
                 dense_operand(site, std::move(costs)), dense_operand(site, std::move(weight)));
  choices.node->range = {0, shape[axis] - 1};
  return choices;
}

} // namespace claret::primitives
