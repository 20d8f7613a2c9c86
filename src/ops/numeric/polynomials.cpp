// Arithmetic and calculus of polynomials.

#include "ops/compose.hpp"

namespace claret {

using namespace ops;

namespace {

Array coefficients_of(const Array& p) {
  Array items = atleast_nd(p, 1);
  require_rank(items, 1, "coefficients");
  return items;
}

/// The coefficients of `p`, with leading zeros up to as many as `other` has.
Array as_long_as(const Array& p, const Array& other) {
  return pad(coefficients_of(p), std::max<std::int64_t>(other.size() - p.size(), 0), 0);
}

/// From the first coefficient that is marked, or else the last one alone.
Array from_first(const Array& p, const Array& is_marked) {
  return p(
      slice(p.size() - std::max<std::int64_t>(trim_zeros(is_marked, true, false).size(), 1), {}));
}

void check_order(Int order) {
  if (order.value < 0) fail<ValueError>("order: the order {} is negative", order.value);
}

} // namespace

Array polyadd(const Array& a, const Array& b) {
  const Caller caller("polyadd");
  return as_long_as(a, b) + as_long_as(b, a);
}

Array polysub(const Array& a, const Array& b) {
  const Caller caller("polysub");
  return as_long_as(a, b) - as_long_as(b, a);
}

Array polymul(const Array& a, const Array& b) {
  const Caller caller("polymul");
  const auto trimmed = [](const Array& p) { return from_first(p, p); };
  return convolve(trimmed(coefficients_of(a)), trimmed(coefficients_of(b)));
}

std::pair<Array, Array> polydiv(const Array& a, const Array& b) {
  const Caller caller("polydiv");
  const Array divisor = as(coefficients_of(b), inexact_dtype(b));
  const Array rest = coefficients_of(a).astype(promote_types(inexact_dtype(a), divisor.dtype()));
  const std::int64_t steps = rest.size() - divisor.size() + 1;
  const Array quotient = zeros(std::max<std::int64_t>(steps, 1), rest.dtype(), a.queue());
  for (std::int64_t k = 0; k < steps; ++k) {
    quotient(k) = rest(k) / divisor(0);
    rest(slice(k, k + divisor.size())) -= quotient(k) * divisor;
    eval(quotient, rest);
  }
  // NumPy's threshold for a leading zero.
  return {quotient, from_first(rest, !(abs(rest) <= 1e-8))};
}

Array polyder(const Array& p, Int order) {
  const Caller caller("polyder");
  check_order(order);
  Array result = coefficients_of(p).copy();
  for (std::int64_t k = 0; k < order.value && result.size() > 0; ++k)
    result = result(slice(-1)) * arange(result.size() - 1, 0, -1, p.queue());
  return result;
}

Array polyint(const Array& p, Int order, const std::optional<Array>& constants) {
  const Caller caller("polyint");
  check_order(order);
  const Array given = constants ? coefficients_of(*constants) : zeros(1, p.queue());
  if (given.size() != 1 && given.size() < order.value)
    fail<ValueError>("polyint: needs 1 constant or {}, not {}", order.value, given.size());
  Array result = coefficients_of(p).copy();
  for (std::int64_t k = 0; k < order.value; ++k)
    result = concatenate(
        {result / arange(result.size(), 0, -1, p.queue()), given(k % given.size(), newaxis)});
  return result;
}

Array poly(const Array& roots) {
  const Caller caller("poly");
  const Array zeros = roots.ndim() == 2 ? linalg::eigvals(roots) : coefficients_of(roots);
  Array result = ones(zeros.size() == 0 ? Shape() : Shape(1), inexact_dtype(zeros), roots.queue());
  for (const Array& root : unstack(zeros)) {
    result = pad(result, 0, 1) - pad(result, 1, 0) * as(root, result.dtype());
    eval(result);
  }
  const bool is_real =
      zeros.dtype().kind() != Kind::Complex || array_equal(sort(zeros), sort(conj(zeros)));
  return is_real ? real(result).copy() : result;
}

Array vander(const Array& x, OptionalInt columns, bool increasing) {
  const Caller caller("vander");
  require_rank(x, 1);
  core::check_shape("vander", columns.value_or(0));
  const DType dtype = available(x, promote_types(x.dtype(), int64).scalar_type());
  const Array exponents = arange(columns.value_or(x.size()), dtype, x.queue());
  return pow(expand_dims(as(x, dtype), 1), increasing ? exponents : exponents.reverse());
}

} // namespace claret
