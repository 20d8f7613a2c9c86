// The rules for putting a value into an array of a given shape and dtype.
#pragma once

#include "ops/call.hpp"

namespace claret::ops {

/// `source`, cast to `dtype` and broadcast to `shape`, as NumPy's assignment does it.
Value conform(Call& call, Operand source, const Shape& shape, DType dtype);

} // namespace claret::ops
