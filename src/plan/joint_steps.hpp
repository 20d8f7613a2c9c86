// Joins neighbouring steps that do not depend on each other, so that they share one launch. A GPU
// takes less time over a step of moderate size than the host takes to launch it.
#pragma once

#include "plan/plan.hpp"
#include "plan/traits.hpp"

namespace claret::plan {

Plan with_joint_launches(Plan plan, const Dag& dag, const Traits& traits);

} // namespace claret::plan
