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

/// Widest is for a function that magnifies the rounding of its own steps.
enum class Precision : std::uint8_t { Own, Widest };

/// Calls `formula` on the operands as arrays of one float, of at least 32 bits.
template <class Formula>
Array of_operands(const char* name, const std::vector<Operand>& operands, Precision precision,
                  const Formula& formula) {
  const Caller caller(name);
  const auto first = std::ranges::find_if(operands, [](const Operand& operand) {
    return std::holds_alternative<Array>(Access::value(operand));
  });
  const Queue queue =
      first != operands.end() ? std::get<Array>(Access::value(*first)).queue() : default_queue();
  const Array widest = ones({}, queue);
  const DType common = available(widest, common_type(operands));
  if (common.kind() == Kind::Complex) fail<TypeError>("real: not defined for {}", common);
  const DType dtype = common.kind() == Kind::Real ? common : widest.dtype();
  const Array like = precision == Precision::Own ? as(widest, computed_as(dtype)) : widest;
  std::vector<Array> floats;
  floats.reserve(operands.size());
  for (const Operand& operand : operands) floats.push_back(promoted(operand, like).first);
  const Array result = formula(floats);
  return as(result, DType(dtype.scalar_type(), result.dtype().lanes()));
}

Array incomplete_gamma(Op op, const std::vector<Operand>& operands) {
  const char* const name = core::info(op).name;
  return of_operands(name, operands, Precision::Own, [&](const std::vector<Array>& all) {
    return elementwise(name, op, all[0], all[1]);
  });
}

Array incomplete_beta(Op op, const std::vector<Operand>& operands) {
  const char* const name = core::info(op).name;
  return of_operands(name, operands, Precision::Widest, [&](const std::vector<Array>& all) {
    return elementwise(name, op, all[0], all[1], all[2]);
  });
}

/// lgamma(x), less Stirling's approximation of it, from 10 up.
Array stirling_error(const Array& x) {
  const Array inverse = 1 / x;
  Array sum = zeros_like(x);
  for (const double term :
       {1.0 / 156, -691.0 / 360360, 1.0 / 1188, -1.0 / 1680, 1.0 / 1260, -1.0 / 360, 1.0 / 12})
    sum = sum * square(inverse) + term;
  return sum * inverse;
}

Array log_beta(const std::vector<Array>& pair) {
  const Array is_ordered = pair[0] < pair[1];
  const Array small = where(is_ordered, pair[0], pair[1]);
  const Array large = where(is_ordered, pair[1], pair[0]);
  const Array total = small + large;
  // The logarithms of two large gammas would cancel, so their difference is taken term by term.
  const Array difference = small - (large - 0.5) * log1p(small / large) - small * log(total) +
                           stirling_error(large) - stirling_error(total);
  return lgamma(small) + where(minimum(large, total) < 10, lgamma(large) - lgamma(total),
                               where(isinf(large), -small * large, difference));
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

Array erfcx(const Array& x) {
  return row_of_floats(Op::erfcx, x);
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

Array j0(const Array& x) {
  return row_of_floats(Op::j0, x);
}

Array j1(const Array& x) {
  return row_of_floats(Op::j1, x);
}

Array y0(const Array& x) {
  return row_of_floats(Op::y0, x);
}

Array y1(const Array& x) {
  return row_of_floats(Op::y1, x);
}

Array i1(const Array& x) {
  return row_of_floats(Op::i1, x);
}

Array i0e(const Array& x) {
  return row_of_floats(Op::i0e, x);
}

Array i1e(const Array& x) {
  return row_of_floats(Op::i1e, x);
}

Array k0e(const Array& x) {
  return row_of_floats(Op::k0e, x);
}

Array k1e(const Array& x) {
  return row_of_floats(Op::k1e, x);
}

Array k0(const Array& x) {
  return of_floats("k0", x, [](const Array& a) { return k0e(a) * exp(-a); });
}

Array k1(const Array& x) {
  return of_floats("k1", x, [](const Array& a) { return k1e(a) * exp(-a); });
}

Array beta(Operand a, Operand b) {
  return of_operands(
      "beta", {std::move(a), std::move(b)}, Precision::Widest, [](const std::vector<Array>& pair) {
        const auto is_negative = [](const Array& x) { return x < 0 && sinpi(x) < 0; }; // its gamma
        const Array size = exp(log_beta(pair));
        return where(is_negative(pair[0]) ^ is_negative(pair[1]) ^ is_negative(pair[0] + pair[1]),
                     -size, size);
      });
}

Array betaln(Operand a, Operand b) {
  return of_operands("betaln", {std::move(a), std::move(b)}, Precision::Widest, log_beta);
}

Array gammainc(Operand a, Operand x) {
  return incomplete_gamma(Op::gammainc, {std::move(a), std::move(x)});
}

Array gammaincc(Operand a, Operand x) {
  return incomplete_gamma(Op::gammaincc, {std::move(a), std::move(x)});
}

Array betainc(Operand a, Operand b, Operand x) {
  return incomplete_beta(Op::betainc, {std::move(a), std::move(b), std::move(x)});
}

Array betaincc(Operand a, Operand b, Operand x) {
  return incomplete_beta(Op::betaincc, {std::move(a), std::move(b), std::move(x)});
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
