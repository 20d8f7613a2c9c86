// Turns a pending graph into a plan. It is a pure function, and touches no device.
#pragma once

#include "plan/plan.hpp"
#include "plan/traits.hpp"

namespace claret::plan {

Plan make_plan(Request request, const Traits& traits);

} // namespace claret::plan
