// Makes values fit to be the operands of a primitive, and makes its node.
#pragma once

#include "plan/primitive.hpp"
#include "primitives/primitives.hpp"

namespace claret::primitives {

/// The items in a pending node of their own. Any bad index behind them is raised.
Value private_copy(const Site& site, Value value);

/// An operand that is read item by item. It is stored in row-major order, or else a private copy.
Value fused_operand(const Site& site, Value value);

/// An operand that will be in row-major order at the start of a buffer once its node is stored.
Value dense_operand(const Site& site, Value value);

/// Whether a value's node is stored already, or has no items but the value's.
bool is_worth_storing_whole(const Value& value);

/// An operand that will be in a buffer once its node is stored, at any layout.
Value strided_operand(const Site& site, Value value);

template <class... Operands>
Value make_value(const Site& site, const std::shared_ptr<const plan::Primitive>& primitive,
                 Type type, const Shape& shape, Operands... given) {
  std::array<Value, sizeof...(Operands)> operands{std::move(given)...};
  for (std::size_t k = 0; k < operands.size(); ++k) {
    if (primitive->use_of(k) == plan::Primitive::Use::Stored) operands[k].node->is_consumed = true;
  }
  return Value::of(graph::make_primitive(site.name, primitive, type, shape, operands));
}

} // namespace claret::primitives
