// Applies a row of the op table to operands, with NumPy's promotion.
#pragma once

#include "ops/call.hpp"

namespace claret::ops {

struct Computed {
  Value value;
  /// Above 1 if the value's last axis is the lanes of vectors.
  int lanes;
};

/// Consumes the operands.
Computed compute(Call& call, Op op, std::span<Operand> operands);

/// The lanes that operands have in common. Throws if their lanes or shapes do not fit together.
int common_lanes(const Call& call, std::span<const Operand> operands);

} // namespace claret::ops
