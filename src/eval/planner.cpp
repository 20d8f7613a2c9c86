// The planner lowers a group of nodes to one kernel. If the lowering needs other nodes stored
// first, it plans those, runs their steps, and lowers the group again: what is fused is decided
// only when all below it is settled, and no plan can go stale.

#include "eval/planner.hpp"

#include "core/overlap.hpp"
#include "eval/launcher.hpp"
#include "eval/lowering.hpp"
#include "eval/memory.hpp"
#include "eval/tuning.hpp"

#include <claret/error.hpp>

#include <algorithm>

namespace claret::evaluation {
namespace {

using core::Layout;
using Visit = Lowering::Visit;

/// Where a step writes, if not to new buffers.
struct Destination {
  Node& node;
  const Layout& layout;
};

/// Whether each load of the store's buffer reads just the item that its work-item then writes, or
/// items that nobody writes. `memory` is the node that has that buffer now.
bool can_overwrite(const Fusion& fusion, const Walk& store, const Node& memory) {
  return std::ranges::all_of(fusion.walks, [&](const Walk& walk) {
    if (walk.node != &memory || walk.use == Walk::Use::Store) return true;
    if (walk.use == Walk::Use::Gather) return false;
    const std::int64_t read_size = core::size_of(walk.type);
    const std::int64_t written_size = core::size_of(store.type);
    if (fusion.columns == 0 && read_size == written_size && walk.layout == store.layout)
      return true;
    return !core::may_overlap(walk.layout, read_size, store.layout, written_size);
  });
}

class Planner {
public:
  Planner(Engine& engine, const std::function<void(const Step&)>* observe)
      : engine_(engine), observe_(observe), evaluation_(engine.next_serial()) {}

  void store(std::span<const NodePtr> nodes, Reason reason) {
    for (const NodePtr& first : nodes) {
      if (!is_pending(first)) continue;
      if (first->kind == NodeKind::Unset) {
        perform({first->name, reason, {}, {{first.get()}}});
        continue;
      }
      // A kernel has one fault record, so two unchecked results would be blamed for each other.
      std::vector<NodePtr> group{first};
      for (const NodePtr& node : nodes) {
        if (group.size() < tuning::max_outputs && is_pending(node) &&
            node->kind != NodeKind::Unset && !node->unchecked && node->shape == first->shape &&
            std::ranges::count(group, node) == 0) {
          group.push_back(node);
        }
      }
      if (reason == Reason::Asked || reason == Reason::Consumed) add_siblings(group);
      plan(std::move(group), reason, nullptr);
    }
  }

  /// False if a destination is given, and cannot be written safely.
  bool plan(std::vector<NodePtr> group, Reason reason, const Destination* destination) {
    Traits traits = engine_.traits();
    for (;;) {
      std::erase_if(group, [&](const NodePtr& node) { return !is_pending(node); });
      if (group.empty()) return false;

      std::vector<Lowering::Need> needs;
      {
        Lowering lowering(engine_, evaluation_, *group.front());
        for (const NodePtr& node : group) {
          lowering.add_output(node, destination != nullptr ? destination->node : *node,
                              destination != nullptr ? destination->layout
                                                     : Layout::dense(node->shape));
        }
        if (lowering.needs.empty()) lowering.check_broadcasts();
        if (lowering.needs.empty()) {
          const Fusion& fusion = lowering.fusion;
          const Walk& store = fusion.walks[fusion.stores.front().access];
          if (destination != nullptr && !can_overwrite(fusion, store, destination->node))
            return false;
          if (try_step(lowering, group, reason, destination == nullptr, traits)) return true;
        }
        needs = std::move(lowering.needs);
      }
      if (!needs.empty()) meet(std::move(needs), group);
    }
  }

private:
  bool is_pending(const NodePtr& node) const {
    return node->kind != NodeKind::Stored && node->planned_in != evaluation_ && node->size > 0;
  }

  /// The other outputs of a user's function come for free now, and would cost a second call later.
  void add_siblings(std::vector<NodePtr>& group) const {
    const std::unique_ptr<graph::UserOp>& call = group.front()->user;
    if (!call || group.front()->unchecked) return;
    for (const std::weak_ptr<Node>& sibling : call->siblings) {
      NodePtr node = sibling.lock();
      if (node && graph::holders(node) > 1 && is_pending(node) &&
          std::ranges::count(group, node) == 0) {
        group.push_back(std::move(node));
      }
    }
  }

  /// Stores the topmost need, with those like it. The others may then have gone away.
  void meet(std::vector<Lowering::Need> needs, const std::vector<NodePtr>& group) {
    const Lowering::Need top = *std::ranges::max_element(
        needs, {}, [](const auto& need) { return need.node->bounds.depth; });
    const auto operand_shape = [](const NodePtr& node) {
      return node->kind == NodeKind::Reduce ? node->edges[0].value().shape() : node->shape;
    };
    // One of the group's own goes alone, or the same group could come up for ever.
    std::vector<NodePtr> batch{top.node};
    for (const Lowering::Need& need : needs) {
      const bool own =
          std::ranges::count(group, need.node) + std::ranges::count(group, top.node) > 0;
      if (!own && need.reason == top.reason && need.node->shape == top.node->shape &&
          operand_shape(need.node) == operand_shape(top.node)) {
        batch.push_back(need.node);
      }
    }
    needs.clear();
    store(batch, top.reason);
  }

  /// Makes the lowering a step and performs it, or else adds to its needs or lowers the
  /// work-group size in `traits`.
  bool try_step(Lowering& lowering, const std::vector<NodePtr>& group, Reason reason,
                bool new_buffers, Traits& traits) {
    Step step{group.front()->name, reason, {}, {}};
    const std::vector<bool> lives_on = add_outputs(step, lowering, group, new_buffers);
    if (!lowering.needs.empty()) return false;
    choose_donors(step, lowering, lives_on);
    const std::vector<codegen::Instruction> instructions =
        lowering.fusion.columns != 0 ? lowering.fusion.instructions
                                     : std::vector<codegen::Instruction>();
    step.launches = schedule(std::move(lowering.fusion), traits);
    if (step.launches.list.empty()) {
      need_first_reductions(lowering, codegen::stages_of(instructions));
      return false;
    }
    const bool too_long = std::ranges::any_of(step.launches.list, [&](const Launch& launch) {
      return !launch.fits(engine_.traits().max_argument_bytes);
    });
    if (too_long && need_half(lowering, group)) return false;
    if (const auto limit =
            observe_ ? std::nullopt : engine_.launcher().exceeded_group_limit(step)) {
      traits.limit_groups_to(*limit);
      return false;
    }

    for (const Visit& visit : lowering.visits) {
      Node& node = visit.node();
      if (!visit.inlined) continue;
      if (observe_ == nullptr && node.computed_in == 0) node.computed_in = evaluation_;
      if (observe_ != nullptr && !lives_on[node.slot]) node.planned_in = evaluation_;
    }
    try {
      perform(step);
    } catch (...) {
      // Or the next reader would take these for values that are asked for again, and store them.
      for (const Visit& visit : lowering.visits) {
        if (visit.node().computed_in == evaluation_) visit.node().computed_in = 0;
      }
      throw;
    }
    return true;
  }

  /// Lists the step's outputs. Beside the group, those are the values that would
  /// outlive it and should not be computed again. Returns, by each node's last visit, whether the
  /// node can still be reached, as it is, after the step.
  std::vector<bool> add_outputs(Step& step, Lowering& lowering, const std::vector<NodePtr>& group,
                                bool new_buffers) const {
    std::vector<bool> lives_on(lowering.visits.size());
    const auto is_read_later = [&](const Node& node) {
      for (const graph::Edge* edge = node.first_reader; edge != nullptr;
           edge = edge->next_reader()) {
        const Node& reader = edge->owner();
        const Visit* const visit = lowering.last_visit(reader);
        if (visit != nullptr && visit->inlined ? lives_on[reader.slot]
                                               : !lowering.is_stored(reader))
          return true;
      }
      return false;
    };
    // Backwards through the first visits, which puts readers before their operands.
    for (std::size_t k = lowering.visits.size(); k-- > 0;) {
      const Visit& visit = lowering.visits[k];
      Node& node = visit.node();
      if (visit.earlier) continue;
      if (std::ranges::count(group, *visit.pointer) > 0) {
        if (new_buffers) step.outputs.push_back({&node});
      } else if (graph::holders(*visit.pointer) == 0 && !is_read_later(node)) {
        continue;
      } else if (visit.inlined && step.outputs.size() < 2 * tuning::max_outputs &&
                 should_keep(node, step.reason) && lowering.computes_all(visit)) {
        if (node.unchecked) lowering.need(*visit.pointer, Reason::Unchecked);
        lowering.fusion.add_store(visit.value, node, visit.map);
        step.outputs.push_back({&node});
      } else {
        lives_on[node.slot] = true;
      }
    }
    return lives_on;
  }

  bool should_keep(const Node& node, Reason reason) const {
    if (node.kind == NodeKind::Reduce) return true;
    // What is held where a long graph is cut is a loop's state, which the next cut would need.
    const bool asked_again = node.computed_in != 0 && node.computed_in != evaluation_;
    return (asked_again || reason == Reason::GraphLimit) && is_worth_storing(engine_, node);
  }

  static void choose_donors(Step& step, const Lowering& lowering,
                            const std::vector<bool>& lives_on) {
    const Fusion& fusion = lowering.fusion;
    for (const codegen::Store& store : fusion.stores) {
      const Walk& written = fusion.walks[store.access];
      const auto output = std::ranges::find(step.outputs, written.node, &Output::node);
      if (output == step.outputs.end()) continue;
      for (const Visit& visit : lowering.visits) {
        const Node& input = visit.node();
        if (input.kind == NodeKind::Stored && !lives_on[input.slot] && !input.buffer->escaped &&
            input.bytes() == written.node->bytes() && can_overwrite(fusion, written, input) &&
            std::ranges::count(step.outputs, &input, &Output::donor) == 0) {
          output->donor = &input;
          break;
        }
      }
    }
  }

  static void need_first_reductions(Lowering& lowering, const std::vector<int>& stages) {
    for (const Visit& visit : lowering.visits) {
      if (visit.inlined && visit.node().kind == NodeKind::Reduce && stages[visit.value] == 1) {
        lowering.need(*visit.pointer, Reason::FewRows);
      }
    }
  }

  /// Needs the node that comes nearest to half of the kernel. False if it is down to a single op.
  static bool need_half(Lowering& lowering, const std::vector<NodePtr>& group) {
    std::int64_t length = 0;
    for (const Visit& visit : lowering.visits)
      length = std::max<std::int64_t>(length, visit.value + 1);
    const auto distance = [&](const Visit& visit) {
      return std::abs(2 * static_cast<std::int64_t>(visit.length) - length);
    };
    const Visit* best = nullptr;
    for (const Visit& visit : lowering.visits) {
      const bool is_all = group.size() == 1 && *visit.pointer == group.front();
      if (!visit.inlined || visit.node().arity == 0 || is_all) continue;
      if (best == nullptr || distance(visit) < distance(*best)) best = &visit;
    }
    if (best != nullptr) lowering.need(*best->pointer, Reason::KernelLimit);
    if (best == nullptr && group.size() > 1) lowering.need(group.front(), Reason::KernelLimit);
    return !lowering.needs.empty();
  }

  void perform(const Step& step) {
    if (observe_ == nullptr) {
      engine_.launcher().run(step);
      return;
    }
    (*observe_)(step);
    for (const Output& output : step.outputs) output.node->planned_in = evaluation_;
  }

  Engine& engine_;
  const std::function<void(const Step&)>* observe_;
  std::uint64_t evaluation_;
};

/// Bytes of the stored values that `node` is computed from, and of the `generated` ones such as
/// ranges if those count. It stops counting at `enough`.
std::int64_t input_bytes(const Node& node, bool generated, std::int64_t enough, int& budget) {
  std::int64_t bytes = 0;
  for (const graph::Edge& edge : node.operands()) {
    if (bytes >= enough || --budget < 0) break;
    const Value& value = edge.value();
    bytes += value.node->kind == NodeKind::Stored || (generated && value.node->arity == 0)
                 ? value.layout.distinct_size() * core::size_of(value.type)
                 : input_bytes(*value.node, generated, enough - bytes, budget);
  }
  return bytes;
}

} // namespace

void evaluate(Engine& engine, std::span<const NodePtr> nodes, Reason reason) {
  // Callers with other reasons are in the middle of a walk, which more evaluations would upset.
  const bool may_free_memory = reason == Reason::Asked || reason == Reason::Consumed;
  if (may_free_memory) release_orphans(engine);
  try {
    Planner(engine, nullptr).store(nodes, reason);
  } catch (const MemoryError&) {
    if (!may_free_memory || !evaluate_readers_of_orphans(engine)) throw;
    Planner(engine, nullptr).store(nodes, reason);
  }
}

void rehearse(Engine& engine, std::span<const NodePtr> nodes,
              const std::function<void(const Step&)>& observe) {
  Planner(engine, &observe).store(nodes, Reason::Asked);
}

bool evaluate_into(Engine& engine, const NodePtr& source, Node& target, const Layout& layout) {
  const Destination destination{target, layout};
  return Planner(engine, nullptr).plan({source}, Reason::Assigned, &destination);
}

bool is_worth_storing(const Engine& engine, const Node& node) {
  if (node.arity == 0) return false;
  const bool modest = node.bytes() <= engine.traits().max_pinned_bytes;
  if (modest && costs_more_than(node, tuning::broadcast_cost)) return true;
  // A cheap or huge value that is much larger than its inputs, like an outer product, stays
  // virtual.
  const std::int64_t enough = core::ceil_div(node.bytes(), tuning::broadcast_repeats);
  auto budget = static_cast<int>(tuning::max_ops);
  return input_bytes(node, modest, enough, budget) >= enough;
}

} // namespace claret::evaluation
