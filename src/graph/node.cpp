#include "graph/node.hpp"
#include "core/assert.hpp"
#include "core/recycler.hpp"
#include "core/region.hpp"
#include "core/variables.hpp"
#include "graph/range.hpp"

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

void Edge::attach(Node& owner, NodePtr node, const core::Layout& layout, Type type) {
  detach();
  next_ = std::exchange(node->first_reader, this);
  if (next_ != nullptr) next_->previous_ = this;
  ++node->readers;
  is_plain_ = layout.offset == 0 && layout.shape == node->shape && layout.is_contiguous();
  value_.node = std::move(node);
  value_.layout = layout;
  value_.type = type;
  owner_ = &owner;
}

void Edge::leave_readers() {
  (previous_ != nullptr ? previous_->next_ : node().first_reader) = next_;
  if (next_ != nullptr) next_->previous_ = previous_;
  previous_ = next_ = nullptr;
  --node().readers;
  value_.node.reset();
}

Node::Node(const char* call, NodeKind node_kind, Type item_type, const Shape& extents)
    : kind(node_kind), type(item_type), size(core::product(extents)), shape(extents), name(call) {}

void Node::add_operand(NodePtr node, const core::Layout& layout, Type read_as) {
  constexpr std::int64_t ceiling = INT64_MAX / 4; // sums over shared nodes grow exponentially
  const Bounds& below = node->bounds;
  bounds.depth = std::max(bounds.depth, below.depth + 1);
  bounds.ops = std::min(std::max<std::int64_t>(bounds.ops, 1) + below.ops, ceiling);
  bounds.pinned_bytes = std::min(bounds.pinned_bytes + below.pinned_bytes, ceiling);
  bounds.has_barrier = bounds.has_barrier || below.has_barrier || is_barrier();
  unchecked = unchecked || node->unchecked;
  ++arity;
  operands().back().attach(*this, std::move(node), layout, read_as);
}

void Node::set_constant(const Scalar& number, Type as) {
  if (const auto index = core::variable_of(number)) variable = static_cast<std::uint32_t>(*index);
  constant = core::encode(name, core::untagged(number), as);
}

void Node::become_stored(runtime::BufferPtr items) {
  for (Edge& edge : operands()) edge.detach();
  arity = 0;
  details.reset();
  literal_at.reset();
  op = core::Op::cast;
  was_computed = is_state = spans_steps = false;
  stages = writes = 0;
  kind = NodeKind::Stored;
  buffer = std::move(items);
  bounds = {.pinned_bytes = bytes()};
  unchecked = !faults.empty();
}

NodePtr make_cast(const char* name, Value value, Type type) {
  auto node = core::make_recycled<Node>(name, NodeKind::Apply, type, value.shape());
  node->add_operand(std::move(value));
  node->range = infer_range(*node);
  return node;
}

NodePtr make_update(const char* name, NodePtr base, const core::Layout& region, Value source) {
  CLARET_ASSERT(region.shape == source.shape());
  const Type type = source.type;
  const Shape shape = type == base->type ? core::frame_for(region, base->shape)
                                         : Shape(base->bytes() / core::size_of(type));
  auto node = core::make_recycled<Node>(name, NodeKind::Update, type, shape);
  node->writes = base->writes + 1;
  node->add_operand(std::move(base), region, type);
  node->add_operand(std::move(source));
  node->range = infer_range(*node);
  return node;
}

NodePtr make_primitive(const char* name, std::shared_ptr<const plan::Primitive> primitive,
                       Type type, const Shape& shape, std::span<Value> operands) {
  auto node = core::make_recycled<Node>(name, NodeKind::Primitive, type, shape);
  node->details = std::make_unique<Details>(Details{
      .edges = std::make_unique<Edge[]>(operands.size()), .primitive = std::move(primitive)});
  for (Value& operand : operands) node->add_operand(std::move(operand));
  return node;
}

} // namespace claret::graph
