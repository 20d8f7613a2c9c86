// Getting device memory for nodes, and getting it back from those that only laziness keeps alive.
#pragma once

#include "execute/engine.hpp"

namespace claret::execute {

/// A buffer for a node's items. A MemoryError names `name`, or else the call that made the node.
runtime::BufferPtr allocate(Engine& engine, const Node& node, const char* name = nullptr);

/// Working memory for the call `name`.
runtime::BufferPtr allocate_scratch(Engine& engine, std::int64_t bytes, const char* name);

/// Points a storage at another value, or at none when it goes away.
void repoint(Engine& engine, graph::Storage& storage, NodePtr value) noexcept;

/// Lists a stored node that only pending values may be keeping alive.
void note_orphan(Engine& engine, const NodePtr& node);

/// How many bytes laziness alone may keep alive, given the memory that is free.
std::int64_t pinned_allowance(Engine& engine);

/// Evaluates the readers of buffers that no array refers to any more, once those add up to much
/// and where that frees memory. Without it, a list of pending sums would hold all their inputs.
void release_orphans(Engine& engine);

/// The same, however little they add up to.
void release_all_orphans(Engine& engine);

/// Gathers the pending values that some array or call holds, and that are the nearest such readers
/// of given edges. Evaluating them leaves those edges with nobody who could observe them.
class HeldReaders {
public:
  /// `except` is left out, as if nobody held it.
  HeldReaders(Engine& engine, const Node* except) : walk_(engine.next_serial()), except_(except) {}

  /// Returns whether anything that is held reads through this edge.
  bool add(const graph::Edge& edge);

  std::vector<NodePtr> nodes;
  std::int64_t bytes = 0;

private:
  std::uint64_t walk_;
  const Node* except_;
};

} // namespace claret::execute
