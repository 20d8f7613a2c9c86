// Describes plans and their launches, for explain() and for profiles.
#pragma once

#include "plan/plan.hpp"
#include "runtime/activity.hpp"

namespace claret::execute {

/// Lists each command of a plan, with its reason and its source. `nodes` are the graph's, by id.
std::string describe(const plan::Plan& plan, std::span<graph::Node* const> nodes,
                     std::string_view device);

runtime::Activity activity_of(const plan::Step& step, const plan::Launch& launch);

/// `call` is the name of the function that made the primitive.
runtime::Activity activity_of(const plan::Step& step, const plan::HandwrittenLaunch& launch,
                              const char* call);

} // namespace claret::execute
