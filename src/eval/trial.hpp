// Builds a user's snippet on its own, before it joins the graph. Its errors then belong to the call
// that brought it, and it cannot fail the evaluation of whatever it is fused with.
#pragma once

#include "eval/engine.hpp"

namespace claret::evaluation {

/// Throws BuildError, quoting the user's lines.
void try_building(Engine& engine, const core::SnippetPtr& snippet);

} // namespace claret::evaluation
