// Binary search in sorted items.

#include "primitives/handwritten.hpp"

#include <bit>

namespace claret::primitives {
namespace {

constexpr const char* search_source =
#include "search.cl.inc"
    ;

/// Its operands are the sorted items and the wanted ones.
class Search : public plan::Primitive {
public:
  explicit Search(bool from_right) : from_right_(from_right ? 1 : 0) {}

  Dims settings() const override { return from_right_; }
  Use use_of(std::size_t operand) const override { return operand == 0 ? Use::Stored : Use::Fused; }
  bool fuses_store() const override { return true; }

  void plan(Invocation& invocation) const override {
    const plan::Input& sorted = invocation.inputs[0];
    const plan::Input& wanted = invocation.inputs[1];
    const std::int64_t length = sorted.layout.size();
    const std::int64_t tasks = invocation.node.size;
    HandwrittenKernels kernels(
        invocation, invocation.node.type,
        {.source = search_source, .type = sorted.type, .op = core::Op::sorts_before});
    kernels.fuse("load0", wanted.load);
    kernels.fuse("store", invocation.store);
    kernels.launch_tasks(
        "search", tasks, Int(std::bit_width(static_cast<std::uint64_t>(length))).value,
        {sorted.memory, wanted.memory, invocation.output, tasks, length, from_right_});
  }

private:
  std::int64_t from_right_;
};

} // namespace

Value search(const Site& site, Value sorted, Value wanted, bool from_right) {
  const std::int64_t length = sorted.layout.size();
  const Shape shape = wanted.shape();
  const Type index = index_type(site.engine.traits(), std::max(length, wanted.layout.size()));
  Value result =
      make_value(site, std::make_shared<Search>(from_right), index, shape,
                 dense_operand(site, std::move(sorted)), fused_operand(site, std::move(wanted)));
  result.node->range = {0, length};
  return result;
}

} // namespace claret::primitives
