// Products, and in the namespace linalg the functions of numpy.linalg and scipy.linalg.
//
// Products of matrices run in a tiled kernel, or on a CPU in OpenBLAS. Thin and tiny ones are plain
// reductions.
#pragma once

#include <claret/manipulation.hpp>
#include <claret/reduction.hpp>

#include <optional>
#include <string_view>
#include <vector>

namespace claret {

/// Multiplies the matrices in the last two axes, and broadcasts the other axes. A 1-d array is a
/// row on the left and a column on the right.
CLARET_API Array matmul(const Array& a, const Array& b);
/// Sums products over the last axis of `a` and the only or second last axis of `b`.
CLARET_API Array dot(const Array& a, const Array& b);
/// Sums products over the last axes of both.
CLARET_API Array inner(const Array& a, const Array& b);
/// Sums products over the last `count` axes of `a` and the first `count` of `b`.
CLARET_API Array tensordot(const Array& a, const Array& b, Int count = 2);
/// Sums products over the pairs of axes that the two lists make.
CLARET_API Array tensordot(const Array& a, const Array& b, const Dims& a_axes, const Dims& b_axes);
/// Returns the sum of conj(a) * b along an axis; the others broadcast.
CLARET_API Array vecdot(const Array& a, const Array& b, Int axis = -1);
/// Multiplies each matrix of a stack by the matching vector of another stack.
CLARET_API Array matvec(const Array& matrices, const Array& vectors);
/// Multiplies the conjugate of each vector of a stack by the matching matrix of another stack.
CLARET_API Array vecmat(const Array& vectors, const Array& matrices);
/// Returns the sum of conj(a) * b, with both flattened.
CLARET_API Array vdot(Array a, Array b);
/// Sums products by Einstein's convention, such as "ij,jk->ik". With one operand and nothing to
/// sum, the result is a view.
/// Unlike NumPy, it always chooses the order of the products itself.
CLARET_API Array einsum(std::string_view subscripts, const std::vector<Array>& operands);

/// Returns the product of every item of `a` with every item of `b`, with both flattened.
/// Unlike NumPy's linalg.outer, which takes only vectors, Claret's is this same function.
CLARET_API Array outer(const Array& a, const Array& b);
/// Returns the Kronecker product, which has a block of `b` times each item of `a`.
CLARET_API Array kron(const Array& a, const Array& b);
/// Returns the cross products of the vectors along an axis of extent 3.
CLARET_API Array cross(const Array& a, const Array& b, Int axis = -1);
/// Returns the sums of diagonal(a, offset, first, second).
CLARET_API Array trace(const Array& a, Int offset = 0, Int first = 0, Int second = 1);

/// Returns sum(abs(a) ** order) ** (1 / order). An infinite order gives the largest or the smallest
/// magnitude, and 0 counts the nonzero items.
CLARET_API Array vector_norm(const Array& a, double order = 2, const Axes& axes = Axes::all(),
                             const ReduceOptions& options = {});

namespace linalg {

// The namespace linalg. Its functions take the matrices in the last two axes of their arrays, and
// the other axes broadcast. Integers are converted to the queue's default float, and float16 is
// refused. A function that can find a matrix unfit throws LinAlgError. The namespace also has
// cross(), matmul(), matrix_transpose(), outer(), tensordot(), vecdot() and vector_norm().

using claret::cross, claret::matmul, claret::matrix_transpose, claret::outer, claret::tensordot,
    claret::vecdot, claret::vector_norm;

/// Returns a read-only view of a diagonal of each matrix.
inline Array diagonal(const Array& a, Int offset = 0) {
  return claret::diagonal(a, offset, -2, -1);
}
/// Returns the sum of a diagonal of each matrix.
inline Array trace(const Array& a, Int offset = 0) {
  return claret::trace(a, offset, -2, -1);
}

// Factorisations.

/// The half of a matrix that is read. The other half may hold anything.
enum class Triangle : std::uint8_t { Lower, Upper };

/// Returns the Hermitian matrix that one triangle of a square matrix stands for.
CLARET_API Array as_hermitian(const Array& a, Triangle triangle = Triangle::Lower);
/// Throws ValueError if any of the arrays has an infinity or a NaN.
/// It waits for the device.
CLARET_API void check_finite(const std::vector<Array>& arrays);

/// Returns the triangular factor of a Hermitian, positive definite matrix: L of L @ L^H, or U of
/// U^H @ U.
/// It waits for the device to check that the matrix is positive definite.
CLARET_API Array cholesky(const Array& a, Triangle triangle = Triangle::Lower);

/// The result of lu_factor(), which lu_solve() takes.
struct LuFactors {
  /// U on and above the diagonal, and below it L, whose diagonal is ones.
  Array lu;
  /// Step k of the elimination swapped row k with this row.
  Array pivots;
};
/// Factors a matrix by Gaussian elimination with partial pivoting. A singular matrix gives a zero
/// on U's diagonal.
CLARET_API LuFactors lu_factor(const Array& a);

/// The result of lu(): a permutation, a lower triangle and an upper one.
struct Lu {
  Array p;
  Array l;
  Array u;
};
/// The options of lu().
struct LuOptions {
  /// Whether p is the rows of l to take, rather than a matrix to multiply it by.
  bool indices = false;
};
/// Factors a matrix into a permutation and two triangles, with a == p @ l @ u.
CLARET_API Lu lu(const Array& a, const LuOptions& options = {});

/// Reduced makes q no wider than `a`, Complete makes it square, and R computes no q.
enum class QrMode : std::uint8_t { Reduced, Complete, R };
/// The result of qr().
struct Qr {
  Array q;
  Array r;
};
/// Factors a matrix into orthonormal columns and an upper triangle, with a == q @ r.
CLARET_API Qr qr(const Array& a, QrMode mode = QrMode::Reduced);

/// The result of qr_raw().
struct RawQr {
  /// The transpose of a matrix that has R in its upper triangle, and the reflectors below that.
  Array h;
  /// The scale factor of each reflector.
  Array tau;
};
/// Returns the transpose of the matrix that LAPACK's geqrf leaves, and the factors of its
/// reflectors.
CLARET_API RawQr qr_raw(const Array& a);

/// Eigenvalues and their vectors.
struct Eigenpairs {
  Array values;
  /// A column of length 1 for each value.
  Array vectors;
};
/// Returns the eigenvalues of a Hermitian matrix, in ascending order, and their vectors. A matrix
/// that is not finite gives NaNs.
/// It waits for the device.
/// Unlike NumPy, it may give a vector another sign or phase.
CLARET_API Eigenpairs eigh(const Array& a, Triangle triangle = Triangle::Lower);
/// Returns the eigenvalues of a Hermitian matrix, in ascending order.
/// It waits for the device.
CLARET_API Array eigvalsh(const Array& a, Triangle triangle = Triangle::Lower);
/// Returns the eigenvalues and the eigenvectors of any square matrix.
/// It waits for the device, since LAPACK computes them on the host.
/// Unlike NumPy, it always gives complex results, as the Array API standard says, and may give a
/// vector another phase.
CLARET_API Eigenpairs eig(const Array& a);
/// Returns the eigenvalues of any square matrix.
/// It waits for the device, since LAPACK computes them on the host.
/// Unlike NumPy, it always gives complex results, as the Array API standard says.
CLARET_API Array eigvals(const Array& a);

/// The result of svd().
struct Svd {
  Array u;
  Array s;
  Array vh;
};
/// The options of svd().
struct SvdOptions {
  /// Whether u and vh are square, rather than having one vector for each value.
  bool full_matrices = true;
};
/// Returns the singular values, in descending order, and their vectors, with a == u @ diag(s) @ vh.
/// It waits for the device.
/// Unlike NumPy, it may give a vector another sign or phase.
CLARET_API Svd svd(const Array& a, const SvdOptions& options = {});
/// Returns the singular values, in descending order.
/// It waits for the device.
CLARET_API Array svdvals(const Array& a);

// Linear systems. A right side with one axis is a vector, and any other is a stack of matrices.

/// Returns the x for which a @ x == b.
/// It waits for the device to check that the matrix is not singular.
CLARET_API Array solve(const Array& a, const Array& b);
/// Returns the inverse of a square matrix.
/// It waits for the device to check that the matrix is not singular.
CLARET_API Array inv(const Array& a);

/// Whether a system has the matrix itself, its transpose, or its conjugate transpose.
enum class Form : std::uint8_t { Plain, Transposed, Adjoint };
/// The options of solve_triangular().
struct TriangularOptions {
  Triangle triangle = Triangle::Upper;
  Form form = Form::Plain;
  /// Whether the diagonal is taken to be ones, and is not read.
  bool unit_diagonal = false;
};
/// Solves a system with one triangle of `a`.
/// It waits for the device to check that the matrix is not singular.
CLARET_API Array solve_triangular(const Array& a, const Array& b,
                                  const TriangularOptions& options = {});
/// Solves a system with the result of cholesky(), and does not check its diagonal.
/// Unlike SciPy, it takes one choice of triangle for a whole stack.
CLARET_API Array cho_solve(const Array& factor, const Array& b,
                           Triangle triangle = Triangle::Lower);
/// Solves a system with the result of lu_factor(), and does not check its diagonal.
/// It waits for the device to check the pivots.
CLARET_API Array lu_solve(const LuFactors& factors, const Array& b, Form form = Form::Plain);
/// Solves a system whose matrix has `lower` diagonals below the main one and `upper` above it. Item
/// (i, j) of that matrix is diagonals(upper + i - j, j).
/// It waits for the device.
CLARET_API Array solve_banded(Int lower, Int upper, const Array& diagonals, const Array& b);

/// Returns the x for which tensordot(a, x, x.ndim()) == b, after these axes of `a` are moved to its
/// end.
/// It waits for the device.
CLARET_API Array tensorsolve(const Array& a, const Array& b, const Dims& last_axes = {});
/// Returns the inverse of `a` as a matrix whose rows are its first few axes.
/// It waits for the device.
CLARET_API Array tensorinv(const Array& a, Int row_axes = 2);

/// The bound up to which singular values count as zero, as a number or as one for each matrix. By
/// default it is relative to the largest value: the dtype's epsilon times the matrix's longer side.
struct Tolerance {
  std::optional<Operand> absolute{};
  std::optional<Operand> relative{};
};
/// Returns the number of singular values that exceed the tolerance.
/// It waits for the device.
CLARET_API Array matrix_rank(const Array& a, const Tolerance& tolerance = {});
/// Returns the Moore-Penrose pseudo-inverse.
/// It waits for the device.
/// Unlike NumPy, whose default tolerance is 1e-15, it uses the Array API standard's: epsilon times
/// the longer side.
CLARET_API Array pinv(const Array& a, const Tolerance& tolerance = {});

/// The result of lstsq().
struct LeastSquares {
  Array x;
  /// The sum of squares for each right side. It is empty unless `a` is tall and has full rank.
  Array residuals;
  std::int64_t rank;
  Array singular_values;
};
/// Returns the shortest x that brings a @ x nearest to b, for one matrix. `rcond` is a relative
/// Tolerance, and one that is not between 0 and 1 stands for the dtype's precision.
/// It waits for the device.
/// Unlike NumPy, which solves in float64, the default `rcond` for float32 and complex64 uses their
/// own epsilon, and is at most its square root.
CLARET_API LeastSquares lstsq(const Array& a, const Array& b, std::optional<double> rcond = {});

// Numbers that describe a matrix.

/// Returns the determinant of a square matrix.
CLARET_API Array det(const Array& a);
/// The result of slogdet().
struct SignAndLog {
  Array sign;
  Array logabsdet;
};
/// Returns the determinant as sign * exp(logabsdet), which cannot overflow.
CLARET_API SignAndLog slogdet(const Array& a);

/// The matrix norms that have a name: the root of the sum of squares, and the sum of the singular
/// values.
enum class NamedNorm : std::uint8_t { Frobenius, Nuclear };
/// A name or a number. For matrices, 1 gives the largest sum of a column, infinity that of a row, 2
/// the largest singular value, and their negatives the smallest.
struct NormOrder {
  /// Converts implicitly from a number or a name.
  NormOrder(double order) : number(order) {}
  NormOrder(NamedNorm order) : name(order) {}

  double number = 0;
  std::optional<NamedNorm> name{};
};
/// Returns a norm of each matrix.
/// It waits for the device if the norm needs singular values.
CLARET_API Array matrix_norm(const Array& a, const NormOrder& order = NamedNorm::Frobenius,
                             const ReduceOptions& options = {});
/// Returns a vector norm along one axis, or a matrix norm along two. Without an order it is the
/// square root of the sum of squares along any axes.
/// It waits for the device if the norm needs singular values.
CLARET_API Array norm(const Array& a, const std::optional<NormOrder>& order = {},
                      const Axes& axes = Axes::all(), const ReduceOptions& options = {});
/// Returns the condition number: the norm of a matrix times that of its inverse. It is infinite for
/// a singular matrix.
/// It waits for the device.
CLARET_API Array cond(const Array& a, const NormOrder& order = 2);

// Matrices that are built from others.

/// Raises a square matrix to an integer power. A negative exponent gives a power of the inverse.
/// It waits for the device if the exponent is negative.
CLARET_API Array matrix_power(const Array& a, Int exponent);
/// Returns the matrix exponential.
/// It waits for the matrices' norms, which decide how often it squares.
CLARET_API Array expm(const Array& a);
/// Multiplies a chain of matrices in the cheapest order. The first and the last may be vectors.
CLARET_API Array multi_dot(const std::vector<Array>& arrays);
/// Returns a matrix with these along its diagonal, and zeros elsewhere.
CLARET_API Array block_diag(const std::vector<Array>& blocks);
/// Returns the matrix with this first column and first row whose diagonals are constant. The row's
/// first item is ignored, and by default it is the column's conjugate. Leading axes make a stack.
CLARET_API Array toeplitz(const Array& column, const std::optional<Array>& row = {});
/// Returns the matrix with this first column, each of whose other columns is the one before it
/// rolled by one. Leading axes make a stack.
CLARET_API Array circulant(const Array& column);
/// Returns the matrix with this first column and last row whose antidiagonals are constant. The
/// row's first item is ignored, and by default it is zeros. Leading axes make a stack.
CLARET_API Array hankel(const Array& column, const std::optional<Array>& row = {});

} // namespace linalg
} // namespace claret
