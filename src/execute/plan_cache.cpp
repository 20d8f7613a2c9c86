#include "execute/plan_cache.hpp"

#include "plan/planner.hpp"

#include <claret/error.hpp>

#include <algorithm>

namespace claret::execute {
namespace {

bool has_joint_launch(const plan::Plan& plan) {
  return std::ranges::any_of(plan, [](const plan::Step& step) {
    return !step.commands.empty() &&
           std::holds_alternative<plan::JointLaunch>(step.commands.front());
  });
}

} // namespace

Executable with_kernels(Engine& engine, plan::Plan plan, std::span<Node* const> nodes) {
  const auto kernels_of = [&](const plan::Step& step) {
    std::vector<KernelPtr> kernels;
    kernels.reserve(step.commands.size());
    for (const plan::Command& command : step.commands)
      kernels.push_back(engine.kernels().kernel_for(command, nodes[step.subject]->name));
    return kernels;
  };
  Executable executable{std::move(plan)};
  executable.kernels.reserve(executable.plan.size());
  for (const plan::Step& step : executable.plan)
    executable.kernels.push_back(
        {kernels_of(step), step.plain ? kernels_of(*step.plain) : std::vector<KernelPtr>()});
  return executable;
}

std::shared_ptr<const Executable> PlanCache::find(Engine& engine, const plan::Trace& trace,
                                                  std::span<Node* const> nodes,
                                                  std::vector<runtime::BuildPtr>* awaited) {
  const auto make = [&](const plan::Traits& traits) {
    return std::make_shared<Executable>(
        with_kernels(engine, plan::make_plan(plan::decode(trace), traits), nodes));
  };
  plan::Traits traits = engine.traits();
  traits.joints = traits.joints && engine.tiers().may_build();
  std::shared_ptr<Executable> executable = entries_.get(trace, [&] { return make(traits); });
  for (;;) {
    try {
      // A compiled function is sure to run again, and its tape keeps the way that is chosen now.
      const std::optional<std::int64_t> limit =
          engine.tiers().prepare(*executable, engine.tape != nullptr, awaited);
      if (!limit) return executable;
      traits.limit_groups_to(*limit);
    } catch (const Error&) {
      // A joint kernel only saves launches, and is the likeliest to be too much for a compiler.
      if (!has_joint_launch(executable->plan)) throw;
      traits.joints = false;
    }
    executable = make(traits);
    entries_.get(trace, [&] { return executable; }) = executable;
  }
}

} // namespace claret::execute
