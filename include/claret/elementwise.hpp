// Functions applied item by item. Names follow the Array API standard; operands broadcast and
// promote as in NumPy 2, and vectors are worked on lane by lane.
#pragma once

#include <claret/array.hpp>

#include <optional>

namespace claret {

// Arithmetic. Integers wrap around, and an integer divided by zero gives 0.

CLARET_API Array add(Operand a, Operand b);
CLARET_API Array subtract(Operand a, Operand b);
CLARET_API Array multiply(Operand a, Operand b);
/// True division: integers give a float.
CLARET_API Array divide(Operand a, Operand b);
/// Python's a // b.
CLARET_API Array floor_divide(Operand a, Operand b);
/// Python's a % b, which has the sign of b.
CLARET_API Array remainder(Operand a, Operand b);
/// C's remainder, which has the sign of a.
CLARET_API Array fmod(Operand a, Operand b);
CLARET_API Array pow(Operand a, Operand b);
CLARET_API Array negative(Array a);
CLARET_API Array positive(Array a);
CLARET_API Array abs(Array a);
CLARET_API Array sign(Array a);
CLARET_API Array square(Array a);
CLARET_API Array reciprocal(Array a);
/// The larger of the two, or NaN if either is.
CLARET_API Array maximum(Operand a, Operand b);
/// The smaller of the two, or NaN if either is.
CLARET_API Array minimum(Operand a, Operand b);
/// The larger or the smaller of the two, or the other if one is NaN.
CLARET_API Array fmax(Operand a, Operand b);
CLARET_API Array fmin(Operand a, Operand b);
/// abs(a), as a float.
CLARET_API Array fabs(Array a);
/// 0 where `a` is negative, `b` where it is zero, and 1 where it is positive.
CLARET_API Array heaviside(Operand a, Operand b);
CLARET_API Array nextafter(Operand a, Operand b);
CLARET_API Array gcd(Operand a, Operand b);
CLARET_API Array lcm(Operand a, Operand b);
CLARET_API Array copysign(Operand a, Operand b);

// Rounding.

CLARET_API Array floor(Array a);
CLARET_API Array ceil(Array a);
CLARET_API Array trunc(Array a);
/// To the nearest integer, ties to even.
CLARET_API Array round(Array a);
/// The same, but integers give a float.
CLARET_API Array rint(Array a);

// Powers and logarithms. Integers are first cast to the smallest float that holds them.

CLARET_API Array sqrt(Array a);
CLARET_API Array cbrt(Array a);
CLARET_API Array hypot(Operand a, Operand b);
CLARET_API Array exp(Array a);
CLARET_API Array exp2(Array a);
CLARET_API Array exp10(Array a);
CLARET_API Array expm1(Array a);
CLARET_API Array log(Array a);
CLARET_API Array log2(Array a);
CLARET_API Array log10(Array a);
CLARET_API Array log1p(Array a);
/// The exponent of `a`, as a float.
CLARET_API Array logb(Array a);
/// log(exp(a) + exp(b)), and the same to base 2.
CLARET_API Array logaddexp(Operand a, Operand b);
CLARET_API Array logaddexp2(Operand a, Operand b);

// Trigonometric and hyperbolic functions.

CLARET_API Array sin(Array a);
CLARET_API Array cos(Array a);
CLARET_API Array tan(Array a);
CLARET_API Array asin(Array a);
CLARET_API Array acos(Array a);
CLARET_API Array atan(Array a);
/// The angle of the point (b, a).
CLARET_API Array atan2(Operand a, Operand b);
CLARET_API Array sinh(Array a);
CLARET_API Array cosh(Array a);
CLARET_API Array tanh(Array a);
CLARET_API Array asinh(Array a);
CLARET_API Array acosh(Array a);
CLARET_API Array atanh(Array a);
/// sin(pi * a) and cos(pi * a), accurate for any `a`.
CLARET_API Array sinpi(Array a);
CLARET_API Array cospi(Array a);
CLARET_API Array deg2rad(Array a);
CLARET_API Array rad2deg(Array a);

// Special functions of real numbers.

CLARET_API Array erf(Array a);
CLARET_API Array erfc(Array a);
CLARET_API Array gamma(Array a);
/// log(abs(gamma(a))).
CLARET_API Array lgamma(Array a);
/// Bessel's functions of the first and second kind at `b`, for a whole order `a` of up to 100000.
CLARET_API Array jn(Operand a, Operand b);
CLARET_API Array yn(Operand a, Operand b);

// Complex numbers.

/// A view of the real parts; for a real array, itself.
CLARET_API Array real(const Array& a);
/// A view of the imaginary parts; for a real array, read-only zeros.
CLARET_API Array imag(const Array& a);
CLARET_API Array conj(Array a);

// Comparisons and tests, which give bool. Complex numbers are ordered by real part first.

CLARET_API Array equal(Operand a, Operand b);
CLARET_API Array not_equal(Operand a, Operand b);
CLARET_API Array less(Operand a, Operand b);
CLARET_API Array less_equal(Operand a, Operand b);
CLARET_API Array greater(Operand a, Operand b);
CLARET_API Array greater_equal(Operand a, Operand b);
CLARET_API Array isnan(Array a);
CLARET_API Array isinf(Array a);
CLARET_API Array isfinite(Array a);
CLARET_API Array signbit(Array a);

// Logic, on whether items are nonzero.

CLARET_API Array logical_and(Operand a, Operand b);
CLARET_API Array logical_or(Operand a, Operand b);
CLARET_API Array logical_xor(Operand a, Operand b);
CLARET_API Array logical_not(Array a);

// Bits. A shift by the width or more shifts everything out.

CLARET_API Array bitwise_and(Operand a, Operand b);
CLARET_API Array bitwise_or(Operand a, Operand b);
CLARET_API Array bitwise_xor(Operand a, Operand b);
CLARET_API Array bitwise_invert(Array a);
CLARET_API Array bitwise_left_shift(Operand a, Operand b);
CLARET_API Array bitwise_right_shift(Operand a, Operand b);

// Choosing.

/// `a` where the condition is nonzero, else `b`.
CLARET_API Array where(Operand condition, Operand a, Operand b);
/// `a` where the criterion is greater than zero, else `b`.
CLARET_API Array if_positive(Operand criterion, Operand a, Operand b);
/// minimum(maximum(a, low), high).
CLARET_API Array clip(Array a, Operand low, Operand high);

struct Limits {
  std::optional<Operand> min{};
  std::optional<Operand> max{};
};

/// The same with either limit left out: clip(a, {.min = 0}).
CLARET_API Array clip(Array a, Limits limits);

} // namespace claret
