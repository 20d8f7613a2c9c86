#include "eval/write.hpp"

#include "core/overlap.hpp"
#include "eval/bounds.hpp"
#include "eval/faults.hpp"
#include "eval/memory.hpp"
#include "eval/planner.hpp"
#include "eval/tuning.hpp"
#include "runtime/stream.hpp"

namespace claret::evaluation {
namespace {

using core::Layout;
using graph::Edge;
using graph::Storage;

/// Leaves the old value to its other owners and readers, in a copy. The storage keeps the buffer,
/// which outside code may know.
void copy_on_write(Engine& engine, Storage& storage) {
  Node& old = *storage.value;
  runtime::BufferPtr copy = allocate(engine.stream(), old, "copying before a write");
  engine.stream().copy(*old.buffer, *copy, old.bytes());
  auto fresh = std::make_shared<Node>(old.name, NodeKind::Unset, old.type, old.shape);
  fresh->faults = old.faults;
  fresh->become_stored(std::exchange(old.buffer, std::move(copy)));
  repoint(engine, storage, std::move(fresh));
}

/// Gives an edge its own copy of just the items that it reads.
void snapshot(Engine& engine, Edge& edge) {
  Value items = edge.value();
  items.layout = core::without_repeats(std::move(items.layout));
  Value copy = Value::of(graph::make_copy(edge.owner().name, std::move(items)));
  evaluate(engine, copy.node, Reason::Overwritten);
  copy.layout = core::broadcast(copy.layout, edge.value().shape()).value();
  edge.attach(edge.owner(), std::move(copy));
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
  // Looking through many readers at every write would soon cost more than leaving them all behind.
  Node& node = *storage.value;
  if (node.readers > tuning::few_readers) node.readers_searched += node.readers;
  if (graph::holders(storage.value) > 1 ||
      node.readers_searched > node.bytes() / tuning::bytes_per_reader) {
    copy_on_write(engine, storage);
    return;
  }

  // There are three ways to let the readers of the region keep their meaning: evaluate them, copy
  // what each reads, or copy the whole buffer. Take the one that writes the fewest bytes.
  const std::int64_t whole_bytes = storage.value->bytes();
  std::int64_t snapshot_bytes = 0;
  HeldReaders readers(engine, writer);
  std::vector<Edge*> endangered;
  for (Edge* edge = storage.value->first_reader; edge != nullptr; edge = edge->next_reader()) {
    const Value& read = edge->value();
    const std::int64_t itemsize = core::size_of(read.type);
    const bool overlaps = edge->is_gathered() ||
                          core::may_overlap(read.layout, itemsize, region, core::size_of(type));
    if (!overlaps || !readers.add(*edge)) continue;
    endangered.push_back(edge);
    const std::int64_t bytes =
        edge->is_gathered() ? whole_bytes : read.layout.distinct_size() * itemsize;
    snapshot_bytes = std::min(snapshot_bytes + bytes, whole_bytes);
  }
  if (readers.bytes <= snapshot_bytes) {
    evaluate(engine, readers.nodes, Reason::Overwritten);
  } else if (snapshot_bytes < whole_bytes) {
    for (Edge* edge : endangered) snapshot(engine, *edge);
  } else {
    copy_on_write(engine, storage);
  }
}

void write(Engine& engine, const char* name, Storage& storage, const Layout& target, Value source) {
  const Type type = source.type;
  if (target.size() == 0 || (source.node == storage.value && source.layout == target)) return;

  // A bad index must be found now, while the old contents are still there.
  if (source.node->unchecked) {
    if (!source.is_whole()) source = Value::of(graph::make_copy(name, std::move(source)));
    evaluate(engine, source.node);
    raise_faults(engine.stream(), *source.node);
  }

  if (replaces_all(storage, target, type)) {
    source = in_memory_order(std::move(source), target);
    NodePtr value =
        source.is_whole() ? std::move(source.node) : graph::make_copy(name, std::move(source));
    enforce_bounds(engine, value);
    repoint(engine, storage, std::move(value));
    return;
  }

  NodePtr writer = graph::make_copy(name, std::move(source));
  prepare_write(engine, storage, target, type, writer.get());
  while (!evaluate_into(engine, writer, *storage.value, target)) {
    evaluate(engine, writer, Reason::Overwritten);
    writer = graph::make_copy(name, Value::of(std::move(writer)));
  }
}

} // namespace claret::evaluation
