#include "graph/node.hpp"

#include <algorithm>

namespace claret::graph {

Value Value::of(NodePtr node) {
  const Node& whole = *node;
  return {std::move(node), core::Layout::dense(whole.shape), whole.type};
}

bool Value::is_whole() const {
  return layout.offset == 0 && layout.size() * core::size_of(type) == node->bytes() &&
         layout.is_contiguous();
}

void Edge::attach(Node& owner, Value&& value) {
  detach();
  value_ = std::move(value);
  owner_ = &owner;
  next_ = std::exchange(node().first_reader, this);
  if (next_ != nullptr) next_->previous_ = this;
  ++node().readers;
}

void Edge::detach() {
  if (!value_.node) return;
  (previous_ != nullptr ? previous_->next_ : node().first_reader) = next_;
  if (next_ != nullptr) next_->previous_ = previous_;
  previous_ = next_ = nullptr;
  --node().readers;
  value_.node.reset();
}

bool Edge::is_gathered() const {
  return owner_->kind == NodeKind::Gather && this == owner_->edges.data();
}

Node::Node(const char* call, NodeKind node_kind, Type item_type, const Shape& extents)
    : name(call), kind(node_kind), type(item_type), shape(extents), size(core::product(extents)) {}

void Node::add_operand(Value&& value) {
  constexpr std::int64_t ceiling = INT64_MAX / 4; // sums over shared nodes grow exponentially
  const Bounds& below = value.node->bounds;
  bounds.depth = std::max(bounds.depth, below.depth + 1);
  bounds.ops = std::min(std::max<std::int64_t>(bounds.ops, 1) + below.ops, ceiling);
  bounds.pinned_bytes = std::min(bounds.pinned_bytes + below.pinned_bytes, ceiling);
  unchecked = unchecked || value.node->unchecked;
  ++arity;
  operands().back().attach(*this, std::move(value));
}

void Node::become_stored(runtime::BufferPtr items) {
  for (Edge& edge : operands()) edge.detach();
  arity = 0;
  user.reset();
  kind = NodeKind::Stored;
  buffer = std::move(items);
  bounds = {.pinned_bytes = bytes()};
  unchecked = !faults.empty();
}

NodePtr make_copy(const char* name, Value value) {
  auto node = std::make_shared<Node>(name, NodeKind::Apply, value.type, value.shape());
  node->add_operand(std::move(value));
  return node;
}

} // namespace claret::graph
