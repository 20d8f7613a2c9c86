// Calls of the driver's inexact maths functions, which must give the same bits in every kernel.
//
// A driver may implement exp(float), exp(float4) and exp(float16) differently, each within its ulp
// bound. So on one device Claret calls only one width of each function, and widens or splits values
// to fit it. That is the scalar on a GPU, and a full vector on a CPU.
#pragma once

#include "codegen/library.hpp"

namespace claret::codegen {

/// The helper name_T, in the library's notation. It is empty if `name` is not such a function.
std::string builtin_wrapper(std::string_view name, ValueType of, const Target& target);

} // namespace claret::codegen
