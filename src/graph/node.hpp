// The graph of values. It is data only, and all of it is guarded by its queue's lock.
#pragma once

#include "core/layout.hpp"
#include "core/op.hpp"
#include "core/scalar.hpp"
#include "core/snippet.hpp"
#include "runtime/buffer.hpp"

#include <array>
#include <memory>
#include <optional>
#include <span>
#include <utility>
#include <vector>

namespace claret::graph {

struct Node;
using NodePtr = std::shared_ptr<Node>;

/// A strided view of a node's items, read as `type`.
struct Value {
  NodePtr node;
  core::Layout layout;
  Type type{};

  /// All of a node, in its own shape.
  static Value of(NodePtr node);

  const Shape& shape() const { return layout.shape; }
  /// Whether this is all of the node's bytes, in their order.
  bool is_whole() const;
};

/// An operand of a pending node. Each is on the list of readers of the node that it views.
class Edge {
public:
  Edge() = default;
  Edge(const Edge&) = delete;
  Edge& operator=(const Edge&) = delete;
  ~Edge() { detach(); }

  void attach(Node& owner, Value&& value);
  void detach();

  const Value& value() const { return value_; }
  Node& node() const { return *value_.node; }
  Node& owner() const { return *owner_; }
  Edge* next_reader() const { return next_; }

  /// Whether it is the source of a gather, which may read anywhere in the node.
  bool is_gathered() const;

private:
  Value value_;
  Node* owner_ = nullptr;
  Edge* previous_ = nullptr;
  Edge* next_ = nullptr;
};

enum class NodeKind : std::uint8_t {
  Stored,   ///< its items are in a buffer
  Unset,    ///< its items are unspecified, and it has no buffer yet
  Constant, ///< every item is `constant`
  Iota,     ///< every item is its own position
  Apply,    ///< op(operands...), each of the node's shape, and perhaps a literal
  Reduce,   ///< operands[0] combined by op over the axes that it has beyond the node's shape
  Gather,   ///< the items operands[1] places beyond those of operands[0]
  Call,     ///< one output of a user's function of the operands, each of the node's shape
};

/// The part of a pending node that only users' functions and reductions need.
struct UserOp {
  core::SnippetPtr snippet;
  std::size_t output = 0;
  /// All outputs of the same call, if it has several.
  std::vector<std::weak_ptr<Node>> siblings{};
  /// A Call's operands, which may be more than the node has room for.
  std::unique_ptr<Edge[]> edges{};
};

/// Upper bounds on the pending graph below a node. Shared nodes may be counted more than once.
struct Bounds {
  std::int64_t depth = 0;
  std::int64_t ops = 0;
  /// Bytes of the buffers that it keeps alive.
  std::int64_t pinned_bytes = 0;
};

/// Where a kernel reports an index out of range.
struct FaultRecord {
  runtime::BufferPtr buffer;
  /// The call that got the indices.
  const char* name;
  /// Whether it has been read back and found empty.
  bool clean = false;
};

/// A flat, row-major run of items. What it means never changes: evaluating it swaps its operands
/// for a buffer, and a buffer is written in place only when no reader can tell.
struct Node : std::enable_shared_from_this<Node> {
  /// `name` is the call that made it, for error messages.
  Node(const char* call, NodeKind node_kind, Type item_type, const Shape& extents);

  std::int64_t bytes() const { return size * core::size_of(type); }
  std::span<Edge> operands() {
    return {kind == NodeKind::Call ? user->edges.get() : edges.data(), arity};
  }
  std::span<const Edge> operands() const {
    return {kind == NodeKind::Call ? user->edges.get() : edges.data(), arity};
  }

  void add_operand(Value&& value);
  void become_stored(runtime::BufferPtr items);

  const char* name;
  NodeKind kind;
  Type type;
  core::Op op = core::Op::cast;
  std::uint8_t arity = 0;
  /// Which of a binary op's operands is `constant`, if one is; it has the type of the other. Half
  /// of all ops have a number on one side, and this spares them a node.
  std::optional<std::uint8_t> literal_at;
  /// Whether it may come from indices that nobody has yet seen to be in range.
  bool unchecked = false;
  Shape shape;
  std::int64_t size;
  Bounds bounds;

  std::array<Edge, core::max_arity> edges;
  std::unique_ptr<UserOp> user;
  core::ItemBytes constant{};
  runtime::BufferPtr buffer;
  /// The records of all unchecked indices that a stored node was computed from.
  std::vector<std::shared_ptr<FaultRecord>> faults;

  Edge* first_reader = nullptr;
  long readers = 0;
  /// How many readers the writes to it have had to look at, in all.
  std::int64_t readers_searched = 0;

  /// The first evaluation that computed it inside a kernel without storing it, or 0.
  std::uint64_t computed_in = 0;
  /// The last dry run that pretended to evaluate it, or 0.
  std::uint64_t planned_in = 0;
  /// Scratch space for graph walks: `slot` is theirs while `walk` is their number.
  std::uint64_t walk = 0;
  std::size_t slot = 0;
};

/// References to a node other than those of pending nodes: arrays, and calls in progress.
inline long holders(const NodePtr& node) {
  return node.use_count() - node->readers;
}

/// The same, for a node that is alive but not at hand as a pointer.
inline bool is_held(const Node& node) {
  return node.first_reader == nullptr || holders(node.first_reader->value().node) > 0;
}

/// A pending node that computes `value` in row-major order.
NodePtr make_copy(const char* name, Value value);

} // namespace claret::graph
