// Describes the kernels that an evaluation would launch.
#pragma once

#include "eval/engine.hpp"
#include "eval/step.hpp"
#include "runtime/activity.hpp"

#include <span>
#include <string>

namespace claret::evaluation {

std::string explain(Engine& engine, std::span<const NodePtr> nodes);

/// A launch, as a profile shows it.
runtime::Activity activity_of(const Step& step, const Launch& launch);

} // namespace claret::evaluation
