#include "plan/progress.hpp"

#include "core/assert.hpp"
#include "plan/cost.hpp"
#include "plan/tuning.hpp"

#include <algorithm>

namespace claret::plan {
namespace {

/// For each node, whether it continues a recurrence: it is made from a value about as large as
/// itself, which an earlier kernel computed and which the program has since dropped. Left pending,
/// such a chain would grow, and each step of the loop would need a longer kernel than the last.
std::vector<bool> find_recurrences(const Dag& dag) {
  std::vector<bool> recurs(dag.size());
  for (NodeId id = 0; id < dag.size(); ++id) {
    recurs[id] = std::ranges::any_of(dag[id].operands, [&](const Operand& operand) {
      const Node& earlier = dag[operand.node];
      return !earlier.facts.is_held && 2 * earlier.size >= dag[id].size &&
             (earlier.facts.was_computed || recurs[operand.node]);
    });
  }
  return recurs;
}

std::vector<Retention> choose_retention(const Request& request, const Traits& traits) {
  const Dag& dag = request.dag;
  const std::vector<bool> recurs = find_recurrences(dag);
  const std::vector<bool> is_costly_residual = find_costly_residuals(dag, traits);
  // Where a long graph is cut, whatever the program holds would be needed again by the next cut.
  const bool is_cut = std::ranges::count(request.roots, Reason::GraphLimit, &Need::reason) > 0;
  const auto choose = [&](NodeId id) {
    const Node& node = dag[id];
    if (node.operands.empty()) return Retention::Recompute;
    if (is_costly_residual[id]) return Retention::Store;
    const auto is_worth = [&] { return is_worth_storing(dag, id, traits); };
    const auto is_costly = [&] { return costs_more_than(dag, id, tuning::broadcast_cost); };
    if (request.in_loop && node.facts.is_held) {
      const bool fits = node.bytes() <= traits.memory_bytes / tuning::pinned_share;
      const bool is_small = node.size < tuning::least_items_worth_a_launch;
      // Reading a padded or joined array through its parts costs no more than reading a copy.
      const bool only_moves =
          node.kind == NodeKind::Update && !costs_more_than(dag, id, tuning::cheap_cost);
      if (node.facts.is_state || (recurs[id] && (is_worth() || (fits && is_costly()))) ||
          (node.facts.was_computed && !only_moves && is_worth() && (!is_small || is_costly()))) {
        return Retention::Store;
      }
    }
    const bool is_needed_again =
        (node.facts.was_computed && !node.is_residual) || (is_cut && node.facts.is_held);
    return node.kind == NodeKind::Reduce || (is_needed_again && is_worth()) ? Retention::KeepIfFree
                                                                            : Retention::Recompute;
  };
  std::vector<Retention> retention(dag.size());
  for (NodeId id = 0; id < dag.size(); ++id) retention[id] = choose(id);
  for (const auto [id, reason] : request.roots)
    retention[id] = reason == Reason::SeveralMaps ? retention[id] : Retention::Store;
  return retention;
}

} // namespace

Liveness::Liveness(const Request& request)
    : references_(request.dag.size()), released_(request.dag.size()) {
  for (NodeId id = 0; id < request.dag.size(); ++id) {
    const Node& node = request.dag[id];
    if (node.facts.is_held || node.facts.is_read_elsewhere) ++references_[id];
    for (const Operand& operand : node.operands) ++references_[operand.node];
  }
}

void Liveness::release_operands(const Dag& dag, NodeId id) {
  if (released_[id]) return;
  released_[id] = true;
  for (const Operand& operand : dag[id].operands) {
    if (--references_[operand.node] == 0) release_operands(dag, operand.node);
  }
}

Progress::Progress(Request request, const Traits& device)
    : traits(device), liveness(request), retention(choose_retention(request, device)),
      dag(std::move(request.dag)) {}

Step Progress::start_step(std::span<const Need> group) const {
  Step step{group.front().node, group.front().reason, {static_cast<Slot>(dag.size())}};
  for (const Need& need : group) step.outputs.push_back({need.node});
  return step;
}

Liveness Progress::after(const Step& step) const {
  Liveness result = liveness;
  for (const Output& output : step.outputs) result.release_operands(dag, output.node);
  return result;
}

void Progress::apply(const Step& step) {
  for (const Output& output : step.outputs) CLARET_ASSERT(is_pending(output.node));
  for (const Output& output : step.outputs) liveness.release_operands(dag, output.node);
  for (const auto& [id, donor] : step.outputs) {
    CLARET_ASSERT(!donor || !liveness.is_alive(*donor) || dag[*donor].facts.may_be_written);
    dag[id].kind = NodeKind::Stored;
    dag[id].operands.clear();
  }
}

} // namespace claret::plan
