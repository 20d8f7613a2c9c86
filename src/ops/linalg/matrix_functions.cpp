// Matrices that are built from others: powers, exponentials and chains of products.

#include "ops/linalg/stacks.hpp"

#include <array>
#include <cmath>

namespace claret::linalg {

using namespace ops;

namespace {

/// Finds the order of a chain of products that needs the fewest multiplications.
class Chain {
public:
  explicit Chain(const std::vector<Array>& matrices)
      : matrices_(matrices), best_(matrices.size(), std::vector<Choice>(matrices.size())) {
    for (std::size_t last = 1; last < matrices.size(); ++last) {
      for (std::size_t first = last; first-- > 0;) choose(first, last);
    }
  }

  Array product(std::size_t first, std::size_t last) const {
    if (first == last) return matrices_[first];
    const std::size_t split = best_[first][last].split;
    return matmul(product(first, split), product(split + 1, last));
  }

private:
  struct Choice {
    double cost = 0;
    /// The last matrix of the left factor.
    std::size_t split = 0;
  };

  void choose(std::size_t first, std::size_t last) {
    const auto extent = [&](std::size_t k, int axis) {
      return static_cast<double>(matrices_[k].shape(axis));
    };
    for (std::size_t split = first; split < last; ++split) {
      const double cost = best_[first][split].cost + best_[split + 1][last].cost +
                          extent(first, 0) * extent(split, 1) * extent(last, 1);
      if (split == first || cost < best_[first][last].cost) best_[first][last] = {cost, split};
    }
  }

  const std::vector<Array>& matrices_;
  std::vector<std::vector<Choice>> best_;
};

/// Up to this 1-norm, the approximant of degree 13 is right to the last bit of a float64. See N. J.
/// Higham, "The scaling and squaring method for the matrix exponential revisited", 2005.
constexpr double pade_reach = 5.37;
constexpr int pade_degree = 13;

/// The matrix rest + diag(ones), where `ones` is a row of bools. An item of the diagonal that is
/// near 1 is kept as its difference from 1, whose small digits many squarings would otherwise lose.
struct NearIdentity {
  NearIdentity squared() const {
    const Array next = matmul(rest, rest) + rest * ones + rest * matrix_transpose(ones);
    const Array stays = ones && abs(1 + expand_dims(linalg::diagonal(next), -2)) >= 0.5;
    return {NearIdentity{next, ones && !stays}.whole(), stays};
  }

  Array whole() const { return rest + identity_like(rest, rest.shape(-1), rest.shape(-1)) * ones; }

  Array rest;
  Array ones;
};

/// Returns the sums of the even and of the odd terms of the approximant's numerator. It evaluates
/// the two polynomials one after the other, so that few matrices are in memory at once.
std::pair<Array, Array> pade_terms(const Array& a) {
  std::array<double, pade_degree + 1> c{1};
  for (std::size_t k = 1; k < c.size(); ++k) {
    const auto j = static_cast<double>(k);
    c.at(k) = c.at(k - 1) * (pade_degree - j + 1) / (j * (2 * pade_degree - j + 1));
  }
  const Array identity = identity_like(a, a.shape(-1), a.shape(-1));
  const Array a2 = matmul(a, a);
  const Array a4 = matmul(a2, a2);
  const Array a6 = matmul(a4, a2);
  // The polynomial in a2 whose coefficients are every second one of c.
  const auto terms_from = [&](std::size_t j) {
    Array terms = matmul(a6, c[j + 12] * a6 + c[j + 10] * a4 + c[j + 8] * a2) + c[j + 6] * a6 +
                  c[j + 4] * a4 + c[j + 2] * a2 + c[j] * identity;
    eval(terms);
    return terms;
  };
  return {terms_from(0), matmul(a, terms_from(1))};
}

/// The exponential of a / 2^halvings. That matrix is freed before the systems are solved.
NearIdentity pade_exponential(const Array& a, const Array& halvings) {
  const auto [even, odd] = pade_terms(a * ldexp(ones_like(halvings), -halvings.astype(int32)));
  const Array whole = solve(even - odd, even + odd);
  const Array ones = abs(expand_dims(linalg::diagonal(whole), -2)) >= 0.5;
  return {where(ones, solve(even - odd, 2 * odd), whole), ones};
}

} // namespace

Array matrix_power(const Array& a, Int exponent) {
  const Caller caller("matrix_power");
  require_squares(a);
  if (exponent.value == 0)
    return broadcast_to(identity_like(a, a.shape(-1), a.shape(-1)), a.shape()).copy();
  Array power = exponent.value < 0 ? inv(a) : a.copy();
  std::optional<Array> result;
  for (std::int64_t left = exponent.value;; power = matmul(power, power)) {
    if (left % 2 != 0) result = result ? matmul(*result, power) : power;
    left /= 2;
    if (left == 0) return result.value();
    // Left pending, the product would keep every power in memory.
    if (result) eval(*result);
  }
}

Array expm(const Array& a) {
  const Caller caller("expm");
  const Array x = as_decomposable(a.size() == 1 ? atleast_nd(a, 2) : a);
  require_squares(x);
  if (x.size() == 0) return x.copy();
  const Array size = matrix_norm(x, 1, keepdims);
  const Array halvings = where(isfinite(size), maximum(ceil(log2(size / pade_reach)), 0), 0);
  const auto most = max(halvings).astype(int32).item<std::int32_t>();
  NearIdentity result = pade_exponential(x, halvings);
  for (int k = 0; k < most; ++k) {
    const NearIdentity next = result.squared();
    result = {where(halvings > k, next.rest, result.rest),
              where(halvings > k, next.ones, result.ones)};
    eval(result.rest, result.ones);
  }
  return result.whole();
}

Array multi_dot(const std::vector<Array>& arrays) {
  const Caller caller("multi_dot");
  if (arrays.size() < 2) fail<ValueError>("multi_dot: needs at least 2 arrays");
  if (arrays.size() == 2) return dot(arrays[0], arrays[1]);
  std::vector<Array> matrices = arrays;
  const bool starts_with_row = arrays.front().ndim() == 1;
  const bool ends_with_column = arrays.back().ndim() == 1;
  if (starts_with_row) matrices.front() = expand_dims(arrays.front(), 0);
  if (ends_with_column) matrices.back() = expand_dims(arrays.back(), 1);
  for (const Array& matrix : matrices) {
    if (matrix.ndim() != 2)
      fail<LinAlgError>("multi_dot: needs matrices, not shape {}", matrix.shape());
  }
  Array result = Chain(matrices).product(0, matrices.size() - 1);
  if (starts_with_row) result = squeeze(result, 0);
  return ends_with_column ? squeeze(result, -1) : result;
}

} // namespace claret::linalg
