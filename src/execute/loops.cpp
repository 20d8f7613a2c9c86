#include "execute/loops.hpp"

#include "execute/evaluation.hpp"
#include "execute/memory.hpp"

#include <algorithm>

namespace claret::execute {
namespace {

using graph::Edge;

/// The true figures for a graph, with each node counted once.
class Census {
public:
  /// Also brings the bounds of the graph's nodes up to date.
  Census(Engine& engine, Node& top)
      : walk_(engine.next_serial()), long_ops_(engine.traits().max_ops / tuning::held_cut_share) {
    count(top);
    top.bounds.ops = ops;
    top.bounds.pinned_bytes = pinned_bytes;
  }

  std::int64_t ops = 0;
  std::int64_t pinned_bytes = 0;
  /// The part of those that no array holds.
  std::int64_t orphaned_bytes = 0;
  /// Those of the largest pending value that one does.
  std::int64_t held_bytes = 0;
  /// The oldest held value that is a long formula by itself, as the first step of a loop may be.
  Node* long_value = nullptr;
  bool has_writes = false;

private:
  void count(Node& node) {
    if (std::exchange(node.walk, walk_) == walk_) return;
    if (node.kind == NodeKind::Stored) {
      pinned_bytes += node.bytes();
      if (!graph::is_held(node)) orphaned_bytes += node.bytes();
    }
    if (node.arity == 0) return;
    const std::int64_t ops_before = ops++;
    if (graph::is_held(node)) held_bytes = std::max(held_bytes, node.bytes());
    has_writes = has_writes || node.kind == NodeKind::Update;
    node.bounds.depth = 0;
    node.bounds.has_barrier = node.is_barrier();
    for (const Edge& edge : node.operands()) {
      count(edge.node());
      node.bounds.depth = std::max(node.bounds.depth, edge.node().bounds.depth + 1);
      node.bounds.has_barrier = node.bounds.has_barrier || edge.node().bounds.has_barrier;
    }
    if (long_value == nullptr && ops - ops_before > long_ops_ && graph::is_held(node))
      long_value = &node;
  }

  std::uint64_t walk_;
  std::int64_t long_ops_;
};

/// Calls `found` for the nearest held nodes that read `node`. It passes over the readers that are
/// marked by the walk `skipped`, and marks the others by `walk`.
template <class Found>
void find_held_readers(const Node& node, std::uint64_t walk, std::uint64_t skipped,
                       const Found& found) {
  for (const Edge* edge = node.first_reader; edge != nullptr; edge = edge->next_reader()) {
    Node& reader = edge->owner();
    if (reader.walk == skipped || std::exchange(reader.walk, walk) == walk) continue;
    if (graph::is_held(reader)) {
      found(reader);
    } else {
      find_held_readers(reader, walk, skipped, found);
    }
  }
}

/// Whether a node outside the trace whose walk is `traced` reads one of these nodes of it.
bool depends_on(Node& node, std::span<const NodePtr> targets, std::uint64_t walk,
                std::uint64_t traced) {
  if (node.walk == traced) return std::ranges::count(targets, &node, &NodePtr::get) > 0;
  if (std::exchange(node.walk, walk) == walk) return false;
  return std::ranges::any_of(node.operands(), [&](const Edge& edge) {
    return depends_on(edge.node(), targets, walk, traced);
  });
}

/// Whether a node is the base of a pending write.
bool is_written(const Node& node) {
  const Edge* edge = node.first_reader;
  for (std::size_t k = 0; k < tuning::readers_examined && edge != nullptr;
       ++k, edge = edge->next_reader()) {
    if (edge->owner().kind == NodeKind::Update && edge->reads_anywhere()) return true;
  }
  return false;
}

/// Whether a node could be the next state of a loop whose state was `old`. A first state may be a
/// constant, but a constant with parts written into it is more likely a temporary.
bool may_succeed(const Node& old, const Node& node) {
  const bool was_state =
      old.kind == NodeKind::Stored || old.is_state ||
      (old.kind == NodeKind::Constant && old.size > 1 && node.kind == NodeKind::Apply);
  return was_state && node.size / 2 <= old.size && old.size / 2 <= node.size;
}

void make_state(Node& node, const Node& old) {
  node.is_state = true;
  node.spans_steps = node.spans_steps || old.bounds.has_barrier;
}

// The rules for where a loop is cut.

/// Whether a node is read through views that overlap, as a stencil's do.
bool has_overlapping_reads(const Node& node) {
  std::array<const core::Layout*, tuning::readers_examined> views;
  std::size_t count = 0;
  std::int64_t items = 0;
  const Edge* edge = node.first_reader;
  for (std::size_t k = 0; k < views.size() && edge != nullptr; ++k, edge = edge->next_reader()) {
    const core::Layout& view = edge->value().layout;
    const auto is_same = [&](const core::Layout* other) {
      return other->offset == view.offset &&
             (other->rank() == view.rank() ? *other == view
                                           : core::squeezed(*other) == core::squeezed(view));
    };
    if (edge->reads_anywhere() || edge->owner().is_retained || edge->value().type != node.type ||
        std::any_of(views.begin(), views.begin() + count, is_same)) {
      continue;
    }

    views[count++] = &view;
    items += view.distinct_size();
  }
  return tuning::reads_overlap(items, node.size);
}

/// Whether the steps of a loop without barriers have added up to a kernel of a good length.
bool has_run_long(Engine& engine, Node& state) {
  const plan::Traits& limits = engine.traits();
  const auto is_long = [&] {
    return state.bounds.depth * tuning::loop_share >= limits.max_depth ||
           state.bounds.ops * tuning::loop_share >= limits.max_ops;
  };
  // A chain of writes may be in the middle of a step.
  if (state.kind == NodeKind::Update || !is_long()) return false;
  const Census census(engine, state);
  // A huge value of small inputs, like a matrix of distances, may be reduced without being stored.
  const bool is_huge = state.bytes() > pinned_allowance(engine) &&
                       state.bytes() / tuning::pinned_gain > census.pinned_bytes;
  return is_long() && !is_huge;
}

struct Cut {
  Node* node;
  /// If there is none, only what the node's kernel needs is stored.
  std::optional<Reason> reason;
};

/// The cut that an edge to a pending node calls for in a loop, if it ends a kernel.
std::optional<Cut> cut_for(const Edge& edge) {
  Node& operand = edge.node();
  const core::Layout& view = edge.value().layout;
  const bool is_update = operand.kind == NodeKind::Update;
  if (is_update || operand.bounds.has_barrier) {
    const bool repeats = !edge.is_plain() && view.distinct_size() < view.size();
    // An elementwise reader may belong to the same step, and could then share the state's kernel.
    if (operand.is_state && operand.bounds.has_barrier &&
        (operand.spans_steps || repeats || edge.owner().is_barrier()))
      return Cut{&operand, Reason::State};
    if (repeats && !edge.reads_anywhere())
      return is_update ? Cut{&operand, Reason::Broadcast} : Cut{&edge.owner(), std::nullopt};
  }
  if (edge.reads_anywhere()) return std::nullopt;
  const Edge* const earlier = edge.next_reader();
  if (earlier != nullptr && operand.bounds.ops > tuning::cheap_ops &&
      !(edge.is_plain() && earlier->is_plain()) && !(earlier->value().layout == view) &&
      has_overlapping_reads(operand)) {
    return Cut{&operand, Reason::SeveralMaps};
  }
  return std::nullopt;
}

using Cuts = std::vector<std::pair<NodePtr, std::optional<Reason>>>;

/// Applies those rules to a new node, and to the new ones below it.
void examine(Engine& engine, Node& node, Cuts& cuts) {
  node.is_examined = true;
  ++engine.since_census.ops;
  for (const Edge& edge : node.operands()) {
    Node& operand = edge.node();
    if (operand.arity > 0 && !operand.is_examined) examine(engine, operand, cuts);
    // An array that was moved into the call has gone before it could pass its state on.
    if (operand.readers == 1 && may_succeed(operand, node) && !graph::is_held(operand))
      make_state(node, operand);

    std::uint8_t stages = operand.stages;
    const bool is_base = node.kind == NodeKind::Update && edge.reads_anywhere();
    if (operand.arity == 0 || is_base) {
      // Nothing is pending, or the chain of writes goes on.
    } else if (operand.is_state && has_run_long(engine, operand)) {
      cuts.emplace_back(edge.value().node, Reason::State);
    } else if (const std::optional<Cut> cut = cut_for(edge)) {
      if (stages >= tuning::max_stages)
        cuts.emplace_back(cut->node->shared_from_this(), cut->reason);
      stages = std::min<std::uint8_t>(stages + 1, tuning::max_stages);
    }
    node.stages = std::max(node.stages, stages);
  }
}

// The limits on any graph.

/// The smallest value in the upper half of the longest path. A cut there spares the broadcast
/// intermediates between a loop's reductions.
NodePtr cut_point(const NodePtr& top) {
  const NodePtr* best = &top;
  for (const NodePtr* node = &top; 2 * (*node)->bounds.depth > top->bounds.depth;) {
    if ((*node)->size < (*best)->size) best = node;
    const auto depth = [](const Edge& edge) { return edge.node().bounds.depth; };
    node = &std::ranges::max_element((*node)->operands(), {}, depth)->value().node;
  }
  return *best;
}

/// A node's bounds count shared nodes many times, so they may pass a limit long before its graph
/// does. A census then decides, but only when enough has happened since the last.
bool is_census_due(const Engine& engine, const graph::Bounds& bounds) {
  const plan::Traits& limits = engine.traits();
  return bounds.depth >= limits.max_depth ||
         (bounds.ops >= limits.max_ops &&
          engine.since_census.ops * tuning::censuses_per_cut >= limits.max_ops) ||
         (bounds.pinned_bytes > limits.max_pinned_bytes && engine.since_census.has_new_orphans);
}

void cut_to_size(Engine& engine, const NodePtr& node) {
  const plan::Traits& limits = engine.traits();
  engine.since_census = {};
  while (node->arity > 0) {
    const Census census(engine, *node);
    // A held value below the node would keep its own inputs alive, so it would have to be stored
    // too.
    const std::int64_t stored = std::max(node->bytes(), census.held_bytes);
    if (census.orphaned_bytes > std::max(limits.max_pinned_bytes, tuning::pinned_gain * stored)) {
      cut_at(engine, node, Reason::GraphLimit);
    } else if (census.ops >= limits.max_ops && census.long_value != nullptr &&
               census.long_value != node.get()) {
      cut_at(engine, census.long_value->shared_from_this(), Reason::GraphLimit);
    } else if (node->bounds.depth >= limits.max_depth || census.ops >= limits.max_ops) {
      cut_at(engine, cut_point(node), Reason::GraphLimit);
    } else {
      return;
    }
  }
}

} // namespace

void enforce_graph_limits(Engine& engine, const NodePtr& node) {
  if (node->arity == 0 || node->is_examined) return;
  Cuts cuts;
  examine(engine, *node, cuts);
  for (const auto& [place, reason] : cuts) {
    if (place->arity == 0) continue; // an earlier cut has stored it
    reason ? cut_at(engine, place, *reason) : cut_below(engine, place);
    const Census census(engine, *place);
  }
  if (!cuts.empty() || is_census_due(engine, node->bounds)) cut_to_size(engine, node);
}

void pass_on_state(Engine& engine, const NodePtr& old, Node* replacement) noexcept {
  if (old->readers == 0 || (old->arity > 0 && !old->is_state)) return;
  if (replacement != nullptr) {
    const bool fills_part =
        old->kind != NodeKind::Stored && !old->is_state && replacement->kind == NodeKind::Update;
    if (replacement->arity > 0 && !fills_part) make_state(*replacement, *old);
  } else if (graph::holders(old) == 1) {
    // A name has been rebound or dropped. Any like value that was made from it may have taken it.
    const std::uint64_t walk = engine.next_serial();
    find_held_readers(*old, walk, walk, [&](Node& reader) {
      if (!reader.is_retained && may_succeed(*old, reader)) make_state(reader, *old);
    });
  }
}

void end_step(Engine& engine, std::span<const NodePtr> state) {
  const auto ends_kernel = [&](const NodePtr& node) {
    const Census census(engine, *node);
    return census.has_writes || node->bounds.has_barrier || has_run_long(engine, *node);
  };
  if (std::ranges::any_of(state, ends_kernel)) cut_at(engine, state, Reason::State);
}

bool shows_loop(std::span<Node* const> nodes) {
  return std::ranges::any_of(nodes, [](const Node* node) {
    return node->was_computed || (node->kind == NodeKind::Stored &&
                                  node->stages >= tuning::max_stages && !graph::is_held(*node));
  });
}

std::vector<Node*> values_beside(Engine& engine, const plan::Tracer& tracer, std::uint64_t walk,
                                 std::span<const NodePtr> roots, bool in_loop) {
  std::vector<Node*> found;
  const std::uint64_t own_walk = engine.next_serial();
  for (plan::NodeId id = 0; id < tracer.nodes().size(); ++id) {
    const Node& input = *tracer.nodes()[id];
    if (!tracer.is_read_elsewhere(id) || graph::is_held(input)) continue;
    if (!in_loop && !is_written(input)) continue;
    find_held_readers(input, own_walk, walk, [&](Node& reader) {
      const bool frees_memory = input.kind == NodeKind::Stored && !input.is_residual &&
                                input.bytes() >= tuning::least_watched_bytes &&
                                reader.bytes() <= input.bytes() / tuning::pinned_gain;
      // It would have all the steps that led to an old state computed again.
      const bool pins_steps =
          input.is_state && !reader.is_retained && reader.bytes() <= input.bytes();
      if ((frees_memory || (in_loop && (reader.is_state || pins_steps))) &&
          found.size() < tuning::max_outputs)
        found.push_back(&reader);
    });
  }
  // What is made from a root belongs to a later stage, and is stored when its own turn comes.
  std::erase_if(found,
                [&](Node* node) { return depends_on(*node, roots, engine.next_serial(), walk); });
  return found;
}

} // namespace claret::execute
