#include "execute/write.hpp"

#include "core/overlap.hpp"
#include "execute/evaluation.hpp"
#include "execute/executor.hpp"
#include "execute/faults.hpp"
#include "execute/loops.hpp"
#include "execute/memory.hpp"

namespace claret::execute {
namespace {

using core::Layout;
using graph::Edge;
using graph::Storage;

/// Leaves the old value to its other owners and readers, in a copy. The storage keeps the buffer,
/// which outside code may know. On a tape the old value keeps it instead, since that value may
/// stand for an argument that the compiled function only reads.
void copy_on_write(Engine& engine, Storage& storage) {
  Node& old = *storage.value;
  runtime::BufferPtr copy = allocate(engine, old, "copying before a write");
  copy_stored(engine, old, *copy);
  auto fresh = std::make_shared<Node>(old.name, NodeKind::Unset, old.type, old.shape);
  fresh->faults = old.faults;
  if (engine.tape == nullptr) std::swap(old.buffer, copy);
  fresh->become_stored(std::move(copy));
  repoint(engine, storage, std::move(fresh));
}

/// Gives an edge its own copy of just the items that it reads.
void snapshot(Engine& engine, Edge& edge) {
  Value items = edge.value();
  items.layout = core::without_repeats(std::move(items.layout));
  Value copy = Value::of(graph::make_copy(edge.owner().name, std::move(items)));
  evaluate(engine, copy.node, Reason::Overwritten);
  copy.layout = core::broadcast(copy.layout, edge.value().shape()).value();
  edge.attach(edge.owner(), std::move(copy.node), copy.layout, copy.type);
}

/// The source arranged so that its row-major order is the order of the target in memory.
Value in_memory_order(Value source, const Layout& target) {
  for (std::size_t axis = 0; axis < target.rank(); ++axis) {
    if (target.strides[axis] >= 0) continue;
    source.layout.offset += source.layout.strides[axis] * (target.shape[axis] - 1);
    source.layout.strides[axis] *= -1;
  }
  if (!target.is_contiguous())
    source.layout = core::permuted(source.layout, core::memory_order(target));
  return source;
}

/// Raises any bad index behind a value now, while the array that it is meant for is unchanged.
Value checked(Engine& engine, const char* name, Value value) {
  if (!value.node->unchecked) return value;
  if (!value.is_whole()) value = Value::of(graph::make_copy(name, std::move(value)));
  check_now(engine, value.node);
  return value;
}

bool is_small_part(std::int64_t items, const Node& node) {
  return items < node.size / tuning::small_write_share;
}

/// Whether a write could be a small step, and is not most of the array.
bool is_item_write(std::int64_t items, const Node& node) {
  return items <= tuning::small::max_items && items < node.size / tuning::large_write_share;
}

/// Whether storing a node would write much of it, rather than a few small regions or nothing.
bool is_widely_pending(const Node* node) {
  while (node->kind == NodeKind::Update &&
         is_small_part(node->edges[0].value().layout.size(), *node)) {
    node = &node->edges[0].node();
  }
  return node->arity > 0;
}

/// Whether anything but the storage and the write's own source can still see the old items.
bool has_other_observers(Engine& engine, const Storage& storage, const Node* source) {
  const NodePtr& old = storage.value;
  if (graph::holders(old) > (old.get() == source ? 2 : 1) || old->readers > tuning::few_readers)
    return true;
  HeldReaders readers(engine, source);
  for (const Edge* edge = old->first_reader; edge != nullptr; edge = edge->next_reader()) {
    if (readers.add(*edge)) return true;
  }
  return false;
}

/// The pending values that read a region of a stored array, apart from the one that is to be
/// written there. There are three ways to let them keep their meaning: evaluate them, copy what
/// each reads, or copy the whole buffer. The best is the one that writes the fewest bytes.
struct Endangered {
  Endangered(Engine& engine, const Node& node, const Layout& region, Type type, const Node* writer)
      : readers(engine, writer), whole_bytes(node.bytes()) {
    for (Edge* edge = node.first_reader; edge != nullptr; edge = edge->next_reader()) {
      const Value& read = edge->value();
      const std::int64_t itemsize = core::size_of(read.type);
      const bool overlaps = edge->reads_anywhere() ||
                            core::may_overlap(read.layout, itemsize, region, core::size_of(type));
      if (!overlaps || !readers.add(*edge)) continue;
      edges.push_back(edge);
      const std::int64_t bytes =
          edge->reads_anywhere() ? whole_bytes : read.layout.distinct_size() * itemsize;
      snapshot_bytes = std::min(snapshot_bytes + bytes, whole_bytes);
    }
  }

  bool are_best_evaluated() const { return readers.bytes <= snapshot_bytes; }
  bool need_whole_copy() const { return !are_best_evaluated() && snapshot_bytes == whole_bytes; }

  HeldReaders readers;
  std::vector<Edge*> edges;
  std::int64_t whole_bytes;
  std::int64_t snapshot_bytes = 0;
};

/// Whether a write that ran now would begin with a copy of the array. Later writes may make that
/// needless, as when a loop fills all the rows of an array from their old items.
bool would_copy(Engine& engine, const Node& old, const Layout& region, const Node* source) {
  return old.kind == NodeKind::Stored &&
         Endangered(engine, old, region, old.type, source).need_whole_copy();
}

/// Whether a write of so many items may stay pending. It then costs a copy of the array if the old
/// items are still needed when it is evaluated, which must not be out of proportion.
bool may_wait(Engine& engine, const Storage& storage, const Layout& region, Type type,
              std::int64_t items, const Node* source) {
  const Node& old = *storage.value;
  // A read of only the new items would no longer raise a bad index behind the old ones.
  if (storage.loans > 0 || old.type != type || old.unchecked) return false;
  if (storage.is_written_by_items && !storage.is_provisional && is_item_write(items, old))
    return false;
  if (storage.is_provisional || items >= old.size / tuning::large_write_share ||
      is_widely_pending(&old))
    return true;
  // A small piece of another computation, as in `history[i] = loss`, marks the end of a loop's
  // step. Left pending, it would keep the graphs and the buffers of many steps alive.
  const bool is_at_hand =
      source != nullptr && (source == &old || (source->arity == 0 && source->size <= old.size));
  if (is_small_part(items, old)) return is_at_hand && !has_other_observers(engine, storage, source);
  return !has_other_observers(engine, storage, source) ||
         (!is_item_write(items, old) && would_copy(engine, old, region, source));
}

void point_at(Engine& engine, Storage& storage, NodePtr value) {
  enforce_graph_limits(engine, value);
  repoint(engine, storage, std::move(value));
  storage.is_written_by_items = false;
}

} // namespace

bool replaces_all(const Storage& storage, const Layout& target, Type type) {
  const std::int64_t bytes = storage.value->bytes();
  return storage.loans == 0 && target.size() * core::size_of(type) == bytes &&
         target.covers(target.size());
}

void prepare_write(Engine& engine, Storage& storage, const Layout& region, Type type,
                   const Node* writer) {
  evaluate(engine, storage.value);
  if (storage.value->size == 0) return;
  storage.value->forget_items();
  storage.was_written_in_place = true;
  // Looking through many readers at every write would soon cost more than leaving them all behind.
  Node& node = *storage.value;
  if (node.readers > tuning::few_readers) node.readers_searched += node.readers;
  if (graph::holders(storage.value) > 1 ||
      node.readers_searched > node.bytes() / tuning::bytes_per_reader) {
    copy_on_write(engine, storage);
    return;
  }

  const Endangered endangered(engine, node, region, type, writer);
  if (endangered.are_best_evaluated()) {
    evaluate(engine, endangered.readers.nodes, Reason::Overwritten);
  } else if (endangered.need_whole_copy()) {
    copy_on_write(engine, storage);
  } else {
    for (Edge* edge : endangered.edges) snapshot(engine, *edge);
  }
}

void write(Engine& engine, const char* name, Storage& storage, const Layout& target, Value source,
           Urgency urgency) {
  const Type type = source.type;
  if (target.size() == 0 || (source.node == storage.value && source.layout == target)) return;
  source = checked(engine, name, std::move(source));

  if (replaces_all(storage, target, type)) {
    source = in_memory_order(std::move(source), target);
    NodePtr value =
        source.is_whole() ? std::move(source.node) : graph::make_copy(name, std::move(source));
    if (urgency == Urgency::Now) evaluate(engine, value);
    return point_at(engine, storage, std::move(value));
  }

  bool stays_pending = urgency == Urgency::MayWait && !core::may_repeat_items(target) &&
                       may_wait(engine, storage, target, type, target.size(), source.node.get());
  if (const Node& old = *storage.value;
      stays_pending &&
      (old.writes >= tuning::max_pending_writes ||
       (old.writes >= tuning::max_pending_small_writes && !is_widely_pending(&old)))) {
    // Chains of such writes would each have their own places, and so their own plans.
    storage.is_written_by_items = !storage.is_provisional && is_item_write(target.size(), old);
    stays_pending = !storage.is_written_by_items;
    cut_at(engine, storage.value, Reason::GraphLimit);
  }
  if (stays_pending)
    return point_at(engine, storage,
                    graph::make_update(name, storage.value, target, std::move(source)));

  NodePtr writer = graph::make_copy(name, std::move(source));
  prepare_write(engine, storage, target, type, writer.get());
  evaluate_in_place(engine,
                    graph::make_update(name, storage.value, target, Value::of(std::move(writer))));
}

void overwrite(Engine& engine, Storage& storage, const Overwrite& change, Urgency urgency) {
  if (urgency == Urgency::MayWait &&
      may_wait(engine, storage, change.region, change.type, change.items, nullptr))
    return point_at(engine, storage, change.make_node(storage.value));
  prepare_write(engine, storage, change.region, change.type);
  evaluate_in_place(engine, change.make_node(storage.value));
}

NodePtr overlay(Engine& engine, const char* name, NodePtr base, const Layout& region,
                Value source) {
  if (region.size() == 0) return base;
  source = checked(engine, name, std::move(source));
  if (base->writes >= tuning::max_pending_writes) evaluate(engine, base, Reason::GraphLimit);
  return graph::make_update(name, std::move(base), region, std::move(source));
}

} // namespace claret::execute
