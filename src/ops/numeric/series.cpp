// Sums of the polynomials of a basis.

#include "ops/compose.hpp"

namespace claret::polynomial {

using namespace ops;

namespace {

/// Polynomial k + 1 is (slope * x + offset) times polynomial k, less `lag` times the one before
/// that.
struct Recurrence {
  Array factor(const Array& x) const {
    const Array scaled = slope == 1 ? x : slope * x;
    return offset == 0 ? scaled : scaled + offset;
  }

  double slope;
  double offset;
  double lag;
};

Recurrence recurrence_of(Basis basis, std::int64_t degree) {
  const auto k = static_cast<double>(degree);
  switch (basis) {
    case Basis::Chebyshev: return {degree == 0 ? 1.0 : 2.0, 0, 1};
    case Basis::Legendre: return {(2 * k + 1) / (k + 1), 0, k / (k + 1)};
    case Basis::Hermite: return {2, 0, 2 * k};
    case Basis::HermiteE: return {1, 0, k};
    case Basis::Laguerre: return {-1 / (k + 1), (2 * k + 1) / (k + 1), k / (k + 1)};
    default: return {1, 0, 0};
  }
}

} // namespace

Array val(Basis basis, const Array& x, const Array& c, bool tensor) {
  const Caller caller("val");
  Array terms = as(atleast_nd(c, 1), inexact_dtype(c));
  if (terms.shape(0) == 0) fail<ValueError>("val: needs at least one coefficient");
  if (tensor) terms = terms.reshape(core::joined(terms.shape(), core::filled(rank_of(x), 1)));
  const Array points = as(x, promote_types(x.dtype(), real(terms).dtype()));
  // Clenshaw's recurrence. Even a constant has the shape of x, and is NaN where that is.
  Array sum = terms(-1) + 0 * points;
  std::optional<Array> later;
  for (std::int64_t k = terms.shape(0) - 2; k >= 0; --k) {
    Array next = terms(k) + recurrence_of(basis, k).factor(points) * sum;
    if (later && basis != Basis::Power) next = next - recurrence_of(basis, k + 1).lag * *later;
    later = std::exchange(sum, next);
  }
  return sum;
}

Array vander(Basis basis, const Array& x, Int degree) {
  const Caller caller("vander");
  if (degree.value < 0) fail<ValueError>("vander: the degree {} is negative", degree.value);
  core::check_shape("vander", {std::max<std::int64_t>(x.size(), 1), degree.value});
  const Array points = as(atleast_nd(x, 1), inexact_dtype(x));
  std::vector<Array> columns{0 * points + 1};
  for (std::int64_t k = 0; k < degree.value; ++k) {
    const Recurrence step = recurrence_of(basis, k);
    const Array next = step.factor(points) * columns.back();
    columns.push_back(k == 0 || basis == Basis::Power ? next
                                                      : next - step.lag * columns.rbegin()[1]);
  }
  return stack(columns, -1);
}

} // namespace claret::polynomial
