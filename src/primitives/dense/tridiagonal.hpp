// The eigenproblem of a real, symmetric tridiagonal matrix, by divide and conquer on the device.
#pragma once

#include "primitives/dense/blocks.hpp"

namespace claret::primitives::dense {

struct Tridiagonal {
  /// Only their real parts count. The matrix must be scaled so that its norm is 0 or at least 1.
  Matrices diagonal;
  Matrices beside;
  /// A buffer that holds a square matrix of the same order. It is overwritten once those are read.
  Memory spare;
};

/// The values ascend. The vectors may be left out.
void solve_tridiagonal(Invocation& invocation, const Blocks& blocks, const Tridiagonal& matrix,
                       const Matrices& values, const Matrices& vectors);

} // namespace claret::primitives::dense
