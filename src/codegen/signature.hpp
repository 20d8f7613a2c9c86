// The name and parameter list of a fused kernel.
#pragma once

#include "codegen/library.hpp"
#include "codegen/writer.hpp"

namespace claret::codegen {

/// Writes the signature, and opens the kernel's body.
void open_kernel(Writer& out, Library& library, const KernelSpec& spec);

} // namespace claret::codegen
