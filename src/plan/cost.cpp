#include "plan/cost.hpp"

#include "plan/tuning.hpp"

namespace claret::plan {
namespace {

/// What is left of `budget` after paying for one item of a node. It stops counting below zero.
int spend(const Dag& dag, NodeId id, int budget) {
  const Node& node = dag[id];
  switch (node.kind) {
    case NodeKind::Constant:
    case NodeKind::Unset: return budget;
    case NodeKind::Reduce:
    case NodeKind::Primitive: return -1;
    case NodeKind::Gather: return spend(dag, node.operands[1].node, budget - tuning::gather_cost);
    case NodeKind::Apply: budget -= core::info(node.op).cost; break;
    case NodeKind::Call: budget -= node.snippet->cost; break;
    default: budget -= 1;
  }
  for (const Operand& operand : node.operands) {
    if (budget >= 0) budget = spend(dag, operand.node, budget);
  }
  return budget;
}

/// Bytes of the stored values that a node is computed from, and of the `generated` ones such as
/// ranges if those count. It stops counting at `enough`, or when it has visited `budget` edges.
std::int64_t input_bytes(const Dag& dag, NodeId id, bool generated, std::int64_t enough,
                         std::int64_t& budget) {
  std::int64_t bytes = 0;
  for (const Operand& operand : dag[id].operands) {
    if (bytes >= enough || --budget < 0) break;
    const Node& input = dag[operand.node];
    const bool is_base = dag[id].kind == NodeKind::Update && &operand == dag[id].operands.data();
    if (input.is_stored() || (generated && input.operands.empty())) {
      bytes +=
          is_base ? input.bytes() : operand.layout.distinct_size() * core::size_of(operand.type);
    } else {
      bytes += input_bytes(dag, operand.node, generated, enough - bytes, budget);
    }
  }
  return bytes;
}

} // namespace

bool costs_more_than(const Dag& dag, NodeId id, int limit) {
  return spend(dag, id, limit) < 0;
}

bool is_too_costly_to_repeat(const Dag& dag, NodeId id) {
  // A value that the program holds is likely to be stored in the end anyway.
  const Node& node = dag[id];
  return costs_more_than(
      dag, id, node.facts.is_held ? tuning::cheap_cost : tuning::most_recomputed_cost(node.size));
}

bool is_worth_storing(const Dag& dag, NodeId id, const Traits& traits) {
  const Node& node = dag[id];
  if (node.operands.empty()) return false;
  const bool modest = node.bytes() <= traits.max_pinned_bytes;
  if (modest && costs_more_than(dag, id, tuning::broadcast_cost)) return true;
  // A cheap or huge value that is much larger than its inputs, like an outer product, stays
  // pending.
  const std::int64_t enough = core::ceil_div(node.bytes(), tuning::broadcast_repeats);
  std::int64_t budget = tuning::max_ops;
  return input_bytes(dag, id, modest, enough, budget) >= enough;
}

} // namespace claret::plan
