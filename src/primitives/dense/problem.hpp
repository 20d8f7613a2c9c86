// One call of a routine, and the ways to add its commands to a step.
#pragma once

#include "primitives/dense/dense.hpp"
#include "primitives/dense/matrices.hpp"

#include <array>

namespace claret::primitives::dense {

/// By now a triangular matrix is lower, and that of an SVD is not wide.
struct Problem {
  Request request;
  /// Those that are left out have no memory.
  std::array<Matrices, 2> operands;
  std::array<Matrices, 3> results;
  /// Where a graph::Failure is reported.
  Memory record;
};

/// Throws an error that names the package, if LAPACK is missing.
void require_lapack(const char* name);

/// Maps the buffers, and calls LAPACK for each matrix. The results must fill their buffers.
void plan_on_host(Invocation& invocation, const Problem& problem);

/// The most rows and columns that a matrix in local memory can have.
std::int64_t small_side(const plan::Traits& traits, Type type);

/// Makes one launch for the whole stack, if the matrices fit in local memory.
bool try_plan_small(Invocation& invocation, const Problem& problem);

// The blocked algorithms, for matrices of any size.

void plan_cholesky(Invocation& invocation, const Problem& problem);
void plan_lu(Invocation& invocation, const Problem& problem);
void plan_trace_swaps(Invocation& invocation, const Problem& problem);
void plan_solve(Invocation& invocation, const Problem& problem);
void plan_solve_triangular(Invocation& invocation, const Problem& problem);
void plan_solve_banded(Invocation& invocation, const Problem& problem);
/// It serves Routine::Reflectors too.
void plan_qr(Invocation& invocation, const Problem& problem);
void plan_eigh(Invocation& invocation, const Problem& problem);
void plan_svd(Invocation& invocation, const Problem& problem);
void plan_least_squares(Invocation& invocation, const Problem& problem);

} // namespace claret::primitives::dense
