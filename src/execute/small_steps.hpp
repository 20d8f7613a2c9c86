// Runs the steps of plan/small_step.hpp, and keeps their plans by their forms.
#pragma once

#include "execute/plan_cache.hpp"

namespace claret::execute {

/// Stores the root, and returns true, if it needs only small steps. The other arguments are those
/// of SmallStep::take(). If it returns false, it may still have stored some reductions below the
/// root. With `awaited`, it may instead return true with the builds that it needs listed there.
bool try_small_steps(Engine& engine, Node& root, Reason reason, const Node* writable,
                     std::vector<runtime::BuildPtr>* awaited);

} // namespace claret::execute
