#include "graph/narrowing.hpp"

#include "core/recycler.hpp"

#include <map>
#include <set>

namespace claret::graph {
namespace {

/// The least box of a node that is one run of its items, and holds all those of a view.
struct Span {
  Dims corner;
  Shape shape;
  std::int64_t start = 0;

  Span(const Node& node, const core::Layout& view) : shape(node.shape) {
    const core::Layout dense = core::Layout::dense(shape);
    for (std::size_t axis = 0; axis < shape.size() && (axis == 0 || shape[axis - 1] == 1); ++axis) {
      const std::int64_t pitch = dense.strides[axis];
      corner.push_back((view.lowest() - start) / pitch);
      shape[axis] = (view.highest() - start) / pitch - corner[axis] + 1;
      start += corner[axis] * pitch;
    }
  }

  Value part_of(Value operand) const {
    for (std::size_t axis = 0; axis < corner.size(); ++axis)
      operand.layout = core::narrowed(operand.layout, axis, corner[axis], shape[axis]);
    return operand;
  }
};

NodePtr twin_of(const Node& node, const Shape& shape, std::span<Value> operands) {
  auto twin = core::make_recycled<Node>(node.name, node.kind, node.type, shape);
  twin->op = node.op;
  twin->literal_at = node.literal_at;
  twin->constant = node.constant;
  twin->variable = node.variable;
  twin->range = node.range;
  if (node.details) {
    twin->details = std::make_unique<Details>(Details{
        node.details->snippet, node.details->output, {}, std::make_unique<Edge[]>(node.arity)});
  }
  for (Value& operand : operands) twin->add_operand(std::move(operand));
  return twin;
}

class Narrower {
public:
  explicit Narrower(std::int64_t spare_bytes) : spare_bytes_(spare_bytes) {}

  Value narrow(Value value) {
    const Node& node = *value.node;
    const bool is_map = node.kind == NodeKind::Apply || node.kind == NodeKind::Call;
    const bool is_too_large = node.kind == NodeKind::Reduce && !finds_room(node);
    // Any part of an unchecked value raises the faults of the whole.
    if (!(is_map || is_too_large) || !node.bounds.has_barrier || node.unchecked ||
        value.type != node.type || value.layout.size() == 0)
      return value;

    const Span span(node, value.layout);
    const auto [entry, is_new] = twins_.try_emplace({&node, span.start, core::product(span.shape)});
    if (is_new) {
      std::vector<Value> operands;
      bool differs = is_too_large;
      for (const Edge& edge : node.operands()) {
        operands.push_back(narrow(span.part_of(edge.value())));
        differs = differs || operands.back().node != edge.value().node;
      }
      if (differs) entry->second = twin_of(node, span.shape, operands);
    }
    if (!entry->second) return value;
    value.node = entry->second;
    value.layout.offset -= span.start;
    return value;
  }

private:
  bool finds_room(const Node& reduction) {
    if (reduction.bytes() <= spare_bytes_ && kept_whole_.insert(&reduction).second)
      spare_bytes_ -= reduction.bytes();
    return kept_whole_.contains(&reduction);
  }

  std::int64_t spare_bytes_;
  std::set<const Node*> kept_whole_;
  /// By the node, and the start and size of its span. It is null where the node itself will do.
  std::map<std::tuple<const Node*, std::int64_t, std::int64_t>, NodePtr> twins_;
};

} // namespace

Value with_narrow_reductions(const Value& value, std::int64_t spare_bytes) {
  return Narrower(spare_bytes).narrow(value);
}

} // namespace claret::graph
