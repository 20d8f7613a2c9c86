#include "ops/indexing/uncounted.hpp"

#include "execute/evaluation.hpp"
#include "execute/memory.hpp"
#include "ops/logger.hpp"

#include <claret/error.hpp>

#include <set>

namespace claret::ops {
namespace {

using Selections = std::vector<std::shared_ptr<ArrayState>>;

/// A queue's selections that may still be uncounted, oldest first.
struct Uncounted {
  std::vector<std::weak_ptr<ArrayState>> list;
};

/// Those that are, which then make up the list.
Selections still_uncounted(detail::Engine& engine) {
  std::vector<std::weak_ptr<ArrayState>>& list = engine.cache<Uncounted>().list;
  Selections alive;
  for (const std::weak_ptr<ArrayState>& entry : list) {
    std::shared_ptr<ArrayState> selection = entry.lock();
    if (selection && selection->masked) alive.push_back(std::move(selection));
  }
  list.assign(alive.begin(), alive.end());
  return alive;
}

std::array<const graph::Storage*, 2> snapshots_of(const ArrayState& selection) {
  return {peek(selection.masked->items).storage.get(), peek(selection.masked->mask).storage.get()};
}

/// Finds the buffers that no array keeps alive, apart from the snapshots in selections.
class Hoard {
public:
  Hoard(detail::Engine& engine, const Selections& selections) {
    std::set<const graph::Storage*> snapshots;
    for (const std::shared_ptr<ArrayState>& selection : selections) {
      for (const graph::Storage* snapshot : snapshots_of(*selection)) {
        if (snapshots.insert(snapshot).second) ++snapshots_of_[snapshot->value.get()];
      }
    }
    for (const std::shared_ptr<ArrayState>& selection : selections) {
      const std::uint64_t walk = engine.next_serial();
      const auto [items, mask] = snapshots_of(*selection);
      const bool keeps_items = add(items->value, walk);
      if (add(mask->value, walk) || keeps_items) keepers.push_back(selection);
    }
  }

  std::int64_t bytes = 0;
  /// The selections that keep any of them.
  Selections keepers;

private:
  /// Returns whether the graph of this node has such a buffer that the walk has not met before.
  bool add(const graph::NodePtr& node, std::uint64_t walk) {
    if (std::exchange(node->walk, walk) == walk || graph::holders(node) > snapshots_of_[node.get()])
      return false;
    bool found =
        node->kind == graph::NodeKind::Stored && node->bytes() >= plan::tuning::least_watched_bytes;
    if (found && buffers_.insert(node.get()).second) bytes += node->bytes();
    for (const graph::Edge& edge : node->operands()) found = add(edge.value().node, walk) || found;
    return found;
  }

  std::map<const graph::Node*, long> snapshots_of_;
  std::set<const graph::Node*> buffers_;
};

void release_selections(detail::Engine& engine, std::int64_t allowance) {
  if (is_for_replay() || is_logging()) return;
  const Selections selections = still_uncounted(engine);
  if (selections.empty()) engine.release_selections = nullptr;
  const Hoard hoard(engine, selections);
  if (hoard.bytes <= allowance) return;
  for (const std::shared_ptr<ArrayState>& selection : hoard.keepers) {
    // A call that holds the items may be about to write them, and a count would miss that write.
    if (Access::state(selection->masked->items).use_count() > 1) continue;
    try {
      count_selection(*selection);
      // It is now a pending gather, which still keeps its source.
      const graph::NodePtr picked = selection->storage->value;
      if (picked->bytes() <= hoard.bytes)
        execute::evaluate(engine, picked, plan::Reason::GraphLimit);
    } catch (const MemoryError&) {
      continue; // the work that the program did ask for may still fit
    }
  }
}

} // namespace

void watch_selection(const std::shared_ptr<ArrayState>& selection) {
  detail::Engine& engine = *selection->engine;
  // A compiled function cannot count, and a count in the midst of an op would not be logged.
  if (is_for_replay() || is_logging()) return;
  if (const Selections earlier = still_uncounted(engine);
      earlier.size() >= plan::tuning::max_selections) {
    count_selection(*earlier.front());
  }
  execute::release_orphans(engine);
  engine.cache<Uncounted>().list.push_back(selection);
  engine.release_selections = release_selections;
}

} // namespace claret::ops
