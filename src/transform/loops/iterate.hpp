// The iterative solvers, without their derivatives, and the loop that they share.
#pragma once

#include "ops/sparse/iteration.hpp"

namespace claret::sparse {

Solution iterate_cg(const Operator& a, const Array& b, const SolveOptions& options);
Solution iterate_bicgstab(const Operator& a, const Array& b, const SolveOptions& options);
Solution iterate_gmres(const Operator& a, const Array& b, const SolveOptions& options);
LsqrSolution iterate_lsqr(const Operator& a, const Array& b, const LsqrOptions& options);

struct Method {
  /// The variables that make up its state. A step gives them new arrays of the same shapes and
  /// dtypes, and writes none.
  std::vector<Array*> state;
  std::function<void()> step;
  std::function<Array()> is_done;
  /// Whether a step takes about as long as a few passes over the state, and may be made in vain.
  bool is_brief = true;
};

/// Steps until the method is done, and at most `limit` times. In a compiled function that is a
/// recorded loop. Elsewhere each step is called afresh, since an operator may be any function.
void iterate(const Method& method, std::int64_t limit);

} // namespace claret::sparse
