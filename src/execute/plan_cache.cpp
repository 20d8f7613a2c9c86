#include "execute/plan_cache.hpp"

#include "plan/planner.hpp"

#include <claret/error.hpp>

#include <algorithm>

namespace claret::execute {
namespace {

/// The work-group size of a launch, or nothing for another command.
std::optional<std::int64_t> group_size_of(const plan::Command& command) {
  if (const auto* fused = std::get_if<plan::Launch>(&command)) return fused->spec.schedule.group;
  if (const auto* own = std::get_if<plan::HandwrittenLaunch>(&command)) return own->group_size;
  if (const auto* joint = std::get_if<plan::JointLaunch>(&command)) return joint->spec.group_size;
  return std::nullopt;
}

/// The limit of the first kernel that does not allow the work-groups that the plan asks for.
std::optional<std::int64_t> exceeded_group_limit(const Executable& executable) {
  auto kernel = executable.kernels.begin();
  for (const plan::Step& step : executable.plan) {
    for (const plan::Command& command : step.commands) {
      const std::optional<std::int64_t> size = group_size_of(command);
      if (!size) continue;
      const std::int64_t limit = (*kernel++)->group_limit;
      if (*size > limit) return limit;
    }
  }
  return std::nullopt;
}

bool has_joint_launch(const plan::Plan& plan) {
  return std::ranges::any_of(plan, [](const plan::Step& step) {
    return !step.commands.empty() &&
           std::holds_alternative<plan::JointLaunch>(step.commands.front());
  });
}

} // namespace

std::shared_ptr<const Executable> PlanCache::find(Engine& engine, const plan::Trace& trace,
                                                  std::span<Node* const> nodes) {
  return entries_.get(trace, [&] {
    // A kernel's own limit on its work-groups is known only once it is built.
    for (plan::Traits traits = engine.traits();;) {
      auto executable = std::make_shared<Executable>();
      executable->plan = plan::make_plan(plan::decode(trace), traits);
      try {
        executable->kernels = engine.kernels().kernels_for(executable->plan, nodes);
      } catch (const Error&) {
        // A joint kernel only saves launches, and is the likeliest to be too much for a compiler.
        if (!has_joint_launch(executable->plan)) throw;
        traits.joints = false;
        continue;
      }
      const std::optional<std::int64_t> limit = exceeded_group_limit(*executable);
      if (!limit) return executable;
      traits.limit_groups_to(*limit);
    }
  });
}

} // namespace claret::execute
