// Lists the true items of a mask, from a running count of them.

#include "execute/evaluation.hpp"
#include "primitives/handwritten.hpp"
#include "runtime/stream.hpp"
#include "runtime/wait.hpp"

namespace claret::primitives {
namespace {

constexpr const char* compact_source =
#include "compact.cl.inc"
    ;

/// Its operand is the running count.
class Compact : public plan::Primitive {
public:
  Dims settings() const override { return {}; }
  Use use_of(std::size_t /*operand*/) const override { return Use::Stored; }

  void plan(Invocation& invocation) const override {
    const plan::Input& counts = invocation.inputs[0];
    const std::int64_t size = counts.layout.size();
    HandwrittenKernels(invocation, counts.type, {.source = compact_source, .type = counts.type})
        .launch_tasks("compact", size, 1, {counts.memory, invocation.output, size});
  }
};

} // namespace

std::optional<Value> compact(const Site& site, Value mask) {
  const std::int64_t size = mask.layout.size();
  const Type index = index_type(site.engine.traits(), size);
  Value ones = Value::of(graph::make_cast(site.name, std::move(mask), index));
  ones.layout = core::Layout::dense(size);
  Value counts = scan(site, core::Op::add, std::move(ones), 0);
  execute::evaluate(site.engine, counts.node, plan::Reason::Consumed);

  std::int64_t found = 0; // little-endian, so a narrow count fills its low half
  const auto bytes = static_cast<std::size_t>(core::size_of(index));
  runtime::wait(site.engine.stream().transfers().download(
      counts.node->buffer->memory, static_cast<std::size_t>(size - 1) * bytes,
      std::as_writable_bytes(std::span(&found, 1)).first(bytes)));
  if (found == 0) return std::nullopt;
  Value positions = make_value(site, std::make_shared<Compact>(), index, found, std::move(counts));
  positions.node->range = {0, size - 1};
  // The running count is as large as the mask, so it is not kept waiting.
  execute::evaluate(site.engine, positions.node, plan::Reason::Consumed);
  return positions;
}

} // namespace claret::primitives
