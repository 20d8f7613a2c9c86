#include "plan/plain_steps.hpp"

#include "plan/scheduler.hpp"

#include <algorithm>

namespace claret::plan {
namespace {

using codegen::Code;

Fusion fusion_of(const Launch& function) {
  Fusion fusion;
  fusion.boxes = function.boxes;
  fusion.instructions = function.spec.instructions;
  fusion.origins = function.origins;
  fusion.walks = function.walks;
  fusion.stores = function.spec.stores;
  fusion.snippets = function.spec.snippets;
  return fusion;
}

Memory scratch_for(const Fusion& fusion, Type type, Step& step) {
  return step.scratch.add(core::product(fusion.extents()) * core::size_of(type));
}

void add_launch(Fusion map, const Traits& traits, Step& step) {
  Launch launch = std::move(schedule(std::move(map), traits, step.scratch).front());
  launch.pack_arguments(traits.max_argument_bytes); // as a function, it had room for far fewer
  step.commands.emplace_back(std::move(launch));
}

/// Stores what an input's function would load.
void unfuse_load(Input& input, const Traits& traits, Step& step) {
  if (!input.load) return;
  Fusion map = fusion_of(*input.load);
  const Memory items = scratch_for(map, input.type, step);
  map.add_store(static_cast<codegen::Id>(map.instructions.size() - 1), items,
                core::Layout::dense(map.extents()));
  add_launch(std::move(map), traits, step);
  input.memory = items;
  input.load.reset();
}

/// The map of a store function, which loads what the primitive has written to `results`.
Fusion unfused_store(const Launch& store, std::optional<Memory>& results, Step& step) {
  Fusion map = fusion_of(store);
  codegen::Instruction& input =
      *std::ranges::find(map.instructions, Code::Input, &codegen::Instruction::code);
  results = scratch_for(map, input.type, step);
  input.code = Code::Load;
  input.access =
      map.add_walk(Walk::Use::Load, *results, input.type, core::Layout::dense(map.extents()));
  return map;
}

} // namespace

void plan_both_forms(Invocation& invocation) {
  const Primitive& primitive = *invocation.node.primitive;
  if (invocation.map_work == 0 && primitive.plain_slowness() == 1)
    return primitive.plan(invocation);

  Step step = invocation.step;
  Invocation plain{invocation.traits,   invocation.node,
                   invocation.inputs,   invocation.output,
                   std::nullopt,        step,
                   invocation.map_work, true};
  for (Input& input : plain.inputs) unfuse_load(input, plain.traits, step);
  std::optional<Fusion> store;
  if (invocation.store) store = unfused_store(*invocation.store, plain.output, step);
  primitive.plan(plain);
  if (store) add_launch(std::move(*store), plain.traits, step);

  primitive.plan(invocation);
  for (const Command& command : step.commands) {
    if (const auto* const own = std::get_if<HandwrittenLaunch>(&command))
      invocation.step.plain_work += own->work * (primitive.plain_slowness() - 1);
  }
  invocation.step.plain = std::make_shared<const Step>(std::move(step));
}

} // namespace claret::plan
