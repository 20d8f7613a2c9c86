#include "plan/kernel_steps.hpp"

#include "plan/primitive_steps.hpp"
#include "plan/scheduler.hpp"
#include "plan/tuning.hpp"

#include <algorithm>

namespace claret::plan {
namespace {

using core::Layout;
using Visit = Lowering::Visit;

bool is_output(const Step& step, NodeId id) {
  return std::ranges::count(step.outputs, id, &Output::node) > 0;
}

/// Lowers all items of the group. Each coordinate of an `unrolled` axis gets its own code.
Lowering lower(const Dag& dag, std::span<const Need> group, std::optional<std::size_t> unrolled) {
  const Layout whole = core::squeezed(Layout::dense(dag[group.front().node].shape));
  std::vector<Layout> parts;
  for (std::int64_t k = 0; k < (unrolled ? whole.shape[*unrolled] : 1); ++k)
    parts.push_back(unrolled ? core::squeezed(core::narrowed(whole, *unrolled, k, 1)) : whole);
  Lowering lowering(dag, parts.front().shape);
  for (const Need& output : group) {
    for (const Layout& part : parts) lowering.add_output(output.node, part, output.node);
  }
  return lowering;
}

Attempt plan_lowered(const Progress& progress, Lowering lowering, std::span<const Need> group) {
  if (fuses_into_primitive(progress, lowering, group))
    return plan_primitive_with_store(progress, lowering, group);
  if (!lowering.needs.empty()) return {.needs = std::move(lowering.needs)};
  Step step = progress.start_step(group);
  const Liveness after = add_side_outputs(progress, lowering, step);
  choose_donors(progress, lowering, after, step);
  add_launches(progress, lowering, step);
  return conclude(lowering, std::move(step));
}

void need_first_reductions(const Dag& dag, Lowering& lowering, const std::vector<int>& stages) {
  for (const Visit& visit : lowering.visits) {
    if (visit.inlined && dag[visit.node].kind == NodeKind::Reduce && stages[visit.value] == 1)
      lowering.needs.push_back({visit.node, Reason::FewRows});
  }
}

/// Needs the node that comes nearest to half of the kernel, unless that is down to a single op.
void need_half(const Dag& dag, Lowering& lowering, const Step& step) {
  std::int64_t length = 0;
  for (const Visit& visit : lowering.visits)
    length = std::max<std::int64_t>(length, visit.value + 1);
  const auto distance = [&](const Visit& visit) {
    return std::abs(2 * static_cast<std::int64_t>(visit.length) - length);
  };
  const NodeId first = step.outputs.front().node;
  const Visit* best = nullptr;
  for (const Visit& visit : lowering.visits) {
    if (!visit.inlined || dag[visit.node].operands.empty() || visit.node == first) continue;
    if (best == nullptr || distance(visit) < distance(*best)) best = &visit;
  }
  if (best != nullptr) {
    lowering.needs.push_back({best->node, Reason::KernelLimit});
  } else if (step.outputs.size() > 1) {
    lowering.needs.push_back({step.outputs.back().node, Reason::KernelLimit});
  }
}

std::vector<Shape> stored_shapes(const Dag& dag, const Launch& launch, const Scratch& scratch) {
  std::vector<Shape> shapes;
  for (const codegen::Store& store : launch.spec.stores) {
    const Slot slot = launch.walks[store.access].memory.slot;
    if (slot >= scratch.first) return {};
    shapes.push_back(dag[slot].shape);
  }
  return shapes;
}

} // namespace

Attempt plan_kernel(const Progress& progress, std::span<const Need> group) {
  Lowering lowering = lower(progress.dag, group, std::nullopt);
  const std::optional<std::size_t> axis = lowering.stacked_axis;
  if (axis && lowering.fusion.columns == 0 &&
      lowering.fusion.extents()[*axis] * std::ssize(group) <= tuning::max_visits) {
    Lowering unrolled = lower(progress.dag, group, axis);
    // It needs its own output if it has grown too long.
    if (std::ranges::count(unrolled.needs, group.front().node, &Need::node) == 0)
      return plan_lowered(progress, std::move(unrolled), group);
  }
  return plan_lowered(progress, std::move(lowering), group);
}

Liveness add_side_outputs(const Progress& progress, Lowering& lowering, Step& step) {
  Liveness after = progress.after(step);
  lowering.check_broadcasts();
  // Readers come before their operands here, since storing a reader may leave an operand dead.
  std::vector<const Visit*> computed;
  for (const Visit& visit : lowering.visits) {
    if (visit.inlined && !progress.dag[visit.node].operands.empty() && !is_output(step, visit.node))
      computed.push_back(&visit);
  }
  std::ranges::stable_sort(computed, std::greater(), &Visit::node);

  for (auto next = computed.begin(); next != computed.end();) {
    const NodeId id = (*next)->node;
    const auto end = std::find_if(next, computed.end(), [&](auto* v) { return v->node != id; });
    const auto whole = std::find_if(next, end, [&](auto* v) { return lowering.computes_all(*v); });
    next = end;
    if (!after.is_alive(id)) continue;
    const Retention retention = progress.retention[id];
    if (retention != Retention::Recompute && whole != end &&
        step.outputs.size() < 2 * tuning::max_outputs) {
      // A kernel has one fault record, so two unchecked results would be blamed for each other.
      if (progress.dag[id].facts.unchecked) lowering.needs.push_back({id, Reason::Unchecked});
      lowering.fusion.add_store((*whole)->value, memory_of(progress.dag, id), (*whole)->map);
      step.outputs.push_back({id});
    } else if (retention == Retention::Store) {
      lowering.needs.push_back({id, Reason::State});
    } else {
      step.computed.push_back(id);
      continue;
    }
    after.release_operands(progress.dag, id);
  }
  return after;
}

void choose_donors(const Progress& progress, const Lowering& lowering, const Liveness& after,
                   Step& step) {
  for (Output& output : step.outputs) {
    for (const Visit& visit : lowering.visits) {
      if (output.donor) break;
      const Node& input = progress.dag[visit.node];
      if (input.is_stored() && !after.is_alive(visit.node) && !input.facts.has_escaped &&
          input.bytes() == progress.dag[output.node].bytes() &&
          std::ranges::count(step.outputs, visit.node, &Output::donor) == 0 &&
          can_overwrite(lowering.fusion, output.node, visit.node)) {
        output.donor = visit.node;
      }
    }
  }
}

void add_launches(const Progress& progress, Lowering& lowering, Step& step) {
  if (!lowering.needs.empty()) return;
  const std::vector<int> stages = lowering.fusion.columns != 0
                                      ? codegen::stages_of(lowering.fusion.instructions)
                                      : std::vector<int>();
  std::vector<Launch> launches =
      schedule(std::move(lowering.fusion), progress.traits, step.scratch);
  if (launches.empty()) need_first_reductions(progress.dag, lowering, stages);
  for (Launch& launch : launches) {
    if (!launch.pack_arguments(progress.traits.max_argument_bytes) && lowering.needs.empty())
      need_half(progress.dag, lowering, step);
    launch.stored_shapes = stored_shapes(progress.dag, launch, step.scratch);
    step.commands.emplace_back(std::move(launch));
  }
}

Attempt conclude(Lowering& lowering, Step step) {
  if (!lowering.needs.empty()) return {.needs = std::move(lowering.needs)};
  return {std::move(step)};
}

} // namespace claret::plan
