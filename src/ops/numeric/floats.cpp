// Comparing, rounding and taking apart floats.

#include "ops/compose.hpp"
#include "ops/elementwise/elementwise.hpp"

#include <cmath>
#include <numbers>

namespace claret {

using namespace ops;

namespace {

/// Integers as the smallest float that holds them, as the elementwise functions take them.
Array as_float(const Array& a) {
  require_real(a);
  return as(a, available(a, core::inexact_type(a.dtype().scalar_type())));
}

/// Applies a function of real numbers to both parts of complex ones.
template <class Function>
Array by_parts(const Array& a, const Function& function) {
  if (a.dtype().kind() != Kind::Complex) return function(a);
  const Array pairs = a.reshape(a.size(), 1).view(real(a).dtype());
  return function(pairs).view(a.dtype()).reshape(a.shape());
}

} // namespace

Array isclose(Operand a, Operand b, const Closeness& closeness) {
  return isclose(std::move(a), std::move(b), closeness.rtol, closeness.atol, closeness.equal_nan);
}

Array isclose(Operand a, Operand b, Operand rtol, Operand atol, bool equal_nan) {
  const Caller caller("isclose");
  // An integer need not fit the dtype of the array that it is compared with.
  for (Operand* operand : {&a, &b}) {
    const auto* number = std::get_if<Scalar>(&Access::value(*operand));
    if (number != nullptr && core::is_integer(number->kind())) *operand = number->real();
  }
  auto [x, y] = promoted(std::move(a), std::move(b));
  y = as(y, inexact_dtype(y));
  const Array close =
      (abs(x - y) <= add(std::move(atol), multiply(std::move(rtol), abs(y))) && isfinite(y)) ||
      x == y;
  return equal_nan ? close || (isnan(x) && isnan(y)) : close;
}

bool allclose(Operand a, Operand b, const Closeness& closeness) {
  const Caller caller("allclose");
  const Array close = isclose(std::move(a), std::move(b), closeness);
  return static_cast<bool>(all(close.dtype().lanes() > 1 ? lanes(close) : close));
}

bool array_equal(const Array& a, const Array& b, bool equal_nan) {
  const Caller caller("array_equal");
  if (a.shape() != b.shape()) return false;
  const Array same = equal_nan ? a == b || (isnan(a) && isnan(b)) : a == b;
  return static_cast<bool>(all(same.dtype().lanes() > 1 ? lanes(same) : same));
}

Array isposinf(const Array& a) {
  const Caller caller("isposinf");
  return as_float(a) == HUGE_VAL;
}

Array isneginf(const Array& a) {
  const Caller caller("isneginf");
  return as_float(a) == -HUGE_VAL;
}

Array nan_to_num(const Array& a, const Replacements& replacements) {
  return nan_to_num(a, replacements.nan, replacements.posinf, replacements.neginf);
}

Array nan_to_num(const Array& a, const Operand& nan, const std::optional<Operand>& posinf,
                 const std::optional<Operand>& neginf) {
  const Caller caller("nan_to_num");
  if (a.dtype().kind() < Kind::Real) return a.copy();
  const double largest = finfo(a.dtype()).max;
  // Each part of a complex item takes the same replacement.
  const bool is_complex = a.dtype().kind() == Kind::Complex;
  const Array x = is_complex ? expand_dims(a, -1).view(real(a).dtype()) : a;
  const auto spread = [&](const Operand& given) {
    const Array items = empty(a.shape(), x.dtype(), a.queue());
    copyto(items, given);
    return is_complex ? expand_dims(items, -1) : items;
  };
  const Array limit =
      where(x > 0, spread(posinf.value_or(largest)), spread(neginf.value_or(-largest)));
  const Array finite = where(isnan(x), spread(nan), where(isinf(x), limit, x));
  return is_complex ? squeeze(finite.view(a.dtype()), -1) : finite;
}

Array round(const Array& a, Int decimals) {
  const Caller caller("round");
  const bool is_exact = a.dtype().kind() < Kind::Real;
  if (decimals.value == 0 || (is_exact && decimals.value > 0)) return round(a);
  const double scale = std::pow(10.0, std::fabs(static_cast<double>(decimals.value)));
  const auto rounded = [&](const Array& x) {
    return decimals.value > 0 ? rint(x * scale) / scale : rint(x / scale) * scale;
  };
  return as(by_parts(a, rounded), a.dtype());
}

Array angle(const Array& a) {
  const Caller caller("angle");
  return atan2(imag(a), real(a));
}

Array real_if_close(const Array& a, double tolerance) {
  const Caller caller("real_if_close");
  if (a.dtype().kind() != Kind::Complex) return a;
  const double limit = tolerance > 1 ? tolerance * finfo(a.dtype()).eps : tolerance;
  return all(abs(imag(a)) < limit).item<bool>() ? real(a) : a;
}

Array sinc(const Array& a) {
  const Caller caller("sinc");
  const Array x = as(a, inexact_dtype(a));
  const Array turns = x * std::numbers::pi;
  return where(x == 0, 1, (x.dtype().kind() == Kind::Complex ? sin(turns) : sinpi(x)) / turns);
}

Array bitwise_count(const Array& a) {
  const Caller caller("bitwise_count");
  if (a.dtype().kind() >= Kind::Real)
    fail<TypeError>("bitwise_count: not defined for {}", a.dtype());
  if (is_logging()) return logged("bitwise_count", bitwise_count, a);
  Call call("bitwise_count", a);
  Value bits = call.capture(abs(a));
  if (bits.type != Type::Bool) bits = call.apply(Op::popcount, std::move(bits));
  return call.result(call.cast(std::move(bits), Type::UInt8), a.dtype().lanes());
}

Array ldexp(Operand a, Operand exponents) {
  const Caller caller("ldexp");
  const std::optional<DType> given = strong_dtype(exponents);
  if ((given ? given->kind() : std::get<Scalar>(Access::value(exponents)).kind()) >= Kind::Real) {
    fail<TypeError>("ldexp: the exponents must be integers");
  }
  if (is_logging()) return logged("ldexp", claret::ldexp, std::move(a), std::move(exponents));
  std::array operands{std::move(a), std::move(exponents)};
  Call call("ldexp", operands);
  const int width = common_lanes(call, operands);
  const Type type = call.available(core::inexact_type(common_type(std::span(operands).first(1))));
  // As floats, the exponents are exact wherever the result is not already 0 or infinite.
  return call.result(call.apply(Op::ldexp, call.capture(std::move(operands[0]), type, width),
                                call.capture(std::move(operands[1]), type, width)),
                     width);
}

std::pair<Array, Array> frexp(const Array& a) {
  const Caller caller("frexp");
  const Array x = as_float(a);
  const Array exponents =
      where(isfinite(x) && x != 0, logb(x) + 1, 0).astype(DType(Type::Int32, a.dtype().lanes()));
  return {ldexp(x, -exponents), exponents};
}

std::pair<Array, Array> modf(const Array& a) {
  const Caller caller("modf");
  const Array x = as_float(a);
  const Array whole = trunc(x);
  return {copysign(where(isinf(x), 0, x - whole), x), whole};
}

Array spacing(const Array& a) {
  const Caller caller("spacing");
  const Array x = as(a, available(a, core::inexact_type(a.dtype().scalar_type())));
  return where(x < 0, nextafter(x, -HUGE_VAL), nextafter(x, HUGE_VAL)) - x;
}

} // namespace claret
