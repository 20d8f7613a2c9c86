// Writes a fused kernel in OpenCL C. It needs no device.
#pragma once

#include "codegen/spec.hpp"

#include <string>

namespace claret::codegen {

/// A name made of the kernel's first few ops, for error messages and profilers.
std::string kernel_name(const KernelSpec& spec);

/// A whole program, holding one kernel named kernel_name(spec). numbers.hpp lists its arguments.
std::string generate(const KernelSpec& spec);

} // namespace claret::codegen
