// Sums of runs of terms, by the kernels in segments.cl.

#include "primitives/handwritten.hpp"

namespace claret::primitives {
namespace {

constexpr const char* segments_source =
#include "segments.cl.inc"
    ;

class RunSums : public plan::Primitive {
public:
  Dims settings() const override { return {}; }
  Use use_of(std::size_t operand) const override { return operand == 0 ? Use::Fused : Use::Stored; }

  void plan(Invocation& invocation) const override {
    namespace sizes = tuning::primitives;
    const plan::Input& terms = invocation.inputs[0];
    const plan::Input& keys = invocation.inputs[1];
    const plan::Traits& traits = invocation.traits;
    const std::int64_t count = keys.layout.size();
    const std::int64_t lines = invocation.node.shape[0];
    const std::int64_t group = group_size(traits);
    const std::int64_t term_bytes = core::size_of(terms.type) + core::size_of(keys.type);
    const std::int64_t own =
        group == 0 ? 1
                   : items_in_local_memory(traits, sizes::run_items, group * term_bytes,
                                           2 * group * (core::size_of(terms.type) + 8));
    const std::int64_t tile = group == 0 ? sizes::run_tile : group * own;
    const std::int64_t tiles = core::ceil_div(count, tile);

    HandwrittenKernels kernels(
        invocation, index_type(traits, std::max(lines * count, invocation.node.size)),
        {.source = segments_source,
         .type = terms.type,
         .op = core::Combiner{core::Op::add},
         .constants = {{"ITEMS", own}, {"TILE", tile}, {"KEY_BYTES", core::size_of(keys.type)}}});
    kernels.fuse("load0", terms.load);
    const HandwrittenKernels::Arguments arguments{terms.memory,
                                                  keys.memory,
                                                  invocation.output,
                                                  scratch(invocation, lines * tiles, terms.type),
                                                  count,
                                                  invocation.node.shape[1],
                                                  lines,
                                                  tiles};
    invocation.step.commands.emplace_back(plan::Zero{invocation.output.value()});
    if (group > 0) {
      kernels.launch_groups("sum_runs", lines * tiles, tile, arguments);
    } else {
      kernels.launch_tasks("sum_runs", lines * tiles, std::min(tile, count), arguments);
    }
    if (tiles > 1) kernels.launch_tasks("add_carries", lines * tiles, 1, arguments);
  }
};

} // namespace

Value sum_runs(const Site& site, Value terms, Value keys, std::int64_t runs) {
  const Shape shape{terms.shape()[0], runs};
  const Type type = terms.type;
  return make_value(site, std::make_shared<RunSums>(), type, shape,
                    fused_operand(site, std::move(terms)), dense_operand(site, std::move(keys)));
}

} // namespace claret::primitives
