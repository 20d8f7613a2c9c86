// Decompositions and linear systems of stacks of dense matrices.
#pragma once

#include "primitives/primitives.hpp"

namespace claret::primitives::dense {

/// Each comment lists the operands and then the results. Those in brackets may be left out, and the
/// shapes of the results say whether factors are thin or full. A vector is a matrix of one column.
enum class Routine : std::uint8_t {
  Cholesky,        ///< a -> l, from the lower triangle
  Lu,              ///< a -> both factors in one, and the int32 row that each step swaps with
  TraceSwaps,      ///< those pivots -> the int32 row that they bring to each place
  Solve,           ///< a, [b] -> x, where b is the identity by default
  SolveTriangular, ///< a, b -> x
  SolveBanded,     ///< the diagonals of a, from the top one down, and b -> x
  Qr,              ///< a -> r, [q]
  Reflectors,      ///< a -> r, a matrix with Householder's vectors below its diagonal, their taus
  Eigh,            ///< a -> ascending values, [vectors], from the lower triangle
  Svd,             ///< a -> descending values, [u, vh]
  Eig,             ///< a -> complex values, [vectors]
  LeastSquares,    ///< a and b, each with its largest items near 1 -> x, values, the int32 rank
  BidiagonalSvd,   ///< the diagonal, and the one above it -> as Svd
  /// The diagonal and the one beside it as two columns, b -> as LeastSquares, with zeros in any
  /// further rows of x.
  BidiagonalLeastSquares,
};

struct Request {
  Routine routine;
  /// Whether a singular matrix gives results that are not finite, rather than an error.
  bool tolerates_singular = false;
  /// These two describe a triangular or bidiagonal matrix.
  bool is_upper = false;
  bool has_unit_diagonal = false;
  /// The diagonals of a banded matrix that lie below the main one.
  std::int64_t lower_bands = 0;
  /// Least squares take the singular values up to this share of the largest to be zero.
  double cutoff = 0;
};

/// What a result is for each matrix of the stack.
struct Result {
  Type type;
  std::int64_t rows;
  std::int64_t columns;
};

/// The operands have the shape (stack, rows, columns), and so have the results, which are
/// contiguous parts of one node. If the routine can fail, this waits for it and throws LinAlgError.
std::vector<Value> run(const Site& site, const Request& request, std::vector<Value> operands,
                       const std::vector<Result>& results);

} // namespace claret::primitives::dense
