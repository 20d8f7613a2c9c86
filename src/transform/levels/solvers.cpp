// The public iterative solvers, which are differentiated at their solutions.
//
// If x solves a x = b, a change of the residual b - a x moves it by the solution for that change.
// So x is found where no level can see it, and is then tied to its residual by the inverse of a.
// Each such tie makes one more order of derivative right.

#include "ops/linalg/stacks.hpp"
#include "transform/loops/iterate.hpp"
#include "transform/rules/tie.hpp"

namespace claret::sparse {
namespace {

using deriving::Arrays;
using ops::conjugated;
using transform::Tie;

using Solver = Solution (*)(const Operator&, const Array&, const SolveOptions&);
using Residual = std::function<Array(const Array&)>;

template <class Action>
auto unseen(const Action& action) {
  const ops::AudienceScope unlogged({});
  return action();
}

/// Tells compile and vmap that the host is about to look at this array, or at the like.
void announce(const Array& items) {
  ops::note_read("solver", stop_gradient(items), "cannot iterate until the host sees convergence");
}

/// An operator with both products, which no later write to its arrays can change.
Operator frozen(const Operator::Product& product, const Array& like) {
  const auto function = [&](const Arrays& x) { return Arrays{product(x[0]).reshape(like.size())}; };
  const deriving::ArrayMap transposed = deriving::vjp(function, {zeros_like(like)}).second;
  const deriving::ArrayMap plain = deriving::vjp(transposed, {zeros_like(like)}).second;
  return {{like.size(), like.size()},
          like.dtype(),
          [plain](const Array& x) { return plain({x})[0]; },
          [transposed](const Array& x) { return conjugated(transposed({conjugated(x)})[0]); }};
}

/// The inverse of an operator, as a linear function that every level can differentiate.
struct Inverse {
  Inverse adjoint() const {
    Inverse other{method, a.adjoint(), options};
    std::optional<Operator>& preconditioner = other.options.preconditioner;
    if (preconditioner && method != iterate_cg)
      preconditioner =
          preconditioner->rmatvec ? std::optional(preconditioner->adjoint()) : std::nullopt;
    return other;
  }

  Array operator()(const Array& side) const {
    announce(side);
    const Solution found = unseen([&] { return method(a, side, options); });
    if (found.info != 0)
      core::fail<LinAlgError>(
          "solver: its derivative has not converged; allow more steps or a larger rtol");
    return tie(found.x, side);
  }

  /// A copy of x, which moves by the inverse of any change of `source`.
  Array tie(const Array& x, const Array& source) const {
    const auto push = [own = *this](const Arrays& all) { return Arrays{own(all[1])}; };
    const auto pull = [own = *this](const Arrays& all) { return Arrays{own.adjoint()(all[1])}; };
    return transform::tied({x}, {source},
                           std::make_shared<Tie>(Tie{std::nullopt, 1, push, pull}))[0];
  }

  Solver method;
  Operator a;
  SolveOptions options;
};

/// `product` is the operator that the residual subtracts.
Array with_derivatives(Array x, const Residual& residual, const Operator::Product& product,
                       Solver method, const SolveOptions& options) {
  const Inverse inverse{method, unseen([&] { return frozen(product, x); }), options};
  for (int order = ops::derivative_order(); order > 0; --order) x = inverse.tie(x, residual(x));
  return x;
}

Solution solve(const char* name, Solver method, const Operator& a, const Array& b,
               const SolveOptions& options) {
  if (ops::derivative_order() == 0) return method(a, b, options);
  const core::Caller caller(name);
  require_square(a);
  const Array side = as_vector(b, a.shape[0], solved_as(a, b), "b");
  const auto residual = [&](const Array& x) { return side - apply(a.matvec, x, side.size()); };
  announce(residual(zeros_like(side)));
  Solution found = unseen([&] { return method(a, b, options); });
  found.x = with_derivatives(found.x, residual, a.matvec, method,
                             {.rtol = options.rtol > 0 ? options.rtol : SolveOptions().rtol,
                              .preconditioner = options.preconditioner,
                              .restart = options.restart});
  return found;
}

} // namespace

Solution cg(const Operator& a, const Array& b, const SolveOptions& options) {
  return solve("cg", iterate_cg, a, b, options);
}

Solution bicgstab(const Operator& a, const Array& b, const SolveOptions& options) {
  return solve("bicgstab", iterate_bicgstab, a, b, options);
}

Solution gmres(const Operator& a, const Array& b, const SolveOptions& options) {
  return solve("gmres", iterate_gmres, a, b, options);
}

/// Its solution is that of the normal equations.
LsqrSolution lsqr(const Operator& a, const Array& b, const LsqrOptions& options) {
  if (ops::derivative_order() == 0) return iterate_lsqr(a, b, options);
  const core::Caller caller("lsqr");
  const DType dtype = solved_as(a, b);
  const std::int64_t rows = a.shape[0];
  const std::int64_t unknowns = a.shape[1];
  if (rows < unknowns && options.damp == 0)
    core::fail<TypeError>(
        "lsqr: has no derivative with fewer rows than unknowns, unless it is damped");
  const double damping = options.damp * options.damp;
  const auto product = [&](const Array& x) {
    return apply(a.rmatvec, apply(a.matvec, x, rows), unknowns) + damping * x;
  };
  Array side = apply(a.rmatvec, as_vector(b, rows, dtype, "b"), unknowns);
  if (options.x0) side = side + damping * as_vector(*options.x0, unknowns, dtype, "x0");
  announce(side);
  LsqrSolution found = unseen([&] { return iterate_lsqr(a, b, options); });
  found.x = with_derivatives(
      found.x, [&](const Array& x) { return side - product(x); }, product, iterate_cg,
      {.rtol = std::max(std::min(options.atol, options.btol), 100 * finfo(dtype).eps)});
  return found;
}

} // namespace claret::sparse
