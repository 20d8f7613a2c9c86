// OpenCL C for single operations on typed values.
#pragma once

#include "codegen/library.hpp"

#include <string>
#include <vector>

namespace claret::codegen {

/// Source text with its type. As an operand it must be cheap and bind tightly, like a variable.
struct Expression {
  std::string text;
  ValueType of;
};

/// A scalar repeated to fill `lanes`; a vector as it is.
Expression widen(Library& library, const Expression& value, int lanes);

/// Whether an op takes so much longer than a call that a library may share its code.
bool is_costly(core::Op op);

/// op(operands...), a vector if any operand is.
Expression apply(Library& library, core::Op op, const std::vector<Expression>& operands);

/// What a reduction by `op` makes of two partial results.
Expression join(Library& library, core::Op op, const Expression& a, const Expression& b);

Expression cast(Library& library, const Expression& value, Type to);

/// The low or high lanes of a vector.
Expression half_of(Library& library, const Expression& vector, bool high);

/// The value that a reduction by `combine` starts from.
Expression neutral(Library& library, core::Op combine, ValueType of);

} // namespace claret::codegen
