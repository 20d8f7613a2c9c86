// Evaluates pending nodes: traces their graph, finds its plan, and runs that.
#pragma once

#include "execute/engine.hpp"

#include <span>
#include <string>

namespace claret::execute {

/// Launches what it takes to store these nodes. Those of one shape share a kernel.
void evaluate(Engine& engine, std::span<const NodePtr> nodes, Reason reason = Reason::Asked);

inline void evaluate(Engine& engine, const NodePtr& node, Reason reason = Reason::Asked) {
  if (node->kind != NodeKind::Stored) evaluate(engine, std::span(&node, 1), reason);
}

/// The same for a call that holds nothing else of the graph. If it has to wait for builds, it lets
/// other threads use the queue meanwhile.
void evaluate_unlocking(Engine& engine, std::span<const NodePtr> nodes);

/// Evaluates an Update, or a primitive that overwrites its first operand, in that operand's own
/// buffer. The caller must have made sure that no other node can tell.
void evaluate_in_place(Engine& engine, const NodePtr& writer);

/// Stores some nodes of a loop, and the loop's state with them.
void cut_at(Engine& engine, std::span<const NodePtr> nodes, Reason reason);

inline void cut_at(Engine& engine, const NodePtr& node, Reason reason) {
  cut_at(engine, std::span(&node, 1), reason);
}

/// The same, but for whatever the node's own kernel would need. The node stays pending.
void cut_below(Engine& engine, const NodePtr& node);

/// Describes the plan that evaluate() would run, and runs nothing.
std::string explain(Engine& engine, std::span<const NodePtr> nodes);

} // namespace claret::execute
