#include "primitives/handwritten.hpp"

#include "plan/work.hpp"

#include <bit>

namespace claret::primitives {

std::int64_t group_size(const plan::Traits& traits) {
  const auto most = std::min(tuning::gpu::group, traits.max_work_group_size);
  return traits.gpu_schedule ? Int(std::bit_floor(static_cast<std::uint64_t>(most))).value : 0;
}

std::int64_t items_in_local_memory(const plan::Traits& traits, std::int64_t most,
                                   std::int64_t bytes_each, std::int64_t other_bytes) {
  const std::int64_t room = traits.local_memory_bytes - other_bytes;
  return (std::clamp<std::int64_t>(room / bytes_each, 1, most) - 1) | 1;
}

HandwrittenKernels::HandwrittenKernels(Invocation& invocation, Type index,
                                       codegen::HandwrittenSpec spec, std::int64_t largest_group)
    : invocation_(invocation), spec_(std::move(spec)),
      group_(std::min(group_size(invocation.traits), largest_group)) {
  spec_.wide = index == Type::UInt64;
  spec_.target = invocation.traits.target;
  spec_.constants.emplace_back("GROUP", group_);
}

void HandwrittenKernels::fuse(const char* name, const std::optional<plan::Launch>& map) {
  if (!map) return;
  // All of a program has indices of one width.
  plan::Launch& own = maps_.emplace_back(*map);
  own.spec.schedule.wide = spec_.wide;
  own.pack_arguments(invocation_.traits.max_argument_bytes / tuning::primitives::argument_share);
  spec_.maps.push_back({name, own.spec});
}

std::int64_t HandwrittenKernels::step_work() const {
  const std::int64_t own = spec_.op && spec_.op->snippet ? spec_.op->snippet->cost : 0;
  return (tuning::work::step + own) * plan::slowness_of(spec_.type, invocation_.traits);
}

std::int64_t HandwrittenKernels::most_steps() const {
  return plan::most_steps(step_work() + invocation_.map_work, invocation_.traits);
}

void HandwrittenKernels::launch_tasks(const char* kernel, std::int64_t tasks, std::int64_t steps,
                                      Arguments arguments) const {
  if (group_ > 0)
    return launch_groups(kernel, core::ceil_div(tasks, group_), group_ * steps,
                         std::move(arguments));
  const std::int64_t full = invocation_.traits.compute_units * tuning::cpu::items_per_core;
  const std::int64_t least_tasks = core::ceil_div(tuning::cpu::least_items, steps);
  const std::int64_t groups = std::min(full, core::ceil_div(tasks, least_tasks));
  launch_groups(kernel, groups, core::ceil_div(tasks, groups) * steps, std::move(arguments));
}

void HandwrittenKernels::launch_groups(const char* kernel, std::int64_t groups, std::int64_t steps,
                                       Arguments arguments) const {
  double work = static_cast<double>(groups) * static_cast<double>(steps * step_work());
  for (const plan::Launch& map : maps_) work += map.work;
  invocation_.step.commands.emplace_back(
      plan::HandwrittenLaunch{spec_, kernel, std::move(arguments), maps_, groups, group_, work});
}

} // namespace claret::primitives
