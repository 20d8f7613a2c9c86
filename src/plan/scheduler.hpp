// Decides how a fused kernel is spread over lanes, work-items and launches.
#pragma once

#include "plan/launch.hpp"
#include "plan/traits.hpp"

namespace claret::plan {

/// Gives one launch, or two for a reduction with too few rows to fill the device. It gives none if
/// such a reduction cannot be split, because its columns are passed over again afterwards.
std::vector<Launch> schedule(Fusion fusion, const Traits& traits, Scratch& scratch);

/// Describes a fusion without reductions as a function of one row-major position, which the kernel
/// of a primitive can call.
Launch schedule_as_function(Fusion fusion, const Traits& traits);

} // namespace claret::plan
