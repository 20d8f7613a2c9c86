// The planner tries to make one step of a group of nodes. If that needs other nodes stored first,
// it plans those and tries again, so what is fused is decided only when all below it is settled.

#include "plan/planner.hpp"

#include "core/assert.hpp"
#include "plan/cost.hpp"
#include "plan/joint_steps.hpp"
#include "plan/kernel_steps.hpp"
#include "plan/primitive_steps.hpp"
#include "plan/tuning.hpp"
#include "plan/update_steps.hpp"

#include <algorithm>

namespace claret::plan {
namespace {

class Planner {
public:
  Planner(Request request, const Traits& traits)
      : roots_(request.roots), prepared_(request.prepared), is_recorded_(request.is_recorded),
        progress_(std::move(request), traits), dag_(progress_.dag), is_waiting_(dag_.size()) {
    for (NodeId id = 0; id < dag_.size(); ++id) {
      if (progress_.retention[id] == Retention::Store) states_.push_back({id, Reason::State});
    }
  }

  Plan run() && {
    if (prepared_) prepare(*prepared_);
    // A write in place changes an array, so no step that could fail may come after it.
    const bool writes = !roots_.empty() && roots_.back().reason == Reason::Assigned;
    if (writes) std::erase_if(states_, [&](const Need& s) { return s.node == roots_.back().node; });
    roots_.insert(writes ? roots_.end() - 1 : roots_.end(), states_.begin(), states_.end());
    store(roots_);
    if (is_recorded_ && progress_.traits.joints)
      return with_joint_launches(std::move(plan_), dag_, progress_.traits);
    return std::move(plan_);
  }

private:
  bool is_due(const Need& need) const {
    // Storing something below it may have made a value cheap enough to compute for each view.
    return progress_.is_pending(need.node) &&
           (need.reason != Reason::SeveralMaps || is_too_costly_to_repeat(dag_, need.node));
  }

  bool can_share(NodeId id) const {
    const NodeKind kind = dag_[id].kind;
    return kind != NodeKind::Unset && kind != NodeKind::Primitive &&
           (kind != NodeKind::Update || can_share_kernel(dag_, id));
  }

  /// Stores these nodes. Those of one shape share a kernel.
  void store(std::span<const Need> needs) {
    for (std::size_t k = 0; k < needs.size(); ++k) {
      if (!is_due(needs[k])) continue;
      const NodeId first = needs[k].node;
      std::vector<Need> group{needs[k]};
      for (const Need& other : needs.subspan(k + 1)) {
        // A kernel has one fault record, so two unchecked results would be blamed for each other.
        if (group.size() < tuning::max_outputs && dag_[other.node].shape == dag_[first].shape &&
            std::ranges::count(group, other.node, &Need::node) == 0 && is_due(other) &&
            !dag_[other.node].facts.unchecked && can_share(other.node) && can_share(first)) {
          group.push_back(other);
        }
      }
      store_together(std::move(group));
    }
  }

  void store_together(std::vector<Need> group) {
    for (;;) {
      std::erase_if(group, [&](const Need& need) { return !is_due(need); });
      if (group.empty()) return;
      Attempt attempt = try_step(group);
      if (attempt.step) {
        progress_.apply(plan_.emplace_back(std::move(*attempt.step)));
        return;
      }
      store_first(attempt.needs, group);
    }
  }

  /// Stores whatever a node's own step would need, and leaves that step out.
  void prepare(NodeId id) {
    const std::array group{Need{id, Reason::Asked}};
    while (progress_.is_pending(id)) {
      const Attempt attempt = try_step(group);
      if (attempt.step) return;
      store_first(attempt.needs, group);
    }
  }

  Attempt try_step(std::span<const Need> group) const {
    switch (group.size() == 1 ? dag_[group.front().node].kind : NodeKind::Apply) {
      case NodeKind::Unset: return {progress_.start_step(group)};
      case NodeKind::Update: return plan_update(progress_, group.front());
      case NodeKind::Primitive: return plan_primitive(progress_, group.front());
      default: return plan_kernel(progress_, group);
    }
  }

  /// Stores the topmost of a group's needs, with those like it. The others may then have gone away.
  void store_first(std::span<const Need> needs, std::span<const Need> group) {
    const Need top = *std::ranges::max_element(needs, {}, &Need::node);
    CLARET_ASSERT(group.size() > 1 || top.node != group.front().node);
    const std::vector<bool> was_waiting = is_waiting_;
    for (const Need& member : group) is_waiting_[member.node] = true;

    // A node that is waiting for this one joins no group, and is stored by itself if it is the
    // need. Otherwise the same group could be formed again, and planning would never end.
    std::vector<Need> together{top};
    const auto consider = [&](const Need& other) {
      if (!is_waiting_[top.node] && !is_waiting_[other.node] && are_alike(top.node, other.node))
        together.push_back(other);
    };
    for (const Need& need : needs) {
      if (need.reason == top.reason) consider(need);
    }
    if (progress_.retention[top.node] == Retention::Store) std::ranges::for_each(states_, consider);

    const std::size_t steps = plan_.size();
    store(together);
    CLARET_ASSERT(plan_.size() > steps);
    is_waiting_ = was_waiting;
  }

  /// Whether two nodes have one shape, and if they reduce, do so over the same extents.
  bool are_alike(NodeId a, NodeId b) const {
    const auto operand_shape = [&](NodeId id) -> const Shape& {
      const Node& node = dag_[id];
      return node.kind == NodeKind::Reduce ? node.operands[0].layout.shape : node.shape;
    };
    return dag_[a].shape == dag_[b].shape && operand_shape(a) == operand_shape(b);
  }

  std::vector<Need> roots_;
  std::optional<NodeId> prepared_;
  bool is_recorded_;
  Progress progress_;
  const Dag& dag_;
  /// The nodes that are to be stored in any case.
  std::vector<Need> states_;
  /// By node, whether it is in a group whose needs are being planned.
  std::vector<bool> is_waiting_;
  Plan plan_;
};

} // namespace

Plan make_plan(Request request, const Traits& traits) {
  return Planner(std::move(request), traits).run();
}

} // namespace claret::plan
