// Plans steps whose work is one generated kernel.
#pragma once

#include "plan/lowering.hpp"
#include "plan/progress.hpp"

namespace claret::plan {

/// Plans a kernel that computes all items of some nodes of one shape.
Attempt plan_kernel(const Progress& progress, std::span<const Need> group);

// The stages of that, for the planners of other steps. Each may add to the lowering's needs, and
// then the step is of no use.

/// Adds the values that the kernel computes on its way and that should not be computed again to the
/// step's outputs, and lists the others that stay alive. Returns the liveness after the step.
Liveness add_side_outputs(const Progress& progress, Lowering& lowering, Step& step);

/// Lets outputs take over the buffers of inputs that die in the step, where that is safe.
void choose_donors(const Progress& progress, const Lowering& lowering, const Liveness& after,
                   Step& step);

/// Schedules the lowering's fusion, which it consumes, and adds the launches to the step.
void add_launches(const Progress& progress, Lowering& lowering, Step& step);

/// The step, unless the lowering has needs.
Attempt conclude(Lowering& lowering, Step step);

} // namespace claret::plan
