#include "execute/memory.hpp"

#include "core/error.hpp"
#include "execute/evaluation.hpp"
#include "execute/loops.hpp"
#include "execute/tape_writer.hpp"
#include "runtime/stream.hpp"

#include <unordered_map>

namespace claret::execute {

namespace {

/// Drops the entries that are no longer orphans or are repeats, and returns the bytes of the
/// others.
std::int64_t count_orphans(Engine& engine) {
  std::int64_t bytes = 0;
  const std::uint64_t walk = engine.next_serial();
  std::erase_if(engine.orphans, [&](const std::weak_ptr<Node>& orphan) {
    const NodePtr node = orphan.lock();
    if (!node || graph::holders(node) > 1) return true; // it is listed again when that owner goes
    if (std::exchange(node->walk, walk) == walk) return true;
    bytes += node->bytes();
    return false;
  });
  return bytes;
}

std::int64_t bytes_in_use(Engine& engine) {
  const runtime::Pool& pool = engine.stream().pool();
  return pool.limit() - pool.room();
}

/// The pending values whose evaluation would free an orphan.
HeldReaders readers_of(Engine& engine, const Node& orphan) {
  HeldReaders readers(engine, nullptr);
  for (const graph::Edge* edge = orphan.first_reader; edge != nullptr; edge = edge->next_reader())
    readers.add(*edge);
  return readers;
}

void evaluate_readers_of_orphans(Engine& engine) {
  count_orphans(engine);
  // Those that stay are looked at again, but only when others have added up to the limit.
  engine.orphaned_bytes = 0;
  const std::vector<std::weak_ptr<Node>> orphans = engine.orphans;
  // Storing a + b + c frees all its inputs, so a reader is weighed against all that it keeps.
  std::unordered_map<const Node*, std::int64_t> kept_by;
  for (const std::weak_ptr<Node>& orphan : orphans) {
    const NodePtr node = orphan.lock();
    for (const NodePtr& reader : readers_of(engine, *node).nodes)
      kept_by[reader.get()] += node->bytes();
  }
  for (const std::weak_ptr<Node>& orphan : orphans) {
    const NodePtr node = orphan.lock();
    if (!node) continue;
    const HeldReaders readers = readers_of(engine, *node);
    // The bytes that would be stored for each byte that is freed.
    double cost = 0;
    for (const NodePtr& reader : readers.nodes) {
      cost += static_cast<double>(reader->bytes()) /
              static_cast<double>(std::max(kept_by[reader.get()], node->bytes()));
    }
    // Where memory is scarce, any saving counts.
    const bool is_scarce = pinned_allowance(engine) < engine.traits().max_pinned_bytes;
    if (is_scarce ? cost < 1 : cost * tuning::pinned_gain <= 1)
      evaluate(engine, readers.nodes, Reason::GraphLimit);
  }
}

} // namespace

runtime::BufferPtr allocate(Engine& engine, const Node& node, const char* name) {
  engine.stored_bytes += node.bytes();
  if (engine.tape != nullptr) return engine.tape->add_buffer(node.bytes());
  try {
    return engine.stream().pool().allocate(node.bytes());
  } catch (const MemoryError& error) {
    core::fail<MemoryError>("{}: cannot store {} {}: {}", name != nullptr ? name : node.name,
                            node.type, node.shape, error.what());
  }
}

runtime::BufferPtr allocate_scratch(Engine& engine, std::int64_t bytes, const char* name) {
  if (engine.tape != nullptr) return engine.tape->add_buffer(bytes);
  try {
    return engine.stream().pool().allocate(bytes);
  } catch (const MemoryError& error) {
    core::fail<MemoryError>("{}: cannot get its working memory: {}", name, error.what());
  }
}

void repoint(Engine& engine, graph::Storage& storage, NodePtr value) noexcept {
  const NodePtr old = std::exchange(storage.value, std::move(value));
  if (storage.value) storage.link.join(engine.changed, storage);
  pass_on_state(engine, old, storage.value.get());
  // Its other owner may be a call that is about to make it an operand, so any owner counts.
  if (old->kind == NodeKind::Stored && old.use_count() > 1) note_orphan(engine, old);
}

void note_orphan(Engine& engine, const NodePtr& node) {
  if (node->bytes() < tuning::least_watched_bytes) return;
  if (engine.orphans.size() == engine.orphans.capacity()) {
    std::erase_if(engine.orphans, [](const auto& orphan) { return orphan.expired(); });
  }
  engine.orphans.push_back(node);
  engine.since_census.has_new_orphans = true;
  engine.orphaned_bytes += node->bytes();
}

std::int64_t pinned_allowance(Engine& engine) {
  return std::min(engine.traits().max_pinned_bytes,
                  (engine.real().stream().pool().room() + engine.orphaned_bytes) /
                      tuning::pinned_share);
}

void release_orphans(Engine& engine) {
  const std::int64_t limit = pinned_allowance(engine);
  // Selections cannot keep more than is in use, which spares small arrays the walk of their graphs.
  if (engine.release_selections != nullptr && bytes_in_use(engine) > limit)
    engine.release_selections(engine, limit);
  if (engine.orphaned_bytes == 0 || engine.orphaned_bytes < limit) return;
  // The running total also counts buffers that have died since, so a census decides. It acts at
  // half of the limit, which keeps a total near the limit from having a census at every call.
  engine.orphaned_bytes = count_orphans(engine);
  if (2 * engine.orphaned_bytes > limit) evaluate_readers_of_orphans(engine);
}

void release_all_orphans(Engine& engine) {
  if (engine.release_selections != nullptr) engine.release_selections(engine, 0);
  evaluate_readers_of_orphans(engine);
}

bool HeldReaders::add(const graph::Edge& edge) {
  Node& owner = edge.owner();
  if (&owner == except_) return false;
  if (owner.walk == walk_) return owner.slot != 0;
  bool observed = graph::is_held(owner);
  if (observed) {
    nodes.push_back(owner.shared_from_this());
    bytes += std::min(owner.bytes(), INT64_MAX / 8 - bytes);
  } else {
    for (const graph::Edge* above = owner.first_reader; above != nullptr;
         above = above->next_reader()) {
      observed = add(*above) || observed;
    }
  }
  owner.walk = walk_;
  owner.slot = observed ? 1 : 0;
  return observed;
}

} // namespace claret::execute
