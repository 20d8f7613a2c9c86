// Arithmetic on Scalars. Each formula is a plain function, which a recording can call again.

#include "core/error.hpp"
#include "core/scalar.hpp"
#include "core/variables.hpp"

#include <claret/scalar_math.hpp>

#include <cmath>
#include <complex>
#include <ostream>

namespace claret {
namespace {
namespace formula {

using Number = const Scalar&;

std::complex<double> as_complex(Number a) {
  return {a.real(), a.imag()};
}

bool is_whole(Number a, Number b = 0) {
  return std::max(a.kind(), b.kind()) < Kind::Real;
}

bool is_complex(Number a, Number b = 0) {
  return std::max(a.kind(), b.kind()) == Kind::Complex;
}

double as_real(const char* name, Number a) {
  if (is_complex(a)) core::fail<TypeError>("{}: not defined for the complex number {}", name, a);
  return a.real();
}

std::int64_t as_integer(const char* name, Number a) {
  if (!core::fits(a, Type::Int64))
    core::fail<OverflowError>("{}: {} is out of range for int64", name, a);
  return static_cast<std::int64_t>(a.bits());
}

/// Applies an operator that unsigned integers compute as signed ones would, if those wrapped
/// around.
template <class Operator>
Scalar arithmetic(const char* name, Number a, Number b, Operator apply) {
  if (is_complex(a, b)) return apply(as_complex(a), as_complex(b));
  const double rough = apply(a.real(), b.real());
  if (!is_whole(a, b)) return rough;
  const auto exact =
      static_cast<std::int64_t>(apply(static_cast<std::uint64_t>(as_integer(name, a)),
                                      static_cast<std::uint64_t>(as_integer(name, b))));
  // Wrapping around moves a result by 2^64, which is far more than rounding does.
  if (std::abs(rough - static_cast<double>(exact)) > 0x1p63)
    core::fail<OverflowError>("{}: the result for {} and {} is out of range for int64", name, a, b);
  return exact;
}

Scalar add(Number a, Number b) {
  return arithmetic("add", a, b, std::plus());
}

Scalar subtract(Number a, Number b) {
  return arithmetic("subtract", a, b, std::minus());
}

Scalar multiply(Number a, Number b) {
  return arithmetic("multiply", a, b, std::multiplies());
}

Scalar divide(Number a, Number b) {
  return is_complex(a, b) ? Scalar(as_complex(a) / as_complex(b)) : a.real() / b.real();
}

Scalar negative(Number a, Number /*unused*/) {
  return is_whole(a) ? subtract(0, a) : is_complex(a) ? Scalar(-as_complex(a)) : -a.real();
}

Scalar abs(Number a, Number /*unused*/) {
  if (is_whole(a)) return a.real() < 0 ? subtract(0, a) : a;
  return std::abs(as_complex(a));
}

Scalar sign(Number a, Number /*unused*/) {
  const double real = as_real("sign", a);
  const int side = real > 0 ? 1 : real < 0 ? -1 : 0;
  return is_whole(a) ? Scalar(side) : std::isnan(real) ? real : side;
}

Scalar fmod(Number a, Number b) {
  if (!is_whole(a, b)) return std::fmod(as_real("fmod", a), as_real("fmod", b));
  // The least integer divided by -1 would trap.
  const std::int64_t divisor = as_integer("fmod", b);
  return divisor == 0 || divisor == -1 ? 0 : as_integer("fmod", a) % divisor;
}

/// Whether the truncated quotient lies above the true one.
bool rounds_up(Number a, Number b) {
  const double left = fmod(a, b).real();
  return left != 0 && (left < 0) != (b.real() < 0);
}

Scalar remainder(Number a, Number b) {
  const Scalar left = rounds_up(a, b) ? add(fmod(a, b), b) : fmod(a, b);
  return is_whole(left) ? left : std::copysign(left.real(), b.real());
}

Scalar floor_divide(Number a, Number b) {
  const int excess = rounds_up(a, b) ? 1 : 0;
  if (!is_whole(a, b)) {
    const double quotient = a.real() / b.real();
    if (!std::isfinite(quotient) || std::isinf(b.real())) return quotient;
    const double whole = std::round((a.real() - fmod(a, b).real()) / b.real()) - excess;
    return std::copysign(whole, quotient);
  }
  const std::int64_t divisor = as_integer("floor_divide", b);
  if (divisor == 0 || divisor == -1) return multiply(a, b);
  return as_integer("floor_divide", a) / divisor - excess;
}

Scalar pow(Number a, Number b) {
  if (is_complex(a, b)) return std::pow(as_complex(a), as_complex(b));
  if (!is_whole(a, b) || b.real() < 0) return std::pow(a.real(), b.real());
  if (b.real() == 0) return 1;
  const Scalar root = pow(a, floor_divide(b, 2));
  return multiply(multiply(root, b.bits() % 2 == 1 ? a : 1), root);
}

Scalar equal(Number a, Number b) {
  return as_complex(a) == as_complex(b) && (!is_whole(a, b) || a.bits() == b.bits());
}

Scalar less(Number a, Number b) {
  return is_whole(a, b) ? core::is_less(a, b) : as_real("less", a) < as_real("less", b);
}

Scalar less_equal(Number a, Number b) {
  return less(a, b).bits() != 0 || equal(a, b).bits() != 0;
}

/// One of two numbers, in a kind that does not depend on which. NaN wins.
Scalar either(Number a, Number b, Number takes_b) {
  const Scalar chosen = takes_b.bits() != 0 || std::isnan(b.real()) ? b : a;
  return is_whole(a, b) ? chosen : chosen.real();
}

Scalar minimum(Number a, Number b) {
  return either(a, b, less(b, a));
}

Scalar maximum(Number a, Number b) {
  return either(a, b, less(a, b));
}

Scalar atan2(Number a, Number b) {
  return std::atan2(as_real("atan2", a), as_real("atan2", b));
}

Scalar hypot(Number a, Number b) {
  return std::hypot(as_real("hypot", a), as_real("hypot", b));
}

Scalar copysign(Number a, Number b) {
  return std::copysign(as_real("copysign", a), as_real("copysign", b));
}

} // namespace formula

constexpr auto compute = core::Variables::compute;

} // namespace

Scalar operator+(const Scalar& a, const Scalar& b) {
  return compute(formula::add, a, b);
}
Scalar operator-(const Scalar& a, const Scalar& b) {
  return compute(formula::subtract, a, b);
}
Scalar operator*(const Scalar& a, const Scalar& b) {
  return compute(formula::multiply, a, b);
}
Scalar operator/(const Scalar& a, const Scalar& b) {
  return compute(formula::divide, a, b);
}
Scalar operator%(const Scalar& a, const Scalar& b) {
  return compute(formula::remainder, a, b);
}
Scalar Scalar::operator-() const {
  return compute(formula::negative, *this, 0);
}
Scalar abs(const Scalar& a) {
  return compute(formula::abs, a, 0);
}
Scalar sign(const Scalar& a) {
  return compute(formula::sign, a, 0);
}
Scalar clip(const Scalar& a, const Scalar& low, const Scalar& high) {
  return compute(formula::minimum, compute(formula::maximum, a, low), high);
}
Scalar square(const Scalar& a) {
  return a * a;
}

bool operator==(const Scalar& a, const Scalar& b) {
  return compute(formula::equal, a, b).bits() != 0;
}
bool operator<(const Scalar& a, const Scalar& b) {
  return compute(formula::less, a, b).bits() != 0;
}
bool operator<=(const Scalar& a, const Scalar& b) {
  return compute(formula::less_equal, a, b).bits() != 0;
}

std::ostream& operator<<(std::ostream& out, const Scalar& number) {
  switch (number.kind()) {
    case Kind::Bool: return out << (number.bits() != 0);
    case Kind::Unsigned: return out << number.bits();
    case Kind::Signed: return out << static_cast<std::int64_t>(number.bits());
    case Kind::Real: return out << number.real();
    default: return out << formula::as_complex(number);
  }
}

#define CLARET_UNARY(name, result)                                                                 \
  Scalar name(const Scalar& a) {                                                                   \
    using namespace formula;                                                                       \
    return compute([](Number x, Number /*unused*/) -> Scalar { return result; }, a, 0);            \
  }
#define CLARET_REAL(name) CLARET_UNARY(name, std::name(as_real(#name, x)))
#define CLARET_ANALYTIC(name)                                                                      \
  CLARET_UNARY(name, is_complex(x) ? Scalar(std::name(as_complex(x))) : std::name(x.real()))
#define CLARET_ROUNDING(name, rounding)                                                            \
  CLARET_UNARY(name, is_whole(x) ? x : std::rounding(as_real(#name, x)))
#define CLARET_BINARY(name, own)                                                                   \
  template <class>                                                                                 \
  Scalar name(const Scalar& a, const Scalar& b) {                                                  \
    return compute(formula::own, a, b);                                                            \
  }                                                                                                \
  template CLARET_API Scalar name<void>(const Scalar&, const Scalar&);
#define CLARET_SYNONYM(name, own)                                                                  \
  Scalar name(const Scalar& a) {                                                                   \
    return own(a);                                                                                 \
  }

CLARET_ANALYTIC(sqrt)
CLARET_ANALYTIC(exp)
CLARET_ANALYTIC(log)
CLARET_ANALYTIC(log10)
CLARET_ANALYTIC(sin)
CLARET_ANALYTIC(cos)
CLARET_ANALYTIC(tan)
CLARET_ANALYTIC(asin)
CLARET_ANALYTIC(acos)
CLARET_ANALYTIC(atan)
CLARET_ANALYTIC(sinh)
CLARET_ANALYTIC(cosh)
CLARET_ANALYTIC(tanh)
CLARET_ANALYTIC(asinh)
CLARET_ANALYTIC(acosh)
CLARET_ANALYTIC(atanh)
CLARET_REAL(cbrt)
CLARET_REAL(exp2)
CLARET_REAL(expm1)
CLARET_REAL(log2)
CLARET_REAL(log1p)
CLARET_REAL(erf)
CLARET_REAL(erfc)
CLARET_ROUNDING(floor, floor)
CLARET_ROUNDING(ceil, ceil)
CLARET_ROUNDING(trunc, trunc)
CLARET_ROUNDING(round, nearbyint)
CLARET_BINARY(pow, pow)
CLARET_BINARY(atan2, atan2)
CLARET_BINARY(hypot, hypot)
CLARET_BINARY(minimum, minimum)
CLARET_BINARY(maximum, maximum)
CLARET_BINARY(floor_divide, floor_divide)
CLARET_BINARY(fmod, fmod)
CLARET_BINARY(copysign, copysign)
CLARET_BINARY(remainder, remainder)
CLARET_BINARY(mod, remainder)
CLARET_BINARY(power, pow)
CLARET_BINARY(arctan2, atan2)
CLARET_SYNONYM(absolute, abs)
CLARET_SYNONYM(arcsin, asin)
CLARET_SYNONYM(arccos, acos)
CLARET_SYNONYM(arctan, atan)
CLARET_SYNONYM(arcsinh, asinh)
CLARET_SYNONYM(arccosh, acosh)
CLARET_SYNONYM(arctanh, atanh)

} // namespace claret
