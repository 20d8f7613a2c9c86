#include "plan/primitive_steps.hpp"

#include "core/assert.hpp"
#include "plan/cost.hpp"
#include "plan/plain_steps.hpp"
#include "plan/scheduler.hpp"
#include "plan/tuning.hpp"
#include "plan/work.hpp"

#include <algorithm>

namespace claret::plan {
namespace {

using codegen::Code;
using core::Layout;
using Use = Primitive::Use;
using Visit = Lowering::Visit;

/// A fusion as a function for a primitive's kernel, unless a launch of its own would be better.
std::optional<Launch> as_function(const Fusion& fusion, const Traits& traits) {
  Launch function = schedule_as_function(fusion, traits);
  // A transposition is far quicker in a kernel that walks tiles.
  const bool transposes = std::ranges::any_of(function.walks, [](const Walk& walk) {
    const Strides& strides = walk.layout.strides;
    return walk.use == Walk::Use::Load && std::abs(strides.back()) >= tuning::worst_stride_cost &&
           std::ranges::count(strides, 1) > 0;
  });
  // The width of a program's indices is chosen for the primitive's own items.
  const bool is_too_wide = function.spec.schedule.wide && !traits.wide_indices &&
                           core::product(function.extents) <= INT32_MAX;
  if (transposes || is_too_wide ||
      !function.pack_arguments(traits.max_argument_bytes / tuning::primitives::argument_share)) {
    return std::nullopt;
  }
  return function;
}

/// Lists the values that a function computes and that outlive the step. It cannot store them, so
/// those that must be stored are needs.
void note_computed(const Progress& progress, const Lowering& lowering, Step& step,
                   std::vector<Need>& needs) {
  const Liveness after = progress.after(step);
  for (const Visit& visit : lowering.visits) {
    const NodeId id = visit.node;
    if (!visit.inlined || progress.dag[id].operands.empty() || !after.is_alive(id) ||
        std::ranges::count(step.outputs, id, &Output::node) > 0) {
      continue;
    }
    // A costly state is sure to be wanted again, even before its loop has shown itself.
    const bool is_costly_state =
        progress.dag[id].facts.is_state && is_too_costly_to_repeat(progress.dag, id);
    if (progress.retention[id] == Retention::Store || is_costly_state)
      needs.push_back({id, Reason::State});
    step.computed.push_back(id);
  }
}

/// Fills in how a Fused operand is read. `overwritten` is the node whose buffer the step may write.
void fuse_operand(const Progress& progress, NodeId id, std::optional<NodeId> overwritten,
                  Input& input, Step& step, std::vector<Need>& needs) {
  const Layout whole = core::squeezed(input.layout);
  Lowering lowering(progress.dag, whole.shape, Lowering::Reductions::Refuse);
  const codegen::Id value = lowering.visit(id, input.type, whole);
  if (lowering.needs.empty()) lowering.check_broadcasts();
  if (lowering.needs.empty()) note_computed(progress, lowering, step, lowering.needs);
  needs.insert(needs.end(), lowering.needs.begin(), lowering.needs.end());
  if (!lowering.needs.empty()) return;

  const Fusion& fusion = lowering.fusion;
  const bool reads_output = overwritten && std::ranges::any_of(fusion.walks, [&](const Walk& walk) {
                              return walk.is_in(*overwritten);
                            });
  if (!reads_output && fusion.instructions.size() == 1 &&
      fusion.instructions[0].code == Code::Load && fusion.walks[0].layout == whole) {
    input.memory = fusion.walks[0].memory;
    return;
  }
  const bool is_last = value + 1U == fusion.instructions.size();
  if (!reads_output && is_last) input.load = as_function(fusion, progress.traits);
  if (!input.load) needs.push_back({id, Reason::Consumed});
}

/// Fills in how a Strided operand is read. Its function numbers the items in the order of the
/// view's own strides or, if the map would then leap through memory, with the last two of those
/// axes swapped.
void fuse_strided_operand(const Progress& progress, NodeId id, std::int64_t reads, Input& input,
                          Step& step, std::vector<Need>& needs) {
  namespace costs = tuning::primitives;
  const Node& node = progress.dag[id];
  const Layout view = core::without_repeats(input.layout);
  const std::int64_t limit = (costs::round_trip_cost + costs::launch_cost / view.size()) / reads;
  const bool is_cheap = !costs_more_than(
      progress.dag, id, static_cast<int>(std::min(limit, costs::most_repeated_cost)));
  Dims order = core::memory_order(view);
  std::stable_partition(order.begin(), order.end(),
                        [&](std::int64_t axis) { return view.shape[axis] == 1; });
  for (int tries = is_cheap ? 2 : 0; tries > 0; --tries) {
    const Layout ordered = core::permuted(view, order);
    // All of a node is read in its own shape, which the views of its operands are sure to follow.
    const bool is_all =
        input.type == node.type && ordered.size() == node.size && ordered.is_contiguous();
    Input fused{input.type, is_all ? Layout::dense(node.shape) : ordered};
    Step trial = step;
    std::vector<Need> unmet;
    fuse_operand(progress, id, std::nullopt, fused, trial, unmet);
    if (fused.memory) {
      input.memory = fused.memory; // the node is a plain copy of a stored one
    } else if (fused.load) {
      const Strides strides = Layout::dense(ordered.shape).strides;
      for (std::size_t k = 0; k < order.size(); ++k)
        input.layout.strides[order[k]] = ordered.shape[k] == 1 ? 0 : strides[k];
      input.layout.offset = 0;
      input.load = std::move(fused.load);
    } else if (unmet.back().node == id) {
      std::swap(order[order.size() - 2], order.back());
      continue;
    }
    needs.insert(needs.end(), unmet.begin(), unmet.end());
    step = std::move(trial);
    return;
  }
  needs.push_back({id, Reason::Consumed});
}

Attempt plan_step(const Progress& progress, NodeId id, Step step, std::optional<Launch> store) {
  const Dag& dag = progress.dag;
  const Node& node = dag[id];
  step.subject = id;
  Invocation invocation{progress.traits, node, {}, {}, std::move(store), step};
  if (!invocation.store) invocation.output = memory_of(dag, id);

  std::vector<Need> needs;
  std::optional<NodeId> overwritten;
  for (const Operand& operand : node.operands) {
    const Use use = node.primitive->use_of(invocation.inputs.size());
    Input& input = invocation.inputs.emplace_back(Input{operand.type, operand.layout});
    if (use == Use::Overwritten) overwritten = operand.node;
    if (dag[operand.node].is_stored()) {
      input.memory = memory_of(dag, operand.node);
    } else if (use == Use::Fused) {
      fuse_operand(progress, operand.node, overwritten, input, step, needs);
    } else if (use == Use::Strided) {
      const std::int64_t reads = node.primitive->reads_of_each_item(invocation.inputs.size() - 1);
      fuse_strided_operand(progress, operand.node, reads, input, step, needs);
    } else {
      needs.push_back({operand.node, Reason::Consumed});
    }
  }
  if (!needs.empty()) return {.needs = std::move(needs)};

  if (overwritten) {
    const Facts& facts = dag[*overwritten].facts;
    if (facts.may_be_written ||
        (!progress.after(step).is_alive(*overwritten) && !facts.has_escaped)) {
      step.outputs.front().donor = overwritten;
    } else {
      step.commands.emplace_back(Copy{memory_of(dag, *overwritten), memory_of(dag, id)});
    }
  }
  for (const Input& input : invocation.inputs)
    invocation.map_work += input.load ? work_per_item(input.load->spec, progress.traits) : 0;
  if (invocation.store)
    invocation.map_work += work_per_item(invocation.store->spec, progress.traits);
  plan_both_forms(invocation);
  return {std::move(step)};
}

} // namespace

Attempt plan_primitive(const Progress& progress, const Need& result) {
  return plan_step(progress, result.node, progress.start_step({&result, 1}), std::nullopt);
}

bool fuses_into_primitive(const Progress& progress, const Lowering& lowering,
                          std::span<const Need> group) {
  if (lowering.needs.size() != 1 || lowering.fusion.columns != 0 ||
      lowering.fusion.stores.size() != group.size()) {
    return false;
  }
  const NodeId id = lowering.needs.front().node;
  const Node& node = progress.dag[id];
  if (node.kind != NodeKind::Primitive || !node.primitive->fuses_store() ||
      progress.dag[group.front().node].facts.unchecked) {
    return false;
  }
  const auto visit = std::ranges::find(lowering.visits, id, &Visit::node);
  return visit != lowering.visits.end() && visit->box == 0 && visit->type == node.type &&
         visit->map.size() == node.size && visit->map.is_contiguous() &&
         !progress.after(progress.start_step(group)).is_alive(id);
}

Attempt plan_primitive_with_store(const Progress& progress, Lowering& lowering,
                                  std::span<const Need> group) {
  const NodeId id = lowering.needs.front().node;
  // The load of the primitive's result becomes the function's input.
  Fusion& fusion = lowering.fusion;
  codegen::Instruction& load =
      fusion.instructions[std::ranges::find(lowering.visits, id, &Visit::node)->value];
  CLARET_ASSERT(load.code == Code::Load);
  load = {.code = Code::Input, .type = load.type};
  fusion.prune();
  std::optional<Launch> store = as_function(fusion, progress.traits);
  if (!store) return {.needs = std::move(lowering.needs)};

  Step step = progress.start_step(group);
  std::vector<Need> needs;
  note_computed(progress, lowering, step, needs);
  if (!needs.empty()) return {.needs = std::move(needs)};
  return plan_step(progress, id, std::move(step), std::move(store));
}

} // namespace claret::plan
