#include "plan/update_steps.hpp"

#include "core/region.hpp"
#include "plan/kernel_steps.hpp"
#include "plan/scheduler.hpp"
#include "plan/tuning.hpp"

#include <algorithm>

namespace claret::plan {
namespace {

using core::Layout;
using Form = core::Intersection::Form;

NodeId base_of(const Dag& dag, NodeId id) {
  return dag[id].operands[0].node;
}

Layout region_of(const Dag& dag, NodeId id) {
  return core::squeezed(dag[id].operands[0].layout);
}

/// The newest writes of a chain, as far as they can share a launch: their regions have one shape,
/// and do not overlap.
struct NewestWrites {
  NewestWrites(const Dag& dag, NodeId top) : base(top) {
    const Shape shape = region_of(dag, top).shape;
    for (; dag[base].kind == NodeKind::Update && !covers; base = base_of(dag, base)) {
      const Layout region = region_of(dag, base);
      const auto is_same = [&](NodeId newer) { return region_of(dag, newer) == region; };
      const auto is_apart = [&](NodeId newer) {
        return core::intersect(region, region_of(dag, newer), dag[top].shape).form == Form::Empty;
      };
      if (std::ranges::any_of(writes, is_same)) continue; // it has been overwritten
      if (region.shape != shape || !std::ranges::all_of(writes, is_apart)) break;
      writes.push_back(base);
      covers = std::ssize(writes) * region.size() == dag[top].size;
    }
  }

  /// Whether the result has any specified items beside those of these writes.
  bool needs_base(const Dag& dag) const {
    return dag[base].facts.may_be_written || (!covers && dag[base].kind != NodeKind::Unset);
  }

  std::vector<NodeId> writes;
  /// The node that they are written to.
  NodeId base;
  bool covers = false;
};

/// Facts about all the pending writes of a chain.
struct Chain {
  Chain(const Dag& dag, NodeId top) : bottom(top) {
    const Layout whole = Layout::dense(dag[top].shape);
    for (; dag[bottom].kind == NodeKind::Update; bottom = base_of(dag, bottom)) {
      const Node& write = dag[bottom];
      const core::Intersection found =
          core::intersect(whole, write.operands[0].layout, write.shape);
      is_rectangular = is_rectangular && found.form == Form::Box &&
                       core::compose(found.items, write.operands[1].layout);
      items += write.operands[0].layout.size();
      ++writes;
    }
    is_rectangular = is_rectangular && !dag[bottom].facts.may_be_written;
  }

  NodeId bottom;
  std::int64_t writes = 0;
  /// The items of all regions together.
  std::int64_t items = 0;
  /// Whether one kernel over the whole array can select among the regions.
  bool is_rectangular = true;
};

/// Whether a kernel over the whole array would do little work that is not needed in any case.
bool is_mostly_rewritten(const Dag& dag, NodeId id, const Chain& chain) {
  const Node& bottom = dag[chain.bottom];
  return chain.is_rectangular && (!bottom.is_stored() || 2 * chain.items >= dag[id].size);
}

/// Makes the kernel store to scratch buffers, and returns a second one that copies from those.
Fusion divert_through_scratch(Fusion& fusion, Slot target, Scratch& scratch) {
  const Shape& extents = fusion.extents();
  Dims rows;
  for (std::size_t axis = 0; axis < extents.size(); ++axis) {
    if (extents[axis] > 1 && fusion.walks[fusion.stores[0].access].layout.strides[axis] != 0)
      rows.push_back(static_cast<std::int64_t>(axis));
  }
  Fusion copy(core::permuted(Layout::dense(extents), rows).shape);
  const Layout dense = Layout::dense(copy.extents());
  for (const codegen::Store& store : fusion.stores) {
    Walk& walk = fusion.walks[store.access];
    if (!walk.is_in(target)) continue;
    const Memory memory = scratch.add(dense.size() * core::size_of(walk.type));
    copy.add_store(copy.add_load(memory, walk.type, dense), walk.memory,
                   core::permuted(walk.layout, rows));
    walk.memory = memory;
    walk.layout.offset = 0;
    for (std::size_t k = 0; k < rows.size(); ++k) walk.layout.strides[rows[k]] = dense.strides[k];
  }
  return copy;
}

} // namespace

bool can_share_kernel(const Dag& dag, NodeId id) {
  return is_mostly_rewritten(dag, id, Chain(dag, id));
}

Attempt plan_update(const Progress& progress, const Need& update) {
  const Dag& dag = progress.dag;
  const NodeId id = update.node;
  const std::span group(&update, 1);
  const NewestWrites newest(dag, id);
  const Node& base = dag[newest.base];
  const bool needs_base = newest.needs_base(dag);
  if (needs_base && !base.is_stored()) {
    // Going by regions would take a launch for each shape of region.
    const Chain chain(dag, id);
    const std::int64_t launch_bytes =
        progress.traits.gpu_schedule ? tuning::gpu::launch_bytes : tuning::cpu::launch_bytes;
    if (is_mostly_rewritten(dag, id, chain) ||
        (chain.is_rectangular && dag[id].bytes() <= chain.writes * launch_bytes)) {
      return plan_kernel(progress, group);
    }
    return {.needs = {{newest.base, Reason::PartlyWritten}}};
  }

  Lowering lowering(dag, region_of(dag, id).shape);
  for (const NodeId write : newest.writes) lowering.add_output(write, region_of(dag, write), id);
  if (!lowering.needs.empty()) return {.needs = std::move(lowering.needs)};
  Step step = progress.start_step(group);
  const Liveness after = add_side_outputs(progress, lowering, step);
  if (!lowering.needs.empty()) return {.needs = std::move(lowering.needs)};

  std::optional<Fusion> copy_back;
  if (needs_base) {
    const bool dies =
        base.facts.may_be_written || (!after.is_alive(newest.base) && !base.facts.has_escaped);
    const bool is_safe = dies && can_overwrite(lowering.fusion, id, newest.base);
    if (!is_safe) {
      const Chain chain(dag, id);
      if (dies ? is_mostly_rewritten(dag, id, chain) : chain.is_rectangular)
        return plan_kernel(progress, group);
    }
    if (dies) step.outputs.front().donor = newest.base;
    if (dies && !is_safe) copy_back = divert_through_scratch(lowering.fusion, id, step.scratch);
    if (!dies) step.commands.emplace_back(Copy{memory_of(dag, newest.base), memory_of(dag, id)});
  }
  // Only a step's last command may overwrite an input, so that a failure loses nothing, and a copy
  // of the base is made before the kernel reads its inputs.
  if (step.commands.empty() && !copy_back) choose_donors(progress, lowering, after, step);
  add_launches(progress, lowering, step);
  if (copy_back) {
    lowering.fusion = std::move(*copy_back);
    add_launches(progress, lowering, step);
  }
  return conclude(lowering, std::move(step));
}

} // namespace claret::plan
