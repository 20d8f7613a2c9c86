// Runs a plan: binds buffers to its slots, and enqueues its commands or puts them on a tape.
#pragma once

#include "execute/plan_cache.hpp"

namespace claret::execute {

/// `nodes` are the graph's nodes, by the ids that the plan knows them by. Afterwards the outputs of
/// all steps are stored. If it throws, those of the failed step and of later ones are still
/// pending. `is_cut` says that a loop is being evaluated piece by piece.
void run(Engine& engine, const std::shared_ptr<const Executable>& executable,
         std::span<Node* const> nodes, bool is_cut);

/// Runs a copy or a fill that belongs to no plan.
void run(Engine& engine, const char* name, plan::Command what,
         std::initializer_list<runtime::Buffer*> buffers);

/// Runs such a copy of all the items of a stored node.
void copy_stored(Engine& engine, const Node& from, runtime::Buffer& to);

} // namespace claret::execute
