#include "primitives/operands.hpp"

#include "execute/faults.hpp"

namespace claret::primitives {
namespace {

bool is_stored_in_order(const Value& value) {
  return value.node->kind == graph::NodeKind::Stored && value.layout.offset == 0 &&
         value.layout.is_contiguous();
}

} // namespace

Type index_type(const plan::Traits& traits, std::int64_t most) {
  // Half of the range leaves loop counters room to overshoot.
  return traits.wide_indices || most > INT32_MAX ? Type::UInt64 : Type::UInt32;
}

Value private_copy(const Site& site, Value value) {
  Value copy = Value::of(graph::make_copy(site.name, std::move(value)));
  execute::check_now(site.engine, copy.node);
  return copy;
}

Value fused_operand(const Site& site, Value value) {
  // Only the order of the items matters, and a node's own shape is the one that its views follow.
  if (value.is_whole() && value.type == value.node->type) value = Value::of(std::move(value.node));
  if (!is_stored_in_order(value)) return private_copy(site, std::move(value));
  execute::check_now(site.engine, value.node);
  return value;
}

Value dense_operand(const Site& site, Value value) {
  if (!value.is_whole()) return fused_operand(site, std::move(value));
  execute::check_now(site.engine, value.node);
  return value;
}

bool is_worth_storing_whole(const Value& value) {
  return value.node->kind == graph::NodeKind::Stored ||
         value.layout.distinct_size() == value.node->size;
}

Value strided_operand(const Site& site, Value value) {
  if (is_worth_storing_whole(value)) {
    execute::check_now(site.engine, value.node);
    return value;
  }
  const Shape shape = value.shape();
  value.layout = core::without_repeats(value.layout);
  value = private_copy(site, std::move(value));
  value.layout = core::broadcast(value.layout, shape).value();
  return value;
}

} // namespace claret::primitives
