#include "transform/optimize/problem.hpp"

namespace claret::optimize {

Array as_unknowns(const char* name, const Array& x0) {
  const ops::Caller caller(name);
  ops::require_real(x0);
  ops::require_scalars(x0);
  if (x0.size() == 0) ops::fail<ValueError>("{}: x0 has no items", name);
  if (!all(isfinite(x0)).item<bool>()) ops::fail<ValueError>("{}: x0 is not finite", name);
  return x0.astype(ops::computed_as(ops::inexact_dtype(x0)));
}

double tolerance(const char* name, double asked, const Array& unknowns) {
  if (!(asked >= 0))
    ops::fail<ValueError>("{}: a tolerance must be 0 or more, not {}", name, asked);
  return std::max(asked, finfo(unknowns.dtype()).eps);
}

} // namespace claret::optimize
