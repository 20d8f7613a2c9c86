// Applies a row of the op table to operands, with NumPy's promotion.
#pragma once

#include "ops/call.hpp"

namespace claret::ops {

struct Computed {
  Value value;
  /// Above 1 if the value's last axis is the lanes of vectors.
  int lanes;
};

/// Consumes the operands. Given a dtype, the result has it, and `casting` limits the casts.
Computed compute(Call& call, Op op, std::span<Operand> operands, std::optional<DType> dtype = {},
                 Casting casting = Casting::SameKind);

/// The op's result as a new array. Uncounted selections by one mask give another such selection.
Array apply_op(const char* name, Op op, std::span<Operand> operands,
               std::optional<DType> dtype = {}, Casting casting = Casting::SameKind);

/// The same for operands that are given one by one.
template <class... Operands>
Array elementwise(const char* name, Op op, Operands... given) {
  std::array<Operand, sizeof...(Operands)> operands{std::move(given)...};
  return apply_op(name, op, operands);
}

/// Throws unless `casting` allows the cast. `what` is the value of dtype `from`.
void check_cast(const Call& call, std::string_view what, DType from, DType to, Casting casting);

/// The same for an operand. A number counts as any dtype of its kind.
void check_cast(const Call& call, const Operand& operand, DType to, Casting casting);

/// NumPy's result_type.
Type common_type(std::span<const Operand> operands);

/// The lanes that operands have in common. Throws if their lanes or shapes do not fit together.
int common_lanes(const Call& call, std::span<const Operand> operands);

} // namespace claret::ops
