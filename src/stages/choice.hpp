// Decides how many of a run's launches share a pass. Whatever it decides, the bits are the same.
#pragma once

#include "stages/tiling.hpp"

namespace claret::stages {

/// Commands that follow each other on a queue.
struct Run {
  std::vector<Member> members{};
  /// By buffer, how many members come before the point where its items are no longer needed.
  std::vector<std::size_t> needed_until{};
  /// If they are steps of a loop, the members of each step, and otherwise 0.
  std::size_t period = 0;
};

struct Choice {
  /// The first members, which the choice is about.
  std::size_t length = 0;
  /// The microseconds that they take one by one, which is how they run if there is no pass.
  double time_alone = 0;
  std::optional<Pass> pass{};
  /// The pass's work, and the microseconds that it saves.
  double work = 0;
  double gain = 0;
  Limit limit = Limit::End;
};

Choice choose(const Run& run, const plan::Traits& traits);

/// An estimate in microseconds, for a launch that runs by itself.
double time_alone(const plan::Launch& launch, const plan::Traits& traits);

} // namespace claret::stages
