// A pending graph written down as a flat list of numbers. It is quick to make and to compare, so it
// is the key of the plan cache. The planner sees only what decode() makes of it, which is why a
// cached plan is right for every graph that has the same trace.
#pragma once

#include "plan/dag.hpp"

namespace claret::plan {

struct Trace {
  std::vector<std::int64_t> words;
  std::vector<core::SnippetPtr> snippets;
  /// These are not compared, since their settings are among the words.
  std::vector<std::shared_ptr<const Primitive>> primitives;

  bool operator==(const Trace& other) const {
    return words == other.words && snippets == other.snippets;
  }

  struct Hash {
    std::size_t operator()(const Trace& trace) const;
  };
};

Request decode(const Trace& trace);

/// Makes traces. It is meant to be used again and again, so that its lists keep their memory.
class Tracer {
public:
  /// `walk` is a number that no other walk of the graph has had.
  void start(std::uint64_t walk);

  /// Adds a node and all below it, unless it is in the trace already. No other walk of the graph
  /// may have begun since start().
  NodeId add(graph::Node& node);

  /// The graph's nodes, by their ids.
  const std::vector<graph::Node*>& nodes() const { return nodes_; }

  /// It is valid after finish().
  const Trace& trace() const { return trace_; }

  /// Whether a pending node outside the trace reads this one.
  bool is_read_elsewhere(NodeId id) const { return nodes_[id]->readers > readers_[id]; }

  /// Completes the trace. The arguments are those of a Request, and `writable` is a stored node
  /// whose buffer may be written.
  const Trace& finish(std::span<const Need> roots, std::optional<NodeId> prepared, bool in_loop,
                      bool is_recorded = false, const graph::Node* writable = nullptr);

private:
  void write(const Dims& dims);

  Trace trace_;
  std::vector<graph::Node*> nodes_;
  /// For each node, the number of edges in the trace that read it.
  std::vector<long> readers_;
  std::uint64_t walk_ = 0;
};

} // namespace claret::plan
