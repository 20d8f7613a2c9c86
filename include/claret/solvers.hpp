// Iterative solvers and norms, as in scipy.sparse.linalg.
//
// A solver keeps its numbers on the device, and waits to see whether it has converged only once in
// several iterations. It may call an operator for a few iterations more than its result comes from.
// All but lsqr() and eigsh() work inside a compiled function.
#pragma once

#include <claret/linalg.hpp>
#include <claret/sparse.hpp>

#include <functional>

namespace claret::sparse {

/// A matrix that is known by its products with vectors.
struct CLARET_API Operator {
  /// A function that multiplies a vector by a matrix.
  using Product = std::function<Array(const Array&)>;

  /// Converts implicitly from a sparse or a dense matrix.
  Operator(const Matrix& a);
  Operator(const Array& a);
  /// Defines an operator by the functions that multiply a vector by it and by its adjoint.
  Operator(Shape extents, DType type, Product product, Product adjoint_product = {})
      : shape(std::move(extents)), dtype(type), matvec(std::move(product)),
        rmatvec(std::move(adjoint_product)) {}

  /// Returns the conjugate transpose.
  Operator adjoint() const;
  /// Returns the transpose.
  Operator transpose() const;

  Shape shape;
  DType dtype;
  Product matvec;
  /// The product of the conjugate transpose. Of the solvers, only lsqr() needs it.
  Product rmatvec;
};

/// Returns the operator whose products are the sums of those of `a` and `b`.
CLARET_API Operator superpose(const Operator& a, const Operator& b);
/// Returns the operator that applies `b`, and then `a`.
CLARET_API Operator compose(const Operator& a, const Operator& b);
/// Returns the operator times a number or a 0-d array.
CLARET_API Operator scale(const Operator& a, const Operand& factor);

/// The options of cg(), bicgstab() and gmres().
struct SolveOptions {
  /// The first guess. By default it is zero.
  std::optional<Array> x0{};
  /// A solution is accepted once the norm of its residual is at most rtol * norm(b), or atol.
  double rtol = 1e-5;
  double atol = 0;
  /// By default it is ten times the number of unknowns. For gmres() it counts cycles.
  OptionalInt maxiter{};
  /// An approximate inverse.
  std::optional<Operator> preconditioner{};
  /// It gets the solution after each iteration, or cycle, and makes each of those wait.
  std::function<void(const Array&)> callback{};
  /// The iterations in a cycle of gmres().
  Int restart = 20;
};

/// The result of cg(), bicgstab() or gmres().
struct Solution {
  Array x;
  /// It is 0 for success, the iterations if they ran out, and negative if the method broke down.
  std::int64_t info;
};

/// Solves a Hermitian, positive definite system by conjugate gradients.
CLARET_API Solution cg(const Operator& a, const Array& b, const SolveOptions& options = {});
/// Solves any square system by stabilised biconjugate gradients.
CLARET_API Solution bicgstab(const Operator& a, const Array& b, const SolveOptions& options = {});
/// Solves any square system by restarted GMRES.
/// It waits for the device a few times in each cycle.
/// Unlike SciPy, it applies the preconditioner on the right.
CLARET_API Solution gmres(const Operator& a, const Array& b, const SolveOptions& options = {});

/// The options of lsqr().
struct LsqrOptions {
  /// It adds the squared length of damp * (x - x0) to what is minimised.
  double damp = 0;
  /// The relative errors that the matrix and b are taken to have, and the largest condition to
  /// accept.
  double atol = 1e-6;
  double btol = 1e-6;
  double conlim = 1e8;
  /// By default it is twice the number of unknowns.
  OptionalInt maxiter{};
  /// The first guess. By default it is zero.
  std::optional<Array> x0{};
};

/// The result of lsqr(). The fields have SciPy's names and meanings.
struct LsqrSolution {
  Array x;
  /// SciPy's code for the reason that it stopped.
  int istop;
  /// The number of iterations.
  std::int64_t itn;
  /// Estimates of the norm of the residual, without and with damping; of the matrix's norm and
  /// condition; and of the norms of the normal equations' residual and of x.
  double r1norm, r2norm, anorm, acond, arnorm, xnorm;
  /// An estimate of the diagonal of the inverse of the normal equations' matrix.
  Array var;
};

/// Solves a least-squares problem by the method of Paige and Saunders.
CLARET_API LsqrSolution lsqr(const Operator& a, const Array& b, const LsqrOptions& options = {});

/// Which eigenvalues to find: those of the largest or the smallest magnitude, the largest, the
/// smallest, or half from each end.
enum class Which : std::uint8_t {
  LargestMagnitude,
  SmallestMagnitude,
  Largest,
  Smallest,
  BothEnds
};

/// The options of eigsh().
struct EigshOptions {
  Which which = Which::LargestMagnitude;
  /// The start of the search. By default it is a fixed random vector.
  std::optional<Array> v0{};
  /// The vectors in the search space, by default 2 k + 1 and at least 20.
  OptionalInt ncv{};
  /// The restarts of each search, by default ten times the order. If they run out, it throws
  /// LinAlgError.
  OptionalInt maxiter{};
  /// The relative accuracy, where 0 stands for the dtype's.
  double tol = 0;
  std::optional<Queue> queue{};
};

/// Finds k eigenvalues of a Hermitian matrix and their vectors, by Lanczos' method. A repeated
/// value is found as often as it occurs.
/// It waits for the device a few times in each cycle.
/// Unlike SciPy, it always gives the values in ascending order.
CLARET_API linalg::Eigenpairs eigsh(const Operator& a, Int k = 6, const EigshOptions& options = {});

/// Returns the Frobenius norm, or the norm of order 1, infinity or their negatives.
CLARET_API Array norm(const Matrix& a,
                      const linalg::NormOrder& order = linalg::NamedNorm::Frobenius);
/// Returns the vector norm of each column for axis 0, or of each row for axis 1.
CLARET_API Array vector_norm(const Matrix& a, double order, Int axis);

} // namespace claret::sparse
