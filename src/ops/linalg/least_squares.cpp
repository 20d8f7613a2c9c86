// What rests on telling small singular values from zero: ranks, pseudo-inverses and least squares.

#include "ops/entries.hpp"
#include "ops/linalg/stacks.hpp"
#include "plan/tuning.hpp"

namespace claret::linalg {

using namespace ops;

namespace {

double default_tolerance(const Array& a, DType dtype) {
  return finfo(dtype).eps * static_cast<double>(std::max(a.shape(-2), a.shape(-1)));
}

void require_one_kind(const Tolerance& tolerance) {
  if (tolerance.absolute && tolerance.relative)
    fail<ValueError>("tolerance: takes an absolute or a relative tolerance, but not both");
}

/// Which of the singular values of `a` count.
Array is_significant(const Array& a, const Array& values, const Tolerance& tolerance) {
  require_one_kind(tolerance);
  const Array largest = max(values, -1, {.initial = 0});
  const Array limit =
      tolerance.absolute
          ? zeros_like(largest) + *tolerance.absolute
          : largest * tolerance.relative.value_or(default_tolerance(a, values.dtype()));
  return values > expand_dims(limit, -1);
}

/// Divides the rows by the values that count, and zeroes the others.
Array divide_rows(const Array& rows, const Array& values, const Array& counts) {
  return where(expand_dims(counts, -1), rows / expand_dims(values, -1), 0);
}

/// The share of the largest singular value up to which lstsq() takes one to be zero.
double cutoff_for(const Array& a, DType dtype, std::optional<double> rcond) {
  const double eps = finfo(dtype).eps;
  if (rcond) return *rcond > 0 && *rcond < 1 ? *rcond : eps / 2;
  // NumPy's rule is meant for float64. In float32 it would drop every value of a long matrix.
  return std::max(default_tolerance(a, float64),
                  std::min(default_tolerance(a, dtype), std::sqrt(eps)));
}

/// Forms the singular vectors. That pays where many right sides share them, and takes one launch
/// for a small matrix.
std::vector<Array> solve_by_svd(const Array& a, const Array& b, double cutoff) {
  const auto [u, values, vh] = svd(a, {.full_matrices = false});
  const Array counts = is_significant(a, values, {.relative = cutoff});
  return {matmul(adjoint(vh), divide_rows(matmul(adjoint(u), b), values, counts)), values,
          count_nonzero(counts)};
}

/// Takes the right sides along as it reduces the matrix, and forms no singular vectors.
std::vector<Array> solve_by_reduction(const Array& a, const Array& b, double cutoff) {
  return run_routine({.routine = Routine::LeastSquares, .cutoff = cutoff}, {a, b},
                     {{a.dtype(), {a.shape(1), b.shape(1)}},
                      {real_dtype(a), std::min(a.shape(0), a.shape(1))},
                      {int32, 1}});
}

} // namespace

Array matrix_rank(const Array& a, const Tolerance& tolerance) {
  const Caller caller("matrix_rank");
  if (a.ndim() < 2) return any(a != 0).astype(int64);
  return count_nonzero(is_significant(a, svdvals(a), tolerance), -1);
}

Array pinv(const Array& a, const Tolerance& tolerance) {
  const Caller caller("pinv");
  require_matrices(a);
  require_one_kind(tolerance);
  const Array x = as_decomposable(a);
  if (tolerance.absolute) return pseudo_inverse(x, *tolerance.absolute, false);
  return pseudo_inverse(x, tolerance.relative.value_or(default_tolerance(x, x.dtype())), true);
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
  // With items near 1, the lengths of the columns cannot overflow.
  const Array a_exponent = exponent_of(as(a, dtype));
  const Array b_exponent = exponent_of(sides);
  const std::vector<Array> found = solve_least_squares(
      scaled(as(a, dtype), -a_exponent), scaled(sides, -b_exponent), cutoff_for(a, dtype, rcond));
  const Array shift = b_exponent - a_exponent;
  const Array x = scaled(scaled(found[0], shift >> 1), shift - (shift >> 1));
  eval(x);
  const auto rank = found[2].item<std::int64_t>();
  const bool has_residuals = a.shape(0) > a.shape(1) && rank == a.shape(1);
  return {b.ndim() == 1 ? squeeze(x, 1) : x,
          has_residuals ? sum(square(abs(sides - matmul(a, x))), 0)
                        : zeros(0, found[1].dtype(), a.queue()),
          rank, scaled(found[1], a_exponent)};
}

} // namespace claret::linalg

namespace claret {

Array ops::pseudo_inverse(const Array& a, const Operand& limit, bool is_relative) {
  using namespace linalg;
  if (is_logging()) return logged("pinv", pseudo_inverse, a, limit, is_relative);
  const auto [u, values, vh] = svd(a, {.full_matrices = false});
  const Array counts = is_significant(
      a, values, is_relative ? Tolerance{.relative = limit} : Tolerance{.absolute = limit});
  return claret::matmul(adjoint(vh), divide_rows(adjoint(u), values, counts));
}

std::vector<Array> ops::solve_least_squares(Array a, Array b, double cutoff) {
  using namespace linalg;
  if (is_logging()) return logged("lstsq", solve_least_squares, std::move(a), std::move(b), cutoff);
  const std::int64_t unknowns = a.shape(1);
  const std::int64_t sides = b.shape(1);
  if (a.shape(0) >= plan::tuning::dense::tall_ratio * unknowns && sides <= unknowns) {
    // The R of both together holds a square problem with the same solution, and no Q is needed.
    const Array r = qr(concatenate({std::move(a), std::move(b)}, 1), QrMode::R).r;
    a = r(slice(0, unknowns), slice(0, unknowns));
    b = r(slice(0, unknowns), slice(unknowns, r.shape(1)));
  }
  const bool is_small = std::max(a.shape(0), unknowns) <= plan::tuning::dense::most_side;
  const bool has_few_sides = sides > 0 && sides < std::min(a.shape(0), unknowns);
  return has_few_sides && !is_small ? solve_by_reduction(a, b, cutoff) : solve_by_svd(a, b, cutoff);
}

} // namespace claret
