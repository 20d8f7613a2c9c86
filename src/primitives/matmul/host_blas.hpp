// On a CPU, complex products and large real ones run in OpenBLAS, on mapped buffers.
#pragma once

#include "primitives/primitives.hpp"

namespace claret::primitives {

bool has_host_blas();
/// Says once what to install, since complex products work without it, but slowly.
void advise_host_blas();

/// As multiply_matrices(), with one part.
Value multiply_on_host(const Site& site, Value a, Value b);

} // namespace claret::primitives
