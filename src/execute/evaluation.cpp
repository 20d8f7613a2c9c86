#include "execute/evaluation.hpp"

#include "execute/description.hpp"
#include "execute/executor.hpp"
#include "execute/loops.hpp"
#include "execute/memory.hpp"
#include "execute/small_steps.hpp"
#include "execute/stager.hpp"
#include "execute/tape_writer.hpp"
#include "plan/planner.hpp"
#include "runtime/stream.hpp"

#include <claret/error.hpp>

namespace claret::execute {
namespace {

struct Goal {
  std::span<const NodePtr> nodes{};
  Reason reason = Reason::Asked;
  /// These two are as in Tracer::finish().
  Node* prepared = nullptr;
  const Node* writable = nullptr;
  bool is_cut = false;
  /// Whether a loop's state, and values that are computed again, may be stored too, although nobody
  /// asked for them.
  bool stores_state = true;
  /// Whether the caller holds nothing of the graph but the nodes, so that other threads may change
  /// it.
  bool may_unlock = false;

  /// Whether the program needs the nodes themselves, rather than Claret's own bookkeeping.
  bool is_for_user() const {
    return !is_cut && (reason == Reason::Asked || reason == Reason::Consumed);
  }
};

void trace(Engine& engine, plan::Tracer& tracer, const Goal& goal) {
  const std::uint64_t walk = engine.next_serial();
  tracer.start(walk);
  std::vector<plan::Need> roots;
  const auto add_root = [&](Node& node) {
    if (node.kind != NodeKind::Stored && node.size > 0)
      roots.push_back({tracer.add(node), goal.reason});
  };
  for (const NodePtr& node : goal.nodes) {
    add_root(*node);
    // The other outputs of a user's function come for free now, and would cost a second call later.
    if (!node->details || node->unchecked || !goal.is_for_user()) continue;
    for (const std::weak_ptr<Node>& sibling : node->details->siblings) {
      const NodePtr other = sibling.lock();
      if (other && other != node && graph::holders(other) > 1) add_root(*other);
    }
  }
  const std::optional<plan::NodeId> prepared =
      goal.prepared != nullptr ? std::optional(tracer.add(*goal.prepared)) : std::nullopt;

  if (!goal.stores_state) {
    for (Node* node : tracer.nodes()) node->was_computed = false;
  }
  const bool in_loop = goal.stores_state && (goal.is_cut || shows_loop(tracer.nodes()));
  // These go first, since the buffers that they read can be reused once they are stored.
  for (Node* node : values_beside(engine, tracer, walk, goal.nodes, in_loop))
    roots.insert(roots.begin(), {tracer.add(*node), in_loop ? Reason::State : Reason::Overwritten});
  tracer.finish(roots, prepared, in_loop, engine.tape != nullptr, goal.writable);
}

/// A rehearsal's graph is cut where a real one would be, but no kernel is needed for that.
void pretend(Engine& engine, const Goal& goal) {
  const auto store = [&](Node& node) {
    if (node.kind != NodeKind::Stored && node.size > 0) node.become_stored(allocate(engine, node));
  };
  for (const NodePtr& node : goal.nodes) store(*node);
  if (goal.prepared == nullptr) return;
  for (const graph::Edge& edge : goal.prepared->operands()) store(edge.node());
}

/// If `awaited` is given, it may list builds there instead, which the goal needs first.
void run_steps(Engine& engine, const Goal& goal, std::vector<runtime::BuildPtr>* awaited) {
  if (goal.nodes.size() == 1 && !goal.is_cut &&
      try_small_steps(engine, *goal.nodes.front(), goal.reason, goal.writable, awaited))
    return;
  // A signal's handler may call Claret while this thread waits, and must not find the tracer in
  // use.
  plan::Tracer tracer = std::move(engine.plans().tracer);
  trace(engine, tracer, goal);
  const auto executable = engine.plans().find(engine, tracer.trace(), tracer.nodes(), awaited);
  if (awaited == nullptr || awaited->empty()) run(engine, executable, tracer.nodes(), goal.is_cut);
  engine.plans().tracer = std::move(tracer);
}

void attempt(Engine& engine, const Goal& goal) {
  if (engine.tape != nullptr && engine.tape->is_rehearsal()) return pretend(engine, goal);
  const bool unlocks = goal.may_unlock && engine.tape == nullptr && runtime::Stretch::is_alone();
  for (std::vector<runtime::BuildPtr> awaited;; awaited.clear()) {
    run_steps(engine, goal, unlocks ? &awaited : nullptr);
    if (awaited.empty()) return;
    engine.finish_unlocked(awaited); // the graph may have changed by then, so it is traced again
  }
}

/// A kernel that reduces rows cannot overwrite them, but it can once their results are stored.
void store_reductions(Engine& engine, const Goal& goal) {
  plan::Tracer tracer;
  trace(engine, tracer, goal);
  std::vector<NodePtr> reductions;
  for (Node* node : tracer.nodes()) {
    if (node->kind == NodeKind::Reduce) reductions.push_back(node->shared_from_this());
  }
  for (const NodePtr& node : reductions)
    attempt(engine, {.nodes = {&node, 1}, .reason = Reason::GraphLimit, .stores_state = false});
}

void attempt_with_less_memory(Engine& engine, Goal goal) {
  engine.real().stream().release_held(); // they keep their buffers from the driver
  goal.stores_state = false;
  if (!goal.is_for_user()) return attempt(engine, goal);
  release_all_orphans(engine);
  try {
    attempt(engine, goal);
  } catch (const MemoryError&) {
    store_reductions(engine, goal);
    attempt(engine, goal);
  }
}

void reach(Engine& engine, const Goal& goal) {
  // Other callers are in the middle of a walk, which more evaluations would upset.
  if (goal.is_for_user()) release_orphans(engine);
  try {
    attempt(engine, goal);
  } catch (const MemoryError&) {
    attempt_with_less_memory(engine, goal);
  }
  if (goal.is_for_user() && engine.tape == nullptr) engine.stream().flush();
}

} // namespace

void evaluate(Engine& engine, std::span<const NodePtr> nodes, Reason reason) {
  reach(engine, {.nodes = nodes, .reason = reason});
}

void evaluate_unlocking(Engine& engine, std::span<const NodePtr> nodes) {
  reach(engine, {.nodes = nodes, .may_unlock = true});
}

void evaluate_in_place(Engine& engine, const NodePtr& writer) {
  reach(engine, {.nodes = {&writer, 1},
                 .reason = Reason::Assigned,
                 .writable = &writer->operands().front().node()});
}

void cut_at(Engine& engine, std::span<const NodePtr> nodes, Reason reason) {
  reach(engine, {.nodes = nodes, .reason = reason, .is_cut = true});
}

void cut_below(Engine& engine, const NodePtr& node) {
  reach(engine, {.prepared = node.get(), .is_cut = true});
}

std::string explain(Engine& engine, std::span<const NodePtr> nodes) {
  plan::Tracer tracer;
  trace(engine, tracer, {nodes});
  plan::Plan plan = plan::make_plan(plan::decode(tracer.trace()), engine.traits());
  const Executable executable = with_kernels(engine, std::move(plan), tracer.nodes());
  Description description;
  for (std::size_t k = 0; k < executable.plan.size(); ++k) {
    description.add(executable.plan[k], tracer.nodes(), [&](std::size_t command) {
      const plan::Step& step = executable.plan[k];
      const Executable::StepKernels& kernels = executable.kernels[k];
      return Description::Prospect{
          engine.tiers().forecast(step, kernels, command),
          engine.stager().account_of(step.commands[command], kernels.own[command].get())};
    });
  }
  return description.text(engine.device().name());
}

} // namespace claret::execute
