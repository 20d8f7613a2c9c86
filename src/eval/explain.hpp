// Describes the kernels that an evaluation would launch.
#pragma once

#include "eval/engine.hpp"

#include <span>
#include <string>

namespace claret::evaluation {

std::string explain(Engine& engine, std::span<const NodePtr> nodes);

} // namespace claret::evaluation
