// Writes a fused kernel in OpenCL C. It needs no device.
#pragma once

#include "codegen/spec.hpp"

#include <string>

namespace claret::codegen {

class Library;
class Writer;

/// A name made of the kernel's first few ops, for error messages and profilers.
std::string kernel_name(const KernelSpec& spec);

/// A whole program, holding one kernel named kernel_name(spec). numbers.hpp lists its arguments.
std::string generate(const KernelSpec& spec);

/// Writes the statements of that kernel, for the work-item whose number is `work_item`.
void write_body(Writer& out, Library& library, const KernelSpec& spec, std::string_view work_item);

} // namespace claret::codegen
