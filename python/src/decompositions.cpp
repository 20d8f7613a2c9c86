// The submodule behind claret.linalg and claret.scipy.linalg, which give it their modules'
// spellings.

#include "bindings.hpp"

#include <nanobind/stl/tuple.h>

namespace bindings {
namespace {

namespace linalg = cr::linalg;
using Several = std::vector<Array>;
using MaybeOperand = std::optional<cr::Operand>;

linalg::Triangle triangle_for(bool lower) {
  return lower ? linalg::Triangle::Lower : linalg::Triangle::Upper;
}

linalg::Triangle triangle_named(std::string uplo) {
  if (uplo == "l" || uplo == "u") uplo = uplo == "l" ? "L" : "U";
  return choose<linalg::Triangle>("eigh: UPLO", uplo, {"L", "U"});
}

linalg::Form form_named(std::string_view trans) {
  return choose<linalg::Form>("solve: trans", trans, {"N", "T", "C"});
}

std::optional<linalg::NormOrder> to_order(const char* name, nb::handle ord) {
  if (ord.is_none()) return std::nullopt;
  if (!nb::isinstance<nb::str>(ord)) {
    double number = 0;
    if (!nb::try_cast(ord, number)) Context{name}.refuse(ord, "a number, 'fro' or 'nuc'");
    return number;
  }
  const auto text = nb::cast<std::string_view>(ord);
  return choose<linalg::NamedNorm>("norm: ord", text == "f" ? "fro" : text, {"fro", "nuc"});
}

Several qr(const Array& a, std::string_view mode) {
  const int choice = choose<int>("qr: mode", mode, {"reduced", "complete", "r", "raw"});
  if (mode == "raw") {
    const auto [h, tau] = linalg::qr_raw(a);
    return {h, tau};
  }
  const auto [q, r] = linalg::qr(a, static_cast<linalg::QrMode>(choice));
  return mode == "r" ? Several{r} : Several{q, r};
}

void bind_factors(nb::module_& m) {
  def(
      m, "cholesky",
      [](const Array& a, bool upper) { return linalg::cholesky(a, triangle_for(!upper)); }, "a"_a,
      nb::kw_only(), "upper"_a = false,
      "Returns the triangular factor of a Hermitian, positive definite matrix.");
  def(m, "qr", qr, "a"_a, "mode"_a);
  def(
      m, "as_hermitian", [](const Array& a) { return linalg::as_hermitian(a); }, "a"_a);
  def(m, "check_finite", linalg::check_finite, "arrays"_a);
  def(
      m, "lu_factor",
      [](const Array& a) {
        const auto [lu, pivots] = linalg::lu_factor(a);
        return std::pair{lu, pivots};
      },
      "a"_a);
  def(
      m, "lu",
      [](const Array& a, bool indices) {
        const auto [p, l, u] = linalg::lu(a, {indices});
        return Several{p, l, u};
      },
      "a"_a, "indices"_a);
  def(
      m, "eigh",
      [](const Array& a, const std::string& uplo) {
        const auto [values, vectors] = linalg::eigh(a, triangle_named(uplo));
        return std::pair{values, vectors};
      },
      "a"_a, "UPLO"_a);
  def(
      m, "eigvalsh",
      [](const Array& a, const std::string& uplo) {
        return linalg::eigvalsh(a, triangle_named(uplo));
      },
      "a"_a, "UPLO"_a = "L",
      "Returns the ascending eigenvalues of a Hermitian matrix, from one triangle.");
  def(
      m, "eig",
      [](const Array& a) {
        const auto [values, vectors] = linalg::eig(a);
        return std::pair{values, vectors};
      },
      "a"_a);
  def(m, "eigvals", linalg::eigvals, "a"_a, "Returns the complex eigenvalues of a square matrix.");
  def(
      m, "svd",
      [](const Array& a, bool full_matrices) {
        const auto [u, s, vh] = linalg::svd(a, {full_matrices});
        return Several{u, s, vh};
      },
      "a"_a, "full_matrices"_a);
  def(m, "svdvals", linalg::svdvals, "x"_a, "Returns the singular values, in descending order.");
}

void bind_systems(nb::module_& m) {
  def(m, "solve", linalg::solve, "a"_a, "b"_a, "Returns the x for which a @ x == b.");
  def(m, "inv", linalg::inv, "a"_a, "Returns the inverse of a square matrix.");
  def(
      m, "solve_triangular",
      [](const Array& a, const Array& b, std::string_view trans, bool lower, bool unit_diagonal) {
        return linalg::solve_triangular(a, b,
                                        {triangle_for(lower), form_named(trans), unit_diagonal});
      },
      "a"_a, "b"_a, "trans"_a, "lower"_a, "unit_diagonal"_a);
  def(
      m, "cho_solve",
      [](const Array& c, const Array& b, bool lower) {
        return linalg::cho_solve(c, b, triangle_for(lower));
      },
      "c"_a, "b"_a, "lower"_a);
  def(
      m, "lu_solve",
      [](const Array& lu, const Array& piv, const Array& b, std::string_view trans) {
        return linalg::lu_solve({lu, piv}, b, form_named(trans));
      },
      "lu"_a, "piv"_a, "b"_a, "trans"_a);
  def(m, "solve_banded", linalg::solve_banded, "l"_a, "u"_a, "ab"_a, "b"_a);
  def(
      m, "tensorsolve",
      [](const Array& a, const Array& b, const std::optional<cr::Dims>& axes) {
        return linalg::tensorsolve(a, b, axes.value_or(cr::Dims()));
      },
      "a"_a, "b"_a, optional("axes"), "Returns the x for which tensordot(a, x, x.ndim) == b.");
  def(m, "tensorinv", linalg::tensorinv, "a"_a, "ind"_a = 2,
      "Returns the inverse of `a` as a matrix whose rows are its first `ind` axes.");
  def(
      m, "matrix_rank",
      [](const Array& a, const MaybeOperand& tol, const MaybeOperand& rtol) {
        return linalg::matrix_rank(a, {tol, rtol});
      },
      "a"_a, optional("tol"), optional("rtol"));
  def(
      m, "pinv",
      [](const Array& a, const MaybeOperand& rtol) { return linalg::pinv(a, {.relative = rtol}); },
      "a"_a, optional("rtol"));
  def(
      m, "lstsq",
      [](const Array& a, const Array& b, std::optional<double> rcond) {
        const auto [x, residuals, rank, values] = linalg::lstsq(a, b, rcond);
        return std::tuple{x, residuals, rank, values};
      },
      "a"_a, "b"_a, optional("rcond"),
      "Returns the shortest x that brings a @ x nearest to b, the sums of squared residuals, the "
      "rank of `a` and its singular values.\n\nUnlike NumPy, which solves in float64, the default "
      "`rcond` for float32 and complex64 uses their own epsilon, and is at most its square root.");
  def(
      m, "fit_polynomial",
      [](const Array& x, const Array& y, cr::Int deg, std::optional<double> rcond,
         const std::optional<Array>& w, std::string_view cov) {
        const auto covariance =
            choose<cr::Covariance>("polyfit: cov", cov, {"none", "scaled", "unscaled"});
        const cr::PolynomialFit fit = cr::fit_polynomial(x, y, deg, {rcond, w, covariance});
        return std::tuple{fit.coefficients,    fit.residuals, fit.rank,
                          fit.singular_values, fit.rcond,     fit.covariance};
      },
      "x"_a, "y"_a, "deg"_a, "rcond"_a.none(), "w"_a.none(), "cov"_a);
}

void bind_matrix_functions(nb::module_& m) {
  def(m, "det", linalg::det, "a"_a, "Returns the determinant.");
  def(
      m, "slogdet",
      [](const Array& a) {
        const auto [sign, logarithm] = linalg::slogdet(a);
        return std::pair{sign, logarithm};
      },
      "a"_a);
  def(
      m, "norm",
      [](const Array& x, nb::handle ord, const cr::Axes& axis, bool keepdims) {
        return linalg::norm(x, to_order("norm", ord), axis, {keepdims});
      },
      "x"_a, optional("ord"), optional("axis"), "keepdims"_a = false,
      "Returns a vector norm along one axis, or a matrix norm along two.");
  def(
      m, "matrix_norm",
      [](const Array& x, bool keepdims, nb::handle ord) {
        return linalg::matrix_norm(
            x, to_order("matrix_norm", ord).value_or(linalg::NamedNorm::Frobenius), {keepdims});
      },
      "x"_a, nb::kw_only(), "keepdims"_a = false, "ord"_a.none() = "fro",
      "Returns a norm of the matrices in the last two axes.");
  def(
      m, "cond",
      [](const Array& x, nb::handle p) { return linalg::cond(x, to_order("cond", p).value_or(2)); },
      "x"_a, optional("p"), "Returns the norm of a matrix times that of its inverse.");
  def(m, "matrix_power", linalg::matrix_power, "a"_a, "n"_a,
      "Returns a square matrix to an integer power, which may be negative.");
  def(m, "expm", linalg::expm, "A"_a, "Returns the matrix exponential.");
  def(
      m, "multi_dot",
      [](const Several& arrays, Out out) {
        return deliver("multi_dot", linalg::multi_dot(arrays), out);
      },
      "arrays"_a, nb::kw_only(), optional("out"),
      "Multiplies a chain of matrices in the cheapest order.");
  m.def(
      "block_diag",
      [](const nb::args& arrs) { return linalg::block_diag(arrays_of("block_diag", arrs)); },
      "Returns a matrix with these along its diagonal, and zeros elsewhere.");
  def(m, "toeplitz", linalg::toeplitz, "c"_a, optional("r"),
      "Returns the matrix with this first column and first row whose diagonals are constant.");
  def(m, "circulant", linalg::circulant, "c"_a,
      "Returns the matrix whose columns are this one, rolled by one more each.");
  def(m, "hankel", linalg::hankel, "c"_a, optional("r"),
      "Returns the matrix with this first column and last row whose antidiagonals are constant.");
}

} // namespace

void bind_decompositions(nb::module_& module) {
  nb::module_ m = module.def_submodule("linalg");
  bind_factors(m);
  bind_systems(m);
  bind_matrix_functions(m);
}

} // namespace bindings
