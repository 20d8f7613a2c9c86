// Fourier transforms by Claret's own kernels, for CPU devices. VkFFT's kernels are shaped for a
// GPU, and a CPU's driver takes seconds to build them for each length.
#pragma once

#include "primitives/operands.hpp"

namespace claret::primitives {

/// Returns the primitive that transforms a stack of signals. Its one operand must be dense, and is
/// left unchanged.
std::shared_ptr<const plan::Primitive> stockham(const Transform& transform,
                                                std::int64_t stack_size);

} // namespace claret::primitives
