// Turns pending nodes into a sequence of steps.
#pragma once

#include "eval/engine.hpp"
#include "eval/reason.hpp"

#include <functional>
#include <span>

namespace claret::evaluation {

struct Step;

/// Launches what it takes to store these nodes. Those of one shape share a kernel.
void evaluate(Engine& engine, std::span<const NodePtr> nodes, Reason reason = Reason::Asked);

inline void evaluate(Engine& engine, const NodePtr& node, Reason reason = Reason::Asked) {
  if (node->kind != NodeKind::Stored) evaluate(engine, std::span(&node, 1), reason);
}

/// Shows `observe` the steps that evaluate() would take, and takes none.
void rehearse(Engine& engine, std::span<const NodePtr> nodes,
              const std::function<void(const Step&)>& observe);

/// Computes `source` straight into a view of the stored node `target`, unless it reads items there
/// that the kernel might already have overwritten. Returns whether it did.
bool evaluate_into(Engine& engine, const NodePtr& source, Node& target, const core::Layout& layout);

/// Whether a pending value that is asked for a second time had better be stored.
bool is_worth_storing(const Engine& engine, const Node& node);

} // namespace claret::evaluation
