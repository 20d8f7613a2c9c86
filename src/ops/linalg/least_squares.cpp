// What rests on telling small singular values from zero: ranks, pseudo-inverses and least squares.

#include "ops/linalg/stacks.hpp"

namespace claret::linalg {

using namespace ops;

namespace {

double default_tolerance(const Array& a, const Array& values) {
  return finfo(values.dtype()).eps * static_cast<double>(std::max(a.shape(-2), a.shape(-1)));
}

/// Which of the singular values of `a` count.
Array is_significant(const Array& a, const Array& values, const Tolerance& tolerance) {
  if (tolerance.absolute && tolerance.relative)
    fail<ValueError>("tolerance: takes an absolute or a relative tolerance, but not both");
  const Array largest = max(values, -1, {.initial = 0});
  const Array limit = tolerance.absolute
                          ? zeros_like(largest) + *tolerance.absolute
                          : largest * tolerance.relative.value_or(default_tolerance(a, values));
  return values > expand_dims(limit, -1);
}

/// Divides the rows by the values that count, and zeroes the others.
Array divide_rows(const Array& rows, const Array& values, const Array& counts) {
  return where(expand_dims(counts, -1), rows / expand_dims(values, -1), 0);
}

/// The exponent of the largest item, kept to those whose powers of two have a finite inverse.
Array exponent_of(const Array& a) {
  const int most = std::ilogb(finfo(a.dtype()).max) - 1;
  return clip(frexp(max(maximum(abs(real(a)), abs(imag(a))), Axes::all(), {.initial = 0})).second,
              -most, most);
}

Array scaled(const Array& a, const Array& exponent) {
  return a * ldexp(ones({}, real_dtype(a), a.queue()), exponent);
}

} // namespace

Array matrix_rank(const Array& a, const Tolerance& tolerance) {
  const Caller caller("matrix_rank");
  if (a.ndim() < 2) return any(a != 0).astype(int64);
  return count_nonzero(is_significant(a, svdvals(a), tolerance), -1);
}

Array pinv(const Array& a, const Tolerance& tolerance) {
  const Caller caller("pinv");
  const auto [u, values, vh] = svd(a, {.full_matrices = false});
  return matmul(adjoint(vh), divide_rows(adjoint(u), values, is_significant(a, values, tolerance)));
}

LeastSquares lstsq(const Array& a, const Array& b, std::optional<double> rcond) {
  const Caller caller("lstsq");
  if (a.ndim() != 2 || b.ndim() < 1 || b.ndim() > 2 || b.shape(0) != a.shape(0)) {
    fail<LinAlgError>("lstsq: needs a matrix, and a vector or a matrix with as many rows, not "
                      "shapes {} and {}",
                      a.shape(), b.shape());
  }
  const DType dtype = promote_types(as_decomposable(a).dtype(), as_decomposable(b).dtype());
  const Array sides = as(b.ndim() == 1 ? expand_dims(b, 1) : b, dtype);
  const std::int64_t unknowns = a.shape(1);
  const bool is_tall = a.shape(0) > unknowns;
  // With items near 1, the lengths of the columns cannot overflow.
  const Array a_exponent = exponent_of(as(a, dtype));
  const Array b_exponent = exponent_of(sides);
  Array matrix = scaled(as(a, dtype), -a_exponent);
  Array targets = scaled(sides, -b_exponent);
  if (is_tall && sides.shape(1) <= unknowns) {
    // The R of both together holds a square problem with the same solution, and no Q is needed.
    const Array r = qr(concatenate({std::move(matrix), std::move(targets)}, 1), QrMode::R).r;
    matrix = r(slice(0, unknowns), slice(0, unknowns));
    targets = r(slice(0, unknowns), slice(unknowns, r.shape(1)));
  }
  const auto [u, values, vh] = svd(matrix, {.full_matrices = false});
  Tolerance tolerance;
  if (rcond) tolerance.relative = *rcond > 0 && *rcond < 1 ? *rcond : finfo(values.dtype()).eps / 2;
  const Array counts = is_significant(a, values, tolerance);
  const Array found = matmul(adjoint(vh), divide_rows(matmul(adjoint(u), targets), values, counts));
  const Array shift = b_exponent - a_exponent;
  const Array x = scaled(scaled(found, shift >> 1), shift - (shift >> 1));
  eval(x);
  const auto rank = count_nonzero(counts).item<std::int64_t>();
  return {b.ndim() == 1 ? squeeze(x, 1) : x,
          is_tall && rank == unknowns ? sum(square(abs(sides - matmul(a, x))), 0)
                                      : zeros(0, values.dtype(), a.queue()),
          rank, scaled(values, a_exponent)};
}

} // namespace claret::linalg
