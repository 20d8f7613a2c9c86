#include "plan/joint_steps.hpp"

#include "plan/tuning.hpp"

#include <algorithm>

namespace claret::plan {
namespace {

const Launch& launch_of(const Step& step) {
  return std::get<Launch>(step.commands.front());
}

bool can_be_joined(const Step& step, const Dag& dag, const Traits& traits) {
  if (step.commands.size() != 1 || !std::holds_alternative<Launch>(step.commands.front()))
    return false;
  const Launch& launch = launch_of(step);
  // Once joined, all outputs would share their fault records, and be blamed for each other.
  const auto is_unchecked = [&](const Output& output) { return dag[output.node].facts.unchecked; };
  const bool is_brief =
      launch.work * tuning::joints::max_parts <= static_cast<double>(traits.max_launch_work);
  return launch.spec.schedule.on_gpu() && is_brief && codegen::can_be_part(launch.spec) &&
         launch.traffic <= tuning::joints::max_traffic && step.scratch.bytes.empty() &&
         !launch.check && std::ranges::none_of(step.outputs, is_unchecked);
}

/// Whether `writer` writes a buffer that `other` reads or writes.
bool disturbs(const Step& writer, const Step& other) {
  const auto is_used = [&](NodeId id) {
    return std::ranges::count(launch_of(other).buffers, id) > 0 ||
           std::ranges::count(other.outputs, id, &Output::donor) > 0;
  };
  return std::ranges::any_of(writer.outputs, [&](const Output& output) {
    return is_used(output.node) || (output.donor && is_used(*output.donor));
  });
}

/// How many steps from the start of these can share a launch.
std::size_t joinable_length(std::span<const Step> steps, const Dag& dag, const Traits& traits) {
  std::size_t length = 0;
  std::int64_t argument_bytes = 0;
  for (; length < std::min(steps.size(), tuning::joints::max_parts); ++length) {
    const Step& step = steps[length];
    if (!can_be_joined(step, dag, traits)) break;
    argument_bytes += launch_of(step).argument_bytes();
    const auto is_compatible = [&](const Step& earlier) {
      return launch_of(earlier).spec.schedule.wide == launch_of(step).spec.schedule.wide &&
             !disturbs(earlier, step) && !disturbs(step, earlier);
    };
    if (argument_bytes > std::min(traits.max_argument_bytes, tuning::joints::max_argument_bytes) ||
        !std::ranges::all_of(steps.first(length), is_compatible)) {
      break;
    }
  }
  return length;
}

/// Whether a batch might take the step. That would spare more launches, since the steps of a batch
/// may depend on each other.
bool may_be_batched(const Step& step, const Traits& traits) {
  namespace batches = tuning::batches;
  const Launch& launch = launch_of(step);
  const std::int64_t most_rows =
      launch.spec.schedule.rank() == 1
          ? batches::max_wide_rows
          : batches::factor_after_tiny * batches::gpu_rounds * batches::gpu_group;
  return traits.batches && launch.geometry.rows <= most_rows;
}

/// Errors and descriptions give the call and the reason of the first step.
Step joined(std::span<Step> steps) {
  Step whole{steps.front().subject, steps.front().reason, steps.front().scratch};
  JointLaunch joint;
  for (Step& step : steps) {
    Launch& part = std::get<Launch>(step.commands.front());
    joint.spec.parts.push_back(part.spec);
    joint.spec.group_size = std::max<std::int64_t>(joint.spec.group_size, part.spec.schedule.group);
    joint.parts.push_back(std::move(part));
    whole.outputs.insert(whole.outputs.end(), step.outputs.begin(), step.outputs.end());
    whole.computed.insert(whole.computed.end(), step.computed.begin(), step.computed.end());
  }
  whole.commands.emplace_back(std::move(joint));
  return whole;
}

} // namespace

Plan with_joint_launches(Plan plan, const Dag& dag, const Traits& traits) {
  Plan result;
  for (std::span<Step> left = plan; !left.empty();) {
    const std::span<Step> run = left.first(joinable_length(left, dag, traits));
    const bool pays = run.size() > 1 && !std::ranges::all_of(run, [&](const Step& step) {
                        return may_be_batched(step, traits);
                      });
    result.push_back(pays ? joined(run) : std::move(left.front()));
    left = left.subspan(pays ? run.size() : 1);
  }
  return result;
}

} // namespace claret::plan
