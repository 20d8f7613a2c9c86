// A short cut for the commonest elementwise ops. Their cost on the host decides the speed of most
// programs on small arrays.
#pragma once

#include "ops/call.hpp"

namespace claret::ops {

/// Applies an op that needs no promotion, broadcasting or special case: its operands are float
/// arrays of one type and shape, and real numbers. For any other, it leaves them and gives nothing.
std::optional<Array> apply_plain_op(const char* name, Op op, std::span<Operand> operands);

} // namespace claret::ops
