// On a CPU, products of floats run in OpenBLAS on mapped buffers, which is many times faster.
#pragma once

#include "primitives/primitives.hpp"

namespace claret::primitives {

/// If it is missing, this says so once, since products then work, but slowly.
bool has_host_blas();

/// As multiply_matrices(), with one part.
Value multiply_on_host(const Site& site, Value a, Value b);

} // namespace claret::primitives
