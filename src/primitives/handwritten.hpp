// Adds launches of the kernels in a primitive's .cl file to a step.
#pragma once

#include "plan/tuning.hpp"
#include "primitives/operands.hpp"

namespace claret::primitives {

using plan::Invocation;
using plan::Memory;
namespace tuning = plan::tuning;

/// The work-items in a group on a GPU, and 0 on a CPU.
std::int64_t group_size(const plan::Traits& traits);

/// The largest odd count up to `most` for which count * bytes_each + other_bytes fits in local
/// memory.
std::int64_t items_in_local_memory(const plan::Traits& traits, std::int64_t most,
                                   std::int64_t bytes_each, std::int64_t other_bytes);

/// A new scratch buffer of the invocation's step.
inline Memory scratch(Invocation& invocation, std::int64_t items, Type type) {
  return invocation.step.scratch.add(items * core::size_of(type));
}

/// One .cl file, for some types and with some maps fused into it.
class HandwrittenKernels {
public:
  using Arguments = std::vector<plan::HandwrittenLaunch::Argument>;

  /// On a GPU, a group has no more than `largest_group` work-items.
  HandwrittenKernels(Invocation& invocation, Type index, codegen::HandwrittenSpec spec,
                     std::int64_t largest_group = tuning::gpu::group);

  /// Defines the macro `name` of the source, if there is a map for it to call.
  void fuse(const char* name, const std::optional<plan::Launch>& map);

  /// How many steps a work-item may take in one launch, if it calls each fused map in each.
  std::int64_t most_steps() const;

  /// For a kernel that loops with FOR_TASKS. `steps` is roughly the work in each task, where a step
  /// loads an item or two and does a little with them.
  void launch_tasks(const char* kernel, std::int64_t tasks, std::int64_t steps,
                    Arguments arguments) const;
  /// Here `steps` is the work in each group.
  void launch_groups(const char* kernel, std::int64_t groups, std::int64_t steps,
                     Arguments arguments) const;

private:
  std::int64_t step_work() const;

  Invocation& invocation_;
  codegen::HandwrittenSpec spec_;
  std::int64_t group_;
  std::vector<plan::Launch> maps_;
};

/// Calls launch(begin, end) for each stretch of a serial loop, in order. A stretch has `most`
/// rounds, but at least one.
template <class Launch>
void in_stretches(std::int64_t rounds, std::int64_t most, const Launch& launch) {
  const std::int64_t length = std::max<std::int64_t>(std::min(most, rounds), 1);
  for (std::int64_t begin = 0; begin < rounds; begin += length)
    launch(begin, std::min(begin + length, rounds));
}

/// For a buffer argument that a kernel does not use.
inline constexpr std::optional<Memory> no_buffer;

} // namespace claret::primitives
