// Shares a kernel's rows and columns out among work-items.
#pragma once

#include "plan/launch.hpp"
#include "plan/traits.hpp"

namespace claret::plan {

/// Completes the schedule and geometry of a launch whose lanes are chosen. Returns how many parts
/// its columns had better be split into.
std::int64_t distribute(Launch& launch, const Traits& traits, bool several_passes);

} // namespace claret::plan
