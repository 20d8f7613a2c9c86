// Fitting polynomials, and finding their roots.

#include "ops/linalg/stacks.hpp"

namespace claret {

using namespace ops;

namespace {

void require_points(const Array& a, const Array& x, const char* what, int most_axes) {
  if (a.ndim() >= 1 && a.ndim() <= most_axes && a.shape(0) == x.size() && x.size() > 0) return;
  fail<TypeError>("polyfit: {} must be a vector{} with an item for each of at least one x, not "
                  "shape {}",
                  what, most_axes == 1 ? "" : ", or columns of them,", a.shape());
}

/// Fits y by the columns that `design` makes of x.
template <class Design>
PolynomialFit fit_columns(const Array& x, const Array& y, const FitOptions& options,
                          const Design& design) {
  require_points(x, x, "x", 1);
  require_points(y, x, "y", 2);
  const double rcond =
      options.rcond.value_or(static_cast<double>(x.size()) * finfo(inexact_dtype(x)).eps);
  Array powers = design(x);
  const std::int64_t count = powers.shape(1);
  Array targets = as(y, promote_types(inexact_dtype(y), powers.dtype()));
  if (y.ndim() == 1) targets = expand_dims(targets, 1);
  if (options.weights) {
    require_points(*options.weights, x, "the weights", 1);
    powers = powers * expand_dims(*options.weights, 1);
    targets = targets * expand_dims(*options.weights, 1);
  }
  // Columns of equal length make the problem better conditioned.
  const Array lengths = vector_norm(powers, 2, 0);
  powers = powers / where(lengths == 0, 1, lengths);
  const auto [scaled, residuals, rank, values] = linalg::lstsq(powers, targets, rcond);
  const Array coefficients = scaled / expand_dims(where(lengths == 0, 1, lengths), 1);
  PolynomialFit fit{y.ndim() == 1 ? squeeze(coefficients, 1) : coefficients, residuals, rank,
                    values, rcond};
  if (options.covariance == Covariance::None) return fit;

  Array covariance = linalg::inv(matmul(adjoint(powers), powers)) / outer(lengths, lengths);
  Array variances = ones(1, values.dtype(), x.queue());
  if (options.covariance == Covariance::Scaled) {
    if (residuals.size() == 0)
      fail<ValueError>("polyfit: a scaled covariance needs more than {} distinct points", count);
    variances = residuals / (x.size() - count);
  }
  fit.covariance = (y.ndim() == 1 ? covariance : expand_dims(covariance, 2)) * variances;
  return fit;
}

} // namespace

PolynomialFit fit_polynomial(const Array& x, const Array& y, Int degree,
                             const FitOptions& options) {
  const Caller caller("polyfit");
  if (degree.value < 0) fail<ValueError>("polyfit: the degree {} is negative", degree.value);
  return fit_columns(x, y, options, [&](const Array& points) {
    const DType dtype = promote_types(inexact_dtype(points), available(points, Type::Float64));
    return vander(as(points, dtype), degree.value + 1);
  });
}

PolynomialFit polynomial::fit(Basis basis, const Array& x, const Array& y,
                              const std::vector<std::int64_t>& degrees, const FitOptions& options) {
  const Caller caller("fit");
  if (degrees.empty() || std::ranges::min(degrees) < 0)
    fail<ValueError>("fit: needs one or more degrees from 0 up");
  const std::int64_t highest = std::ranges::max(degrees);
  PolynomialFit found = fit_columns(x, y, options, [&](const Array& points) -> Array {
    return polynomial::vander(basis, points, highest)(slice(), degrees);
  });
  Shape shape = found.coefficients.shape();
  shape[0] = highest + 1;
  const Array all = zeros(shape, found.coefficients.dtype(), x.queue());
  all(degrees) = std::exchange(found.coefficients, all);
  return found;
}

Array roots(const Array& coefficients) {
  const Caller caller("roots");
  const Array p = as_decomposable(atleast_nd(coefficients, 1));
  require_rank(p, 1, "coefficients");
  const auto places = flatnonzero(p).get<std::int64_t>();
  if (places.empty()) return zeros(0, real_dtype(p), p.queue());
  // Each zero at the end is a root of 0, and the others are the eigenvalues of this matrix.
  const std::int64_t degree = places.back() - places.front();
  const Array companion = eye(degree, {.k = -1, .dtype = p.dtype(), .queue = p.queue()});
  if (degree > 0)
    companion(0) = -p(slice(places.front() + 1, places.back() + 1)) / p(places.front());
  const Array all_roots = pad(linalg::eigvals(companion), 0, p.size() - 1 - places.back());
  const bool are_real = p.dtype().kind() == Kind::Real && !any(imag(all_roots) != 0).item<bool>();
  return are_real ? real(all_roots).copy() : all_roots;
}

} // namespace claret
