// Factorisations, eigenvalues and singular values.

#include "ops/checks.hpp"
#include "ops/linalg/stacks.hpp"

namespace claret::linalg {

using namespace ops;

namespace {

Array decomposable_matrices(const Array& a) {
  require_matrices(a);
  return as_decomposable(a);
}

Array decomposable_squares(const Array& a) {
  require_squares(a);
  return as_decomposable(a);
}

/// A matrix whose lower triangle stands for the same Hermitian matrix as this triangle of `a`.
Array with_lower_triangle(const Array& a, Triangle triangle) {
  const Array squares = decomposable_squares(a);
  return triangle == Triangle::Lower ? squares : adjoint(squares);
}

Part part_like(const Array& a) {
  return {a.dtype(), {a.shape(-2), a.shape(-1)}};
}

std::int64_t shorter_side(const Array& a) {
  return std::min(a.shape(-2), a.shape(-1));
}

/// The diagonal of U, and 1 or -1 for the determinant of the permutation.
std::pair<Array, Array> factors_of_determinant(const Array& a) {
  require_squares(a);
  const auto [factors, pivots] = lu_factor(a);
  const Array swaps = count_nonzero(pivots != arange(a.shape(-1), int32, a.queue()), -1);
  return {linalg::diagonal(factors), (1 - swaps % 2 * 2).astype(real_dtype(factors))};
}

} // namespace

Array as_hermitian(const Array& a, Triangle triangle) {
  const Caller caller("as_hermitian");
  const Array x = with_lower_triangle(a, triangle);
  const Array rows = positions(x.queue(), x.shape(-1), 2);
  const Array columns = positions(x.queue(), x.shape(-1));
  return where(rows == columns, real(x), where(rows > columns, x, adjoint(x)));
}

void check_finite(const std::vector<Array>& arrays) {
  const Caller caller("check_finite");
  std::optional<Array> is_bad;
  for (const Array& a : arrays) {
    if (a.dtype().kind() < Kind::Real) continue;
    const Array own = !all(isfinite(a));
    is_bad = is_bad ? *is_bad || own : own;
  }
  if (is_bad) refuse_now(*is_bad, Failure::NotFiniteOperand);
}

Array cholesky(const Array& a, Triangle triangle) {
  const Caller caller("cholesky");
  const Array squares = with_lower_triangle(a, triangle);
  const Array lower = run_routine({Routine::Cholesky}, {squares}, {part_like(squares)})[0];
  return triangle == Triangle::Lower ? lower : adjoint(lower).copy();
}

LuFactors lu_factor(const Array& a) {
  const Caller caller("lu_factor");
  const Array x = decomposable_matrices(a);
  const auto parts = run_routine({Routine::Lu}, {x}, {part_like(x), {int32, shorter_side(x)}});
  return {parts[0], parts[1]};
}

Lu lu(const Array& a, const LuOptions& options) {
  const Caller caller("lu");
  const auto [factors, pivots] = lu_factor(a);
  const std::int64_t rows = a.shape(-2);
  const std::int64_t inner = shorter_side(a);
  const Array sources = sources_of_rows(pivots, rows);
  const Array places = arange(rows, int32, a.queue()).reshape(rows, 1);
  return {options.indices ? argsort(sources, -1).astype(int32)
                          : (places == expand_dims(sources, -2)).astype(real_dtype(factors)),
          tril(factors(ellipsis, slice(0, inner)), -1) + identity_like(factors, rows, inner),
          triu(factors(ellipsis, slice(0, inner), slice()))};
}

Array det(const Array& a) {
  const Caller caller("det");
  if (is_logging()) return logged("det", det, a);
  const auto [diagonal, parity] = factors_of_determinant(a);
  return prod(diagonal, -1) * parity + 0; // a zero has no sign
}

SignAndLog slogdet(const Array& a) {
  const Caller caller("slogdet");
  const auto [diagonal, parity] = factors_of_determinant(a);
  return {prod(sign(diagonal), -1) * parity + 0, sum(log(abs(diagonal)), -1)};
}

Qr qr(const Array& a, QrMode mode) {
  const Caller caller("qr");
  const Array x = decomposable_matrices(a);
  const std::int64_t inner = mode == QrMode::Complete ? x.shape(-2) : shorter_side(x);
  std::vector<Part> wanted{{x.dtype(), {inner, x.shape(-1)}}};
  if (mode != QrMode::R) wanted.push_back({x.dtype(), {x.shape(-2), inner}});
  const auto parts = run_routine({Routine::Qr}, {x}, wanted);
  return {mode == QrMode::R ? Array() : parts[1], parts[0]};
}

RawQr qr_raw(const Array& a) {
  const Caller caller("qr");
  const Array x = decomposable_matrices(a);
  const std::int64_t inner = shorter_side(x);
  const auto parts = run_routine(
      {Routine::Reflectors}, {x},
      {{x.dtype(), {inner, x.shape(-1)}}, {x.dtype(), {x.shape(-2), inner}}, {x.dtype(), inner}});
  const Array packed = zeros_like(x);
  packed(ellipsis, slice(0, inner), slice()) = parts[0];
  packed(ellipsis, slice(0, inner)) += tril(parts[1], -1);
  return {matrix_transpose(packed).copy(), parts[2]};
}

Eigenpairs eigh(const Array& a, Triangle triangle) {
  const Caller caller("eigh");
  const Array x = with_lower_triangle(a, triangle);
  const auto parts =
      run_routine({Routine::Eigh}, {x}, {{real_dtype(x), x.shape(-1)}, part_like(x)});
  return {parts[0], parts[1]};
}

Array eigvalsh(const Array& a, Triangle triangle) {
  const Caller caller("eigvalsh");
  const Array x = with_lower_triangle(a, triangle);
  return run_routine({Routine::Eigh}, {x}, {{real_dtype(x), x.shape(-1)}})[0];
}

Eigenpairs eig(const Array& a) {
  const Caller caller("eig");
  const Array x = decomposable_squares(a);
  const std::int64_t order = x.shape(-1);
  const auto parts = run_routine({Routine::Eig}, {x},
                                 {{complex_dtype(x), order}, {complex_dtype(x), {order, order}}});
  return {parts[0], parts[1]};
}

Array eigvals(const Array& a) {
  const Caller caller("eigvals");
  const Array x = decomposable_squares(a);
  return run_routine({Routine::Eig}, {x}, {{complex_dtype(x), x.shape(-1)}})[0];
}

Svd svd(const Array& a, const SvdOptions& options) {
  const Caller caller("svd");
  const Array x = decomposable_matrices(a);
  const std::int64_t rows = x.shape(-2);
  const std::int64_t columns = x.shape(-1);
  const std::int64_t count = shorter_side(x);
  const auto parts = run_routine({Routine::Svd}, {x},
                                 {{real_dtype(x), count},
                                  {x.dtype(), {rows, options.full_matrices ? rows : count}},
                                  {x.dtype(), {options.full_matrices ? columns : count, columns}}});
  return {parts[1], parts[0], parts[2]};
}

Array svdvals(const Array& a) {
  const Caller caller("svdvals");
  const Array x = decomposable_matrices(a);
  return run_routine({Routine::Svd}, {x}, {{real_dtype(x), shorter_side(x)}})[0];
}

} // namespace claret::linalg
