#include "ops/compose.hpp"
#include "ops/elementwise/elementwise.hpp"
#include "ops/entries.hpp"
#include "ops/reduction/reduction.hpp"

#include <claret/special.hpp>

#include <cmath>

namespace claret::special {

using namespace ops;

namespace {

/// Calls `formula` on the items as a float of at least 32 bits.
template <class Formula>
Array of_floats(const char* name, const Array& a, const Formula& formula) {
  const Caller caller(name);
  require_real(a);
  const DType dtype = a.dtype().kind() == Kind::Real ? a.dtype() : a.queue().default_float();
  return as(formula(as(a, computed_as(dtype))), dtype);
}

/// Applies a row of the op table in the same way.
Array row_of_floats(Op op, const Array& a) {
  const char* const name = core::info(op).name;
  return of_floats(name, a, [&](const Array& x) { return elementwise(name, op, x); });
}

/// What is subtracted before exp(): the largest item, unless that is not finite.
Array offset_for(const Array& a, const Axes& axes) {
  const Array largest = max(stop_gradient(a), axes, {.keepdims = true, .initial = -HUGE_VAL});
  return where(isfinite(largest), largest, 0);
}

Array squeezed(const Array& kept, const Array& a, const Axes& axes, const ReduceOptions& options) {
  return options.keepdims ? kept : squeeze(kept, axes_of(a, axes));
}

} // namespace

Array expit(const Array& x) {
  return of_floats("expit", x, [](const Array& a) { return 1 / (1 + exp(-a)); });
}

Array logit(const Array& p) {
  return of_floats("logit", p, [](const Array& a) {
    return where(abs(a - 0.5) < 0.25, 2 * atanh(2 * a - 1), log(a / (1 - a)));
  });
}

Array erfinv(const Array& y) {
  return row_of_floats(Op::erfinv, y);
}

Array erfcinv(const Array& y) {
  return row_of_floats(Op::erfcinv, y);
}

Array ndtr(const Array& x) {
  return of_floats("ndtr", x, [](const Array& a) { return erfc(a * -std::sqrt(0.5)) / 2; });
}

Array ndtri(const Array& p) {
  return of_floats("ndtri", p,
                   [](const Array& a) { return 0 - erfcinv(2 * a) * std::numbers::sqrt2; });
}

Array gammaln(const Array& x) {
  return of_floats("gammaln", x, [](const Array& a) { return where(isinf(a), a, lgamma(a)); });
}

Array digamma(const Array& x) {
  return row_of_floats(Op::digamma, x);
}

Array xlogy(Operand x, Operand y) {
  const Caller caller("xlogy");
  const auto [factor, argument] = promoted(std::move(x), std::move(y));
  const Array logarithm = log(as(argument, inexact_dtype(argument)));
  return where(isnan(argument), logarithm, weigh(factor, logarithm));
}

Array logsumexp(const Array& a, const Axes& axes, const ReduceOptions& options) {
  refuse_mask("logsumexp", options);
  return of_floats("logsumexp", a, [&](const Array& x) {
    // The largest terms are exactly 1. Counting them apart keeps the digits of a small rest.
    const Array offset = offset_for(x, axes);
    const Operand excess = derivative_order() > 0 ? Operand(expm1(x - offset)) : 0;
    const Array rest = sum(where(x == offset, excess, exp(x - offset)), axes, keepdims);
    const Array ones = sum(x == offset, axes, {.keepdims = true, .dtype = x.dtype()});
    return squeezed(where(ones == 0, log(rest), log1p(rest + (ones - 1))) + offset, x, axes,
                    options);
  });
}

SignedLog weighted_logsumexp(const Array& a, const Array& factors, const Axes& axes,
                             const ReduceOptions& options) {
  const Caller caller("logsumexp");
  refuse_mask("logsumexp", options);
  require_real(a);
  require_real(factors);
  const Array x =
      where(factors == 0, -HUGE_VAL, as(a, promote_types(inexact_dtype(a), factors.dtype())));
  const Array offset = offset_for(x, axes);
  const Array total = sum(factors * exp(x - offset), axes, keepdims);
  return {squeezed(log(abs(total)) + offset, x, axes, options),
          squeezed(sign(total), x, axes, options)};
}

Array softmax(const Array& a, const Axes& axes) {
  return of_floats("softmax", a, [&](const Array& x) {
    const Array terms = exp(x - max(stop_gradient(x), axes, keepdims));
    return terms / sum(terms, axes, keepdims);
  });
}

Array log_softmax(const Array& a, const Axes& axes) {
  return of_floats("log_softmax", a, [&](const Array& x) {
    const Array shifted = x - offset_for(x, axes);
    return shifted - log(sum(exp(shifted), axes, keepdims));
  });
}

} // namespace claret::special
