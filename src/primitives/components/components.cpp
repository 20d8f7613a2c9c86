// Connected components, by the kernels in components.cl.

#include "primitives/handwritten.hpp"

namespace claret::primitives {
namespace {

constexpr const char* components_source =
#include "components.cl.inc"
    ;

class Components : public plan::Primitive {
public:
  Dims settings() const override { return {}; }
  Use use_of(std::size_t operand) const override { return operand == 0 ? Use::Fused : Use::Stored; }

  void plan(Invocation& invocation) const override {
    const plan::Input& mask = invocation.inputs[0];
    const plan::Input& distances = invocation.inputs[1];
    const std::int64_t count = invocation.node.size;
    const Type index = index_type(invocation.traits, count);
    HandwrittenKernels planting(invocation, index, {components_source, Type::Int32});
    planting.fuse("load0", mask.load);
    planting.launch_tasks("plant", count, 1, {mask.memory, invocation.output, count});
    const HandwrittenKernels kernels(invocation, index, {components_source, Type::Int32});
    const std::int64_t neighbours = distances.layout.size();
    kernels.launch_tasks("unite", count, neighbours,
                         {invocation.output, distances.memory, count, neighbours});
    kernels.launch_tasks("flatten", count, 1, {invocation.output, count});
  }
};

} // namespace

Value find_roots(const Site& site, Value mask, Value distances) {
  const Shape shape = mask.shape();
  return make_value(site, std::make_shared<Components>(), Type::Int32, shape,
                    fused_operand(site, std::move(mask)),
                    dense_operand(site, std::move(distances)));
}

} // namespace claret::primitives
