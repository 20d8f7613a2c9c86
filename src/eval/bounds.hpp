// Keeps pending graphs small, however long a program goes without reading a result.
#pragma once

#include "eval/engine.hpp"

namespace claret::evaluation {

/// Evaluates part of the graph below a new node if that has grown past a limit. The rule looks at
/// structure alone, so a steady loop is cut at the same places and settles on a few kernels.
void enforce_bounds(Engine& engine, const NodePtr& node);

} // namespace claret::evaluation
