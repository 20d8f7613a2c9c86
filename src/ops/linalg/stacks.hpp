// What the functions on stacks of matrices share: their checks, and the way to the dense routines.
#pragma once

#include "ops/compose.hpp"
#include "primitives/dense/dense.hpp"

namespace claret::ops {

using primitives::dense::Routine;

/// The shape without its last two axes.
inline Shape stack_shape_of(const Array& a) {
  return core::part(a.shape(), 0, rank_of(a) - 2);
}

/// These throw LinAlgError, as NumPy does.
void require_matrices(const Array& a);
void require_squares(const Array& a);

/// The array in the dtype that it is decomposed in. Integers become the queue's default float.
Array as_decomposable(const Array& a);

inline DType real_dtype(const Array& a) {
  return DType(core::real_part(a.dtype().scalar_type()));
}

inline DType complex_dtype(const Array& a) {
  return promote_types(a.dtype(), complex64);
}

inline Array conjugated(const Array& a) {
  return a.dtype().kind() == Kind::Complex ? conj(a) : a;
}

inline Array adjoint(const Array& a) {
  return matrix_transpose(conjugated(a));
}

/// A matrix with ones on its diagonal, with the dtype and the queue of `like`.
Array identity_like(const Array& like, std::int64_t rows, std::int64_t columns);

/// The exponent of the largest item, kept to those whose powers of two have a finite inverse.
Array exponent_of(const Array& a);
/// The array times 2 to a whole power, which rounds nothing.
Array scaled(const Array& a, const Array& exponent);

/// What a routine's result is for each matrix: a matrix or a vector.
struct Part {
  DType dtype;
  Shape shape;
};

/// Runs a routine on stacks whose other axes broadcast. If the first operand or result is empty,
/// nothing runs, and any results that have items are identities.
std::vector<Array> run_routine(const primitives::dense::Request& request,
                               const std::vector<Array>& operands, const std::vector<Part>& parts);

/// For LU's pivots, the row of the matrix that each of the `rows` rows of its factors stands for.
Array sources_of_rows(const Array& pivots, std::int64_t rows);

/// The inverses, with items that are not finite for a singular matrix.
Array inverse_or_nan(const Array& a);

} // namespace claret::ops
