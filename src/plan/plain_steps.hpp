// Gives a primitive's step its plain form: the primitive's kernels with nothing fused into them,
// between launches for its maps. Those kernels serve every program, and the maps can be
// interpreted.
#pragma once

#include "plan/primitive.hpp"

namespace claret::plan {

/// Adds the primitive's commands to the invocation's step, and a plain form if that would differ.
void plan_both_forms(Invocation& invocation);

} // namespace claret::plan
