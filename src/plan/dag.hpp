// The planner's view of a pending graph. It has no buffers, names or constants, so a plan that is
// made from it serves every graph of the same structure.
#pragma once

#include "graph/node.hpp"
#include "plan/reason.hpp"

#include <vector>

namespace claret::plan {

using graph::NodeKind;

/// A node's position in its Dag. Operands come before their readers.
using NodeId = std::uint32_t;

/// What the rest of the program has to do with a node.
struct Facts {
  /// An array, or a call in progress, refers to it.
  bool is_held = false;
  /// A pending node outside the Dag reads it.
  bool is_read_elsewhere = false;
  /// These three are as in graph::Node.
  bool is_state = false;
  bool was_computed = false;
  bool unchecked = false;
  /// Outside code knows its buffer, so no other node may take that over.
  bool has_escaped = false;
  /// Its buffer may not start where any vector may.
  bool is_unaligned = false;
  /// The caller has made sure that the Update which reads it may write its buffer.
  bool may_be_written = false;
};

/// A strided view of a node's items, read as `type`.
struct Operand {
  NodeId node;
  core::Layout layout;
  Type type;
};

/// The fields mean what those of graph::Node do.
struct Node {
  NodeKind kind{};
  Type type{};
  core::Op op{};
  std::optional<std::uint8_t> literal_at{};
  Shape shape{};
  std::int64_t size = 0;
  std::vector<Operand> operands{};
  core::SnippetPtr snippet{};
  std::size_t output = 0;
  bool is_consumed = false;
  bool is_residual = false;
  std::shared_ptr<const Primitive> primitive{};
  Facts facts{};

  std::int64_t bytes() const { return size * core::size_of(type); }
  bool is_stored() const { return kind == NodeKind::Stored; }
};

using Dag = std::vector<Node>;

/// A node that is to be stored, and why.
struct Need {
  NodeId node;
  Reason reason;
};

/// What the planner is asked to do.
struct Request {
  Dag dag;
  std::vector<Need> roots{};
  /// If given, this node stays pending, but whatever its kernel would need is stored.
  std::optional<NodeId> prepared{};
  /// Whether the program seems to be in a loop, whose state should be stored too.
  bool in_loop = false;
  /// Whether the plan is for a compiled function, whose time goes mostly on launches.
  bool is_recorded = false;
};

} // namespace claret::plan
