// Builds a user's snippet on its own, before it joins the graph. Its errors then belong to the call
// that brought it, and it cannot fail the evaluation of whatever it is fused with.
#pragma once

#include "execute/engine.hpp"

namespace claret::execute {

/// Throws BuildError, quoting the user's lines.
void validate_snippet(Engine& engine, const core::SnippetPtr& snippet);

} // namespace claret::execute
