// Keeps pending graphs small, however long a program goes without reading a result, and cuts the
// graph of a loop at the same places in every step, so that the loop settles on a few kernels.
//
// Every rule looks at structure alone. A loop shows itself in two ways: an array is replaced by a
// value made from it, which is then called state; and kernels that must run one after another pile
// up. Once they have, each value that is sure to be stored is evaluated as soon as it is read.
#pragma once

#include "execute/engine.hpp"
#include "plan/trace.hpp"

namespace claret::execute {

/// Is called for each new node that an array gets, and evaluates part of its graph if a rule says
/// so.
void enforce_graph_limits(Engine& engine, const NodePtr& node);

/// Is called when an array stops referring to `old`. `replacement` is its new value, or null if the
/// array has gone.
void pass_on_state(Engine& engine, const NodePtr& old, Node* replacement) noexcept;

/// Is called where a step is known to end. It stores the state, unless the next step could still
/// share its kernel.
void end_step(Engine& engine, std::span<const NodePtr> state);

/// Whether the nodes of a trace are those of a loop, or have been computed before.
bool shows_loop(std::span<Node* const> nodes);

/// The pending values outside a trace that keep its dropped inputs alive, and had better be stored
/// with it. Outside a loop, those are only the small readers that stand in the way of a write in
/// place. `walk` is the tracer's.
std::vector<Node*> values_beside(Engine& engine, const plan::Tracer& tracer, std::uint64_t walk,
                                 std::span<const NodePtr> roots, bool in_loop);

} // namespace claret::execute
