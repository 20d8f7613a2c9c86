// The few elementwise ops that refuse some values of an operand: integer powers take no negative
// exponent, and Bessel functions only whole orders.
#pragma once

#include "ops/call.hpp"

namespace claret::ops {

/// Which of these operands the op has to check, if any. Such an op must not be applied to the items
/// that a mask leaves out.
std::optional<std::size_t> checked_operand(Op op, std::span<const Operand> operands);

/// Throws if a number cannot be that operand of an op that works in `type`.
void check_number(const Call& call, Op op, const Scalar& number, Type type);

/// The items of that operand, which raise an error when they are used if the op cannot take one.
Value checked_items(const Call& call, Op op, Value items, int lanes);

} // namespace claret::ops
