// The rules for putting a value into an array of a given shape and dtype.
#pragma once

#include "ops/elementwise/elementwise.hpp"
#include <claret/ufunc.hpp>

namespace claret::ops {

/// `source`, cast to `dtype` and broadcast to `shape`, as NumPy's assignment does it.
Value conform(Call& call, Operand source, const Shape& shape, DType dtype);

/// Applies an op, and writes its result to `target` as deliver() does.
void apply_into(const char* name, Op op, std::span<Operand> operands, const Array& target,
                const UfuncOptions& options = {});

/// Writes an op's result to `target`, as NumPy's out= does: where `mask` is true, if there is one.
void deliver(Call& call, const Array& target, Computed result, Casting casting,
             const std::optional<Array>& mask = {});

} // namespace claret::ops
