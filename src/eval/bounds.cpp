#include "eval/bounds.hpp"

#include "eval/planner.hpp"
#include "eval/tuning.hpp"

#include <algorithm>

namespace claret::evaluation {
namespace {

/// The true figures for a graph, with each node counted once.
struct Census {
  std::uint64_t walk;
  std::int64_t ops = 0;
  std::int64_t pinned_bytes = 0;
  /// The part of those that no array holds.
  std::int64_t orphaned_bytes = 0;

  /// Also brings each node's depth up to date.
  void count(const NodePtr& node) {
    if (std::exchange(node->walk, walk) == walk) return;
    if (node->kind == NodeKind::Stored) {
      pinned_bytes += node->bytes();
      if (graph::holders(node) == 0) orphaned_bytes += node->bytes();
    }
    if (node->arity > 0) ++ops;
    node->bounds.depth = 0;
    for (const graph::Edge& edge : node->operands()) {
      count(edge.value().node);
      node->bounds.depth = std::max(node->bounds.depth, edge.node().bounds.depth + 1);
    }
  }
};

/// The smallest value in the upper half of the longest path. A cut there spares the broadcast
/// intermediates between a loop's reductions.
NodePtr cut_point(const NodePtr& top) {
  const NodePtr* best = &top;
  for (const NodePtr* node = &top; 2 * (*node)->bounds.depth > top->bounds.depth;) {
    if ((*node)->size < (*best)->size) best = node;
    const auto depth = [](const graph::Edge& edge) { return edge.node().bounds.depth; };
    node = &std::ranges::max_element((*node)->operands(), {}, depth)->value().node;
  }
  return *best;
}

} // namespace

void enforce_bounds(Engine& engine, const NodePtr& node) {
  const Traits& limits = engine.traits();
  graph::Bounds& bounds = node->bounds;
  if (bounds.depth < limits.max_depth && bounds.ops < limits.max_ops &&
      bounds.pinned_bytes <= limits.max_pinned_bytes) {
    return;
  }
  // The bounds count shared nodes many times, so a census decides. Cutting at half the limit once
  // that has been reached keeps a graph with much sharing from having a census at every op.
  const std::int64_t max_ops = bounds.ops < limits.max_ops ? limits.max_ops : limits.max_ops / 2;
  while (node->arity > 0) {
    Census census{engine.next_serial()};
    census.count(node);
    bounds.ops = census.ops;
    bounds.pinned_bytes = census.pinned_bytes;
    if (census.orphaned_bytes >
        std::max(limits.max_pinned_bytes, tuning::pinned_gain * node->bytes())) {
      evaluate(engine, node, Reason::GraphLimit);
    } else if (bounds.depth >= limits.max_depth || census.ops >= max_ops) {
      evaluate(engine, cut_point(node), Reason::GraphLimit);
    } else {
      return;
    }
  }
}

} // namespace claret::evaluation
