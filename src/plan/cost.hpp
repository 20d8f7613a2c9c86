// Estimates of what it costs to compute a pending node again, and to store it.
#pragma once

#include "plan/dag.hpp"
#include "plan/traits.hpp"

namespace claret::plan {

/// Whether computing one item of a node from stored values costs more than `limit`.
bool costs_more_than(const Dag& dag, NodeId id, int limit);

/// Whether a node that a kernel reads through several overlapping views had better be stored first.
bool is_too_costly_to_repeat(const Dag& dag, NodeId id);

/// Whether a pending value that is needed a second time had better be stored.
bool is_worth_storing(const Dag& dag, NodeId id, const Traits& traits);

/// For each node, whether a backward pass needs it, and had better load it than compute it again.
std::vector<bool> find_costly_residuals(const Dag& dag, const Traits& traits);

} // namespace claret::plan
