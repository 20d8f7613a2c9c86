#include "plan/work.hpp"

#include "plan/tuning.hpp"

#include <algorithm>

namespace claret::plan {

std::int64_t slowness_of(Type type, const Traits& traits) {
  return core::needs_doubles(type) && !traits.fast_doubles ? tuning::work::slow_double_factor : 1;
}

std::int64_t work_per_item(std::span<const codegen::Instruction> instructions,
                           const Traits& traits) {
  std::int64_t work = 0;
  for (const codegen::Instruction& instruction : instructions) {
    if (instruction.has_snippet()) continue;
    const bool applies = instruction.code == codegen::Code::Apply;
    const bool computes = applies || instruction.code == codegen::Code::Reduce;
    work += (applies ? core::info(instruction.op).cost : 1) *
            (computes ? slowness_of(instruction.type, traits) : 1);
  }
  return work;
}

std::int64_t work_per_item(const codegen::KernelSpec& spec, const Traits& traits) {
  std::int64_t work = work_per_item(spec.instructions, traits);
  for (const codegen::Instruction& instruction : spec.instructions) {
    if (instruction.has_snippet())
      work += spec.snippets[instruction.which]->cost * slowness_of(instruction.type, traits);
  }
  return std::max<std::int64_t>(work, 1);
}

std::int64_t most_steps(std::int64_t step_work, const Traits& traits) {
  return std::max<std::int64_t>(traits.max_item_work / step_work, 1);
}

std::int64_t groups_per_slice(std::int64_t groups, double work, const Traits& traits) {
  const double share = static_cast<double>(traits.max_launch_work) / work;
  if (share >= 1) return groups;
  const auto most = static_cast<std::int64_t>(share * static_cast<double>(groups));
  // With as many for each compute unit, none waits for the others at the end of a slice.
  return most > traits.compute_units ? most - most % traits.compute_units
                                     : std::max<std::int64_t>(most, 1);
}

} // namespace claret::plan
