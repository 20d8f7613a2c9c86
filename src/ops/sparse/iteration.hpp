// What the iterative solvers share.
#pragma once

#include "ops/linalg/stacks.hpp"

#include <claret/solvers.hpp>

namespace claret::sparse {

/// Calls one of an operator's functions, and throws if the operator lacks it.
Array product_with(const Operator::Product& product, const Array& x);

void require_two_axes(const Operator& a);

/// A product of an operator, whose shape is checked.
Array apply(const Operator::Product& product, const Array& x, std::int64_t length);

/// A vector or a single column, as a new vector of this length and dtype.
Array as_vector(const Array& given, std::int64_t length, DType dtype, const char* what);

/// The inexact dtype that an operator and a vector are solved in.
DType solved_as(const Operator& a, const Array& b);

void require_square(const Operator& a);

/// above / below, or 0 where that is not finite, as happens once a method has converged.
inline Array quotient(const Array& above, const Array& below) {
  const Array ratio = above / below;
  return where(isfinite(ratio), ratio, 0);
}

/// Takes from a vector its parts along some orthonormal rows, twice, since once leaves rounding
/// errors that grow.
struct Orthogonalised {
  Orthogonalised(const Array& rows, const Array& vector);

  /// The part along each row, and then the length of the rest.
  Array parts;
  /// The rest with length 1, or zeros if nothing but rounding errors is left.
  Array direction;
};

} // namespace claret::sparse
