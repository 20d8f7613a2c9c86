#include "ops/call.hpp"

#include "core/assert.hpp"
#include "core/error.hpp"
#include "core/recycler.hpp"
#include "core/variables.hpp"
#include "execute/evaluation.hpp"
#include "execute/host_copies.hpp"
#include "execute/loops.hpp"
#include "execute/write.hpp"
#include "graph/range.hpp"
#include "ops/logger.hpp"

#include <algorithm>

namespace claret::ops {
namespace {

using core::Layout;
using graph::NodeKind;
using graph::NodePtr;

EnginePtr engine_among(std::span<const Operand> operands) {
  for (const Operand& operand : operands) {
    if (const auto* array = std::get_if<Array>(&Access::value(operand))) return peek(*array).engine;
  }
  return engine_of(default_queue());
}

/// All of a node whose operands are in place, with what they tell of its range.
Value finished(NodePtr node) {
  node->range = graph::infer_range(*node);
  return Value::of(std::move(node));
}

/// Reverses the axes, apart from the lanes.
Layout transposed_items(const Layout& layout, int lanes) {
  Dims axes;
  for (std::size_t axis = layout.rank() - (lanes > 1 ? 1 : 0); axis-- > 0;) {
    axes.push_back(static_cast<std::int64_t>(axis));
  }
  axes.resize(layout.rank(), static_cast<std::int64_t>(axes.size()));
  return core::permuted(layout, axes);
}

} // namespace

Call::Call(const char* name, EnginePtr engine)
    : name_(core::Caller::name_or(name)), engine_(std::move(engine)), lock_(engine_->lock()) {}

Call::Call(const char* name, const CreateOptions& options)
    : Call(name, engine_of(options.queue ? *options.queue : default_queue())) {}

Call::Call(const char* name, std::span<const Operand> operands)
    : Call(name, engine_among(operands)) {}

Type Call::available(Type type) const {
  return engine_->traits().target.doubles ? type : core::without_doubles(type);
}

void Call::require(Type type) const {
  if (available(type) == type) return;
  core::fail<TypeError>("{}: device '{}' has no doubles, so no {}; use {}", name_,
                        engine_->device().name(), type, available(type));
}

Value Call::capture(Array array) {
  CLARET_ASSERT(!is_logging());
  check_queue(name_, array, engine_);
  const Array handle = std::move(array);
  const ArrayState& view = state(handle);
  if (view.storage->loans == 0 || view.layout.size() == 0) return view.value();
  // Behind a copy, a lent buffer cannot end up as the value of a second storage.
  urgent_ = urgent_ || view.storage->write_loans > 0;
  Value value = view.value();
  const Shape shape = value.shape();
  value.layout = core::without_repeats(std::move(value.layout));
  return broadcast(Value::of(graph::make_copy(name_, std::move(value))), shape);
}

Value Call::capture(Operand operand, Type type, int lanes) {
  if (lanes > 1 && type != Type::Bool)
    check_fits_structs(name_, operand, DType(Type::UInt8, lanes));
  auto& content = Access::value(operand);
  if (const auto* scalar = std::get_if<Scalar>(&content)) return constant(*scalar, type);
  if (auto* array = std::get_if<Array>(&content)) {
    const bool needs_axis = lanes > 1 && array->dtype().lanes() == 1;
    Value value = capture(std::move(*array));
    if (value.type != type) value = cast(std::move(value), type);
    if (needs_axis) value.layout.push_axis(1, 0);
    return value;
  }
  const Item& item = std::get<Item>(content);
  const Type own = item.dtype().scalar_type();
  if (item.dtype().lanes() == 1) {
    return cast(constant(core::decode(item.bytes().data(), own), available(own)), type);
  }
  require(own);
  // An upload this small is copied aside, so there is nothing to wait for.
  return cast(execute::upload(*engine_, name_, item.bytes().data(), item.dtype().padded_lanes(),
                              own, execute::Timing::Blocking)
                  .value,
              type);
}

Value Call::unset(const Shape& shape, Type type) const {
  return Value::of(make_node(NodeKind::Unset, type, shape));
}

Value Call::constant(const Scalar& value, Type type, const Shape& shape) const {
  NodePtr node = make_node(NodeKind::Constant, type, shape);
  node->set_constant(value, type);
  return finished(std::move(node));
}

Value Call::iota(const Shape& shape) const {
  const Type type = core::product(shape) <= INT32_MAX ? Type::Int32 : Type::Int64;
  return finished(make_node(NodeKind::Iota, type, shape));
}

Value Call::cast(Value value, Type type) const {
  if (value.type == type) return value;
  NodePtr node = make_node(NodeKind::Apply, type, value.shape());
  if (node->size > 0) node->add_operand(std::move(value));
  return finished(std::move(node));
}

Value Call::broadcast(Value value, const Shape& shape) const {
  if (value.shape() == shape) return value;
  std::optional<Layout> layout = core::broadcast(value.layout, shape);
  if (!layout) {
    core::fail<ValueError>("{}: shape {} does not broadcast to {}", name_, value.shape(), shape);
  }
  value.layout = std::move(*layout);
  return value;
}

Value Call::apply(Op op, std::span<Value> operands) const {
  Shape shape = operands.front().shape();
  for (const Value& operand : operands) {
    if (operand.shape().empty() || operand.shape() == shape) continue;
    shape = core::broadcast_shapes(name_, shape, operand.shape());
  }
  NodePtr node =
      make_node(NodeKind::Apply, core::info(op).result_type(operands.back().type), shape);
  node->op = op;
  if (operands.size() > core::max_arity)
    node->details = std::make_unique<graph::Details>(
        graph::Details{.edges = std::make_unique<graph::Edge[]>(operands.size())});
  for (Value& operand : operands) {
    if (node->size == 0) break;
    if (operand.shape() != shape) operand.layout = core::broadcast(operand.layout, shape).value();
    node->add_operand(std::move(operand));
  }
  node->unchecked = node->unchecked || (core::is_check(op) && node->size > 0);
  return finished(std::move(node));
}

Value Call::apply_with(Op op, const Scalar& number, std::size_t side, Value&& other) const {
  NodePtr node = make_node(NodeKind::Apply, core::info(op).result_type(other.type), other.shape());
  node->op = op;
  // An integer modulus bounds indices, which spares their checks, but only if it is known.
  const bool is_modulus = op == Op::remainder && side == 1 && core::is_integer(other.type);
  node->set_constant(is_modulus ? core::fixed(number) : number, other.type);
  node->literal_at = static_cast<std::uint8_t>(side);
  if (node->size > 0) node->add_operand(std::move(other));
  return finished(std::move(node));
}

std::vector<Value> Call::invoke(const core::SnippetPtr& snippet,
                                const std::vector<Value>& inputs) const {
  Shape shape;
  for (const Value& input : inputs) shape = core::broadcast_shapes(name_, shape, input.shape());
  std::vector<Value> outputs;
  std::vector<std::weak_ptr<graph::Node>> siblings;
  for (const core::Snippet::Variable& output : snippet->outputs) {
    siblings.push_back(
        outputs.emplace_back(Value::of(make_node(NodeKind::Call, output.type, shape))).node);
  }
  if (outputs.size() == 1) siblings.clear();
  for (std::size_t k = 0; k < outputs.size() && core::product(shape) > 0; ++k) {
    graph::Node& node = *outputs[k].node;
    node.details = std::make_unique<graph::Details>(
        graph::Details{snippet, k, siblings, std::make_unique<graph::Edge[]>(inputs.size())});
    for (const Value& input : inputs) node.add_operand(broadcast(input, shape));
  }
  return outputs;
}

Value Call::despite(Value value, Value unused) const {
  if (!unused.node->unchecked) return value;
  return apply(Op::where, cast(std::move(unused), Type::Bool), value, value);
}

Value Call::reduce(const core::Combiner& combiner, Value value, const Dims& axes) const {
  const Op combine = combiner.op;
  Dims kept;
  for (std::int64_t axis = 0; axis < std::ssize(value.shape()); ++axis) {
    if (!std::ranges::binary_search(axes, axis)) kept.push_back(axis);
  }
  const Layout first_items = core::permuted(value.layout, kept);
  const Shape columns = core::permuted(value.layout, axes).shape;
  std::optional<Value> positions;
  if (core::finds_position(combine)) positions = iota(columns);

  const Type type = positions ? positions->type : value.type;
  if (core::product(columns) == 1) {
    Value only{value.node, first_items, value.type};
    return positions ? despite(constant(0, type, first_items.shape), std::move(only)) : only;
  }
  NodePtr node = make_node(NodeKind::Reduce, type, first_items.shape);
  node->op = combine;
  if (node->size == 0) return finished(std::move(node));
  if (combiner.snippet)
    node->details = std::make_unique<graph::Details>(graph::Details{combiner.snippet});
  value.layout = core::permuted(value.layout, core::joined(kept, axes));
  const Shape items = value.shape();
  node->add_operand(std::move(value));
  if (positions) node->add_operand(broadcast(std::move(*positions), items));
  return finished(std::move(node));
}

Value Call::gather(Value source, Value offsets) const {
  NodePtr node = make_node(NodeKind::Gather, source.type, source.shape());
  if (node->size > 0) {
    node->add_operand(std::move(source));
    node->add_operand(std::move(offsets));
  }
  return finished(std::move(node));
}

Array Call::result(Value value, int lanes, Order order) const {
  CLARET_ASSERT(!is_logging()); // the function that has made this Call must be an entry
  const DType dtype(value.type, lanes);
  Shape shape = value.shape();
  if (lanes > 1) shape.pop_back();
  core::check_shape(name_, shape);
  if (order == Order::F) value.layout = transposed_items(value.layout, lanes);

  // Any order of the items of a uniform node is as good as another.
  const NodeKind kind = value.node->kind;
  const bool uniform =
      (kind == NodeKind::Unset || kind == NodeKind::Constant) && value.node->type == value.type;
  NodePtr node;
  if (value.layout.size() == 0) {
    node = make_node(NodeKind::Unset, value.type, value.shape());
  } else if (value.is_whole() || (uniform && value.layout.size() == value.node->size)) {
    node = std::move(value.node);
  } else {
    node = graph::make_copy(name_, std::move(value));
  }
  if (urgent_) execute::evaluate(*engine_, node);
  execute::enforce_graph_limits(*engine_, node);
  return new_array(engine_, std::move(node), Layout::dense(shape, order), dtype);
}

void Call::write(const Array& target, Value source) const {
  check_writable(name_, target);
  const ArrayState& view = state(target);
  const Layout layout = view.scalar_layout();
  source = broadcast(cast(std::move(source), view.dtype.scalar_type()), layout.shape);
  execute::write(*engine_, name_, *view.storage, layout, std::move(source), urgency());
}

Value Call::overlay(Value base, const Layout& region, Value source) const {
  source = broadcast(cast(std::move(source), base.type), region.shape);
  base.node = execute::overlay(*engine_, name_, std::move(base.node), region, std::move(source));
  return base;
}

NodePtr Call::make_node(NodeKind kind, Type type, const Shape& shape) const {
  require(type);
  return core::make_recycled<graph::Node>(name_, core::product(shape) > 0 ? kind : NodeKind::Unset,
                                          type, shape);
}

std::optional<DType> strong_dtype(const Operand& operand) {
  const auto& content = Access::value(operand);
  if (const auto* array = std::get_if<Array>(&content)) return array->dtype();
  if (const auto* item = std::get_if<Item>(&content)) return item->dtype();
  return std::nullopt;
}

Shape shape_of(const Operand& operand) {
  const auto* array = std::get_if<Array>(&Access::value(operand));
  return array != nullptr ? array->shape() : Shape();
}

void check_fits_structs(const char* name, const Operand& operand, DType dtype) {
  const auto* const number = std::get_if<Scalar>(&Access::value(operand));
  if (!dtype.is_struct() || (number != nullptr ? *number == 0 : strong_dtype(operand) == dtype))
    return;
  core::fail<TypeError>("{}: {} takes only such a struct, or 0; write to its fields with field()",
                        name, dtype);
}

Shape with_lanes(Shape shape, int lanes) {
  if (lanes > 1) shape.push_back(DType(Type::Bool, lanes).padded_lanes());
  return shape;
}

} // namespace claret::ops
