// The derivatives of the rows of the op table.
#pragma once

#include "transform/rules/rule.hpp"

namespace claret::transform {

/// What an op's derivative looks at, and whether it has one that is not zero.
Rule needs_of(core::Op op);

/// The operands and the result of an op. Those that it does not need may be unbound.
struct Point {
  core::Op op;
  std::vector<Operand> operands;
  Array result;
  DType dtype;
  /// Whether the derivative is to be applied to a cotangent, and so conjugated.
  bool is_backward;
};

/// A change times the derivative by one operand, or zero wherever the change is. It is unbound if
/// that derivative is zero everywhere.
Array times_slope(const Array& change, const Point& point, std::size_t operand);

} // namespace claret::transform
