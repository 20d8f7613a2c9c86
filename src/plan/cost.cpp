#include "plan/cost.hpp"

#include "plan/tuning.hpp"

#include <algorithm>

namespace claret::plan {
namespace {

/// No limit is as high.
constexpr int endless_cost = 1 << 16;

/// What one item of a node costs, given the operands that it reads item by item.
int own_cost(const Node& node) {
  switch (node.kind) {
    case NodeKind::Constant:
    case NodeKind::Unset: return 0;
    case NodeKind::Reduce:
    case NodeKind::Primitive: return endless_cost;
    case NodeKind::Gather: return tuning::gather_cost;
    case NodeKind::Apply: return core::info(node.op).cost;
    case NodeKind::Call: return node.snippet->cost;
    default: return 1;
  }
}

std::span<const Operand> inputs_of(const Node& node) {
  return std::span(node.operands).subspan(node.kind == NodeKind::Gather ? 1 : 0);
}

/// What is left of `budget` after paying for one item of a node. It stops counting below zero.
int spend(const Dag& dag, NodeId id, int budget) {
  budget -= own_cost(dag[id]);
  for (const Operand& operand : inputs_of(dag[id])) {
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

std::vector<bool> find_costly_residuals(const Dag& dag, const Traits& traits) {
  std::vector<bool> is_kept(dag.size());
  if (std::ranges::none_of(dag, &Node::is_residual)) return is_kept;
  // A cost counts from the nearest values that will be in memory.
  std::vector<int> costs(dag.size());
  for (NodeId id = 0; id < dag.size(); ++id) {
    const Node& node = dag[id];
    int cost = own_cost(node);
    for (const Operand& operand : inputs_of(node)) {
      // One that is broadcast could be stored in far less room than this one.
      const bool is_broadcast = operand.layout.distinct_size() < operand.layout.size();
      cost = std::min(cost + (is_broadcast ? 1 : costs[operand.node]), endless_cost);
    }
    is_kept[id] = node.is_residual && cost > tuning::derivatives::most_recomputed_cost &&
                  is_worth_storing(dag, id, traits);
    costs[id] = is_kept[id] || own_cost(node) == endless_cost ? 1 : cost;
  }
  return is_kept;
}

} // namespace claret::plan
