// The state of the graph after the steps that have been planned so far.
#pragma once

#include "plan/plan.hpp"
#include "plan/traits.hpp"

namespace claret::plan {

/// Counts the references to each node, as the graph's own pointers will when the plan is run.
class Liveness {
public:
  explicit Liveness(const Request& request);

  bool is_alive(NodeId id) const { return references_[id] > 0; }

  /// Drops a node's references to its operands, as storing it does.
  void release_operands(const Dag& dag, NodeId id);

private:
  std::vector<int> references_;
  std::vector<bool> released_;
};

/// What becomes of a pending node that a kernel computes on its way to something else, and that is
/// still alive afterwards.
enum class Retention : std::uint8_t {
  Recompute,  ///< it stays pending
  KeepIfFree, ///< the kernel also stores it, if it computes all of it anyway
  Store,      ///< it is stored, if need be by a kernel of its own
};

struct Progress {
  Progress(Request request, const Traits& device);

  /// Whether a node still has to be computed, and could still be read.
  bool is_pending(NodeId id) const { return !dag[id].is_stored() && liveness.is_alive(id); }

  /// A step with no commands yet, which stores these nodes.
  Step start_step(std::span<const Need> group) const;

  /// The liveness of the nodes after a step.
  Liveness after(const Step& step) const;

  /// Marks the outputs of a step as stored.
  void apply(const Step& step);

  const Traits& traits;
  Liveness liveness;
  /// By node.
  std::vector<Retention> retention;
  Dag dag;
};

/// The result of trying to plan a step.
struct Attempt {
  std::optional<Step> step{};
  /// If there is no step, these are the nodes to store before trying again.
  std::vector<Need> needs{};
};

} // namespace claret::plan
