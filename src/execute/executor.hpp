// Runs a plan: binds buffers to its slots, and enqueues its commands.
#pragma once

#include "execute/plan_cache.hpp"

namespace claret::execute {

/// `nodes` are the graph's nodes, by the ids that the plan knows them by. Afterwards the outputs of
/// all steps are stored. If it throws, those of the failed step and of later ones are still
/// pending. `is_cut` says that a loop is being evaluated piece by piece.
void run(Engine& engine, const Executable& executable, std::span<Node* const> nodes, bool is_cut);

} // namespace claret::execute
