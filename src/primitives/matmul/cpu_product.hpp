// Products on a CPU by a kernel of Claret's own. Up to a moderate size that is quicker than
// OpenBLAS, which needs its buffers mapped, and whose threads compete with the driver's.
#pragma once

#include "primitives/operands.hpp"

namespace claret::primitives {

/// As multiply_matrices(), for float32 or float64.
Value multiply_on_cpu(const Site& site, Value a, Value b);

} // namespace claret::primitives
