// The graph of values. All of it is guarded by its queue's lock.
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

namespace claret::plan {
class Primitive;
}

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

  void attach(Node& owner, NodePtr node, const core::Layout& layout, Type type);
  void detach() {
    if (value_.node) leave_readers();
  }

  const Value& value() const { return value_; }
  Node& node() const { return *value_.node; }
  Node& owner() const { return *owner_; }
  Edge* next_reader() const { return next_; }

  /// Whether the view is all of the node, in the node's own shape.
  bool is_plain() const { return is_plain_; }

  /// Whether its owner may read any item of the node, and not only those of the view.
  bool reads_anywhere() const;

private:
  void leave_readers();

  Node* owner_ = nullptr;
  Edge* previous_ = nullptr;
  Edge* next_ = nullptr;
  bool is_plain_ = false;
  Value value_;
};

enum class NodeKind : std::uint8_t {
  Stored,    ///< its items are in a buffer
  Unset,     ///< its items are unspecified, and it has no buffer yet
  Constant,  ///< every item is `constant`
  Iota,      ///< every item is its own position
  Apply,     ///< op(operands...), each of the node's shape, and perhaps a literal
  Reduce,    ///< operands[0] combined by op over the axes that it has beyond the node's shape
  Gather,    ///< the items operands[1] places beyond those of operands[0]
  Call,      ///< one output of a user's function of the operands, each of the node's shape
  Update,    ///< the node of operands[0], with the items in that view replaced by operands[1]
  Primitive, ///< the result of an algorithm with kernels of its own, such as a sort
};

/// The part of a pending node that only users' functions and primitives need.
struct Details {
  core::SnippetPtr snippet{};
  std::size_t output = 0;
  /// All outputs of the same call, if it has several.
  std::vector<std::weak_ptr<Node>> siblings{};
  /// The operands of a Call, of a Primitive, and of an op that has more than the node has room for.
  std::unique_ptr<Edge[]> edges{};
  std::shared_ptr<const plan::Primitive> primitive{};
};

/// Upper bounds on the pending graph below a node. Shared nodes may be counted more than once.
struct Bounds {
  std::int64_t depth = 0;
  std::int64_t ops = 0;
  /// Bytes of the buffers that it keeps alive.
  std::int64_t pinned_bytes = 0;
  /// Whether it may have a reduction, a gather or a primitive.
  bool has_barrier = false;
};

/// The least and the greatest that the items of an integer node can be.
struct Range {
  std::int64_t low = INT64_MIN;
  std::int64_t high = INT64_MAX;

  bool lies_within(std::int64_t first, std::int64_t end) const {
    return low >= first && high < end;
  }
};

/// A run of a node's bytes that the host has a copy of.
struct KnownItems {
  std::int64_t first;
  std::vector<std::byte> bytes;
};

/// What the first word of a fault record can say.
enum class Failure : std::uint8_t {
  None,
  BadIndex,
  // A matrix that a decomposition cannot take.
  Singular,
  NotPositive,
  NotConverged,
  NotFinite,
  // A value that a function cannot take.
  NotFiniteOperand,
  NegativePower,
  BadOrder,
  ZeroWeights,
  ZeroDenominator,
  NarrowBins,
  HugeCount,
  UnfitScalar,
};

/// Where a kernel reports a failure, such as an index out of range.
struct FaultRecord {
  runtime::BufferPtr buffer;
  /// The call that got the indices or the values.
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
    return {details && details->edges ? details->edges.get() : edges.data(), arity};
  }
  std::span<const Edge> operands() const {
    return {details && details->edges ? details->edges.get() : edges.data(), arity};
  }
  bool is_barrier() const {
    return kind == NodeKind::Reduce || kind == NodeKind::Gather || kind == NodeKind::Primitive;
  }

  void add_operand(NodePtr node, const core::Layout& layout, Type read_as);
  void add_operand(Value&& value) { add_operand(std::move(value.node), value.layout, value.type); }
  /// Sets `constant` to the number as an item of type `as`, and `variable` if it is one.
  void set_constant(const Scalar& number, Type as);
  void become_stored(runtime::BufferPtr items);
  /// Drops what is known of its items, before they are written in place.
  void forget_items() {
    range = {};
    known_items.reset();
    part_reads = 0;
  }

  // The fields that walks of the graph need come first, so that they share a few cache lines.

  NodeKind kind;
  Type type;
  core::Op op = core::Op::cast;
  std::uint8_t arity = 0;
  /// Which of a binary op's operands is `constant`, if one is; it has the type of the other. Half
  /// of all ops have a number on one side, and this spares them a node.
  std::optional<std::uint8_t> literal_at;
  /// Whether it may come from a check, such as that of an index, whose outcome nobody has seen.
  bool unchecked = false;
  /// Whether a primitive reads it from memory, so that it is sure to be stored.
  bool is_consumed = false;
  /// The number of pending writes in the chain that an Update ends.
  std::uint8_t writes = 0;

  // What execute/loops.cpp has learnt about the node.
  /// Whether a kernel has computed some of its items without storing them.
  bool was_computed = false;
  /// Whether it has taken the place of a stored array, as the state of a loop does.
  bool is_state = false;
  /// Whether the state that it replaced was itself still waiting for a barrier.
  bool spans_steps = false;
  /// Whether it is a copy that only a backward pass will read.
  bool is_retained = false;
  /// Whether such a copy has been made of it.
  bool is_residual = false;
  /// Whether `stages` has been worked out.
  bool is_examined = false;
  /// How many kernels must run one after another before the one that computes it.
  std::uint8_t stages = 0;

  /// Scratch space for graph walks, which is quicker than a table for each: `slot` belongs to the
  /// walk whose number is in `walk`.
  std::uint64_t walk = 0;
  std::size_t slot = 0;

  Edge* first_reader = nullptr;
  long readers = 0;
  std::unique_ptr<Details> details;
  runtime::BufferPtr buffer;
  std::int64_t size;
  Shape shape;
  Bounds bounds;
  std::array<Edge, core::max_arity> edges;

  const char* name;
  core::ItemBytes constant{};
  /// The variable of a compiled function that gives the constant its value at each replay.
  std::optional<std::uint32_t> variable;
  /// How often the host has downloaded a small part of it.
  int part_reads = 0;
  Range range;
  std::unique_ptr<KnownItems> known_items;
  /// The records of all the unseen checks that a stored node was computed from.
  std::vector<std::shared_ptr<FaultRecord>> faults;
  /// How many readers the writes to it have had to look at, in all.
  std::int64_t readers_searched = 0;
};

inline bool Edge::reads_anywhere() const {
  const NodeKind kind = owner_->kind;
  return kind == NodeKind::Primitive ||
         ((kind == NodeKind::Gather || kind == NodeKind::Update) && this == owner_->edges.data());
}

/// References to a node other than those of pending nodes: arrays, and calls in progress.
inline long holders(const NodePtr& node) {
  return node.use_count() - node->readers;
}

/// The same, for a node that is alive but not at hand as a pointer.
inline bool is_held(const Node& node) {
  return node.first_reader == nullptr || holders(node.first_reader->value().node) > 0;
}

/// A pending node that computes `value` in row-major order, as `type`.
NodePtr make_cast(const char* name, Value value, Type type);

inline NodePtr make_copy(const char* name, Value value) {
  const Type type = value.type;
  return make_cast(name, std::move(value), type);
}

/// A pending node that is `base` with the items at `region` replaced by `source`, which has the
/// region's shape.
NodePtr make_update(const char* name, NodePtr base, const core::Layout& region, Value source);

/// A pending node for the result of a primitive.
NodePtr make_primitive(const char* name, std::shared_ptr<const plan::Primitive> primitive,
                       Type type, const Shape& shape, std::span<Value> operands);

} // namespace claret::graph
