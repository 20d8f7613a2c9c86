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
CLARET_API Array divide(Operand a, Operand b);
/// Unlike NumPy, an infinite operand gives the plain quotient, as the Array API standard says.
/// NumPy gives NaN or -1.
CLARET_API Array floor_divide(Operand a, Operand b);
CLARET_API Array remainder(Operand a, Operand b);
CLARET_API Array fmod(Operand a, Operand b);
/// An integer cannot be raised to a negative power. If the exponents are an array, that error is
/// raised when the result is used.
CLARET_API Array pow(Operand a, Operand b);
CLARET_API Array negative(Array a);
CLARET_API Array positive(Array a);
CLARET_API Array abs(Array a);
CLARET_API Array sign(Array a);
CLARET_API Array square(Array a);
CLARET_API Array reciprocal(Array a);
CLARET_API Array maximum(Operand a, Operand b);
CLARET_API Array minimum(Operand a, Operand b);
CLARET_API Array fmax(Operand a, Operand b);
CLARET_API Array fmin(Operand a, Operand b);
CLARET_API Array fabs(Array a);
CLARET_API Array heaviside(Operand a, Operand b);
CLARET_API Array nextafter(Operand a, Operand b);
CLARET_API Array gcd(Operand a, Operand b);
CLARET_API Array lcm(Operand a, Operand b);
CLARET_API Array copysign(Operand a, Operand b);

// Rounding.

CLARET_API Array floor(Array a);
CLARET_API Array ceil(Array a);
CLARET_API Array trunc(Array a);
CLARET_API Array round(Array a);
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
CLARET_API Array logb(Array a);
CLARET_API Array logaddexp(Operand a, Operand b);
CLARET_API Array logaddexp2(Operand a, Operand b);

// Trigonometric and hyperbolic functions.

CLARET_API Array sin(Array a);
CLARET_API Array cos(Array a);
CLARET_API Array tan(Array a);
CLARET_API Array asin(Array a);
CLARET_API Array acos(Array a);
CLARET_API Array atan(Array a);
CLARET_API Array atan2(Operand a, Operand b);
CLARET_API Array sinh(Array a);
CLARET_API Array cosh(Array a);
CLARET_API Array tanh(Array a);
CLARET_API Array asinh(Array a);
CLARET_API Array acosh(Array a);
CLARET_API Array atanh(Array a);
CLARET_API Array sinpi(Array a);
CLARET_API Array cospi(Array a);
CLARET_API Array deg2rad(Array a);
CLARET_API Array rad2deg(Array a);

// Special functions of real numbers.

CLARET_API Array erf(Array a);
CLARET_API Array erfc(Array a);
CLARET_API Array gamma(Array a);
CLARET_API Array lgamma(Array a);
/// An order that is not whole, or is further than 100000 from 0, is an error.
CLARET_API Array jn(Operand a, Operand b);
/// An order that is not whole, or is further than 100000 from 0, is an error.
CLARET_API Array yn(Operand a, Operand b);

// Complex numbers.

/// Returns a view of the real parts. For a real array, that is the array itself.
CLARET_API Array real(const Array& a);
/// Returns a view of the imaginary parts. For a real array, it returns read-only zeros.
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

/// Returns `a` where the condition is nonzero, and `b` elsewhere.
CLARET_API Array where(Operand condition, Operand a, Operand b);
/// Returns `a` where the criterion is greater than zero, and `b` elsewhere.
CLARET_API Array if_positive(Operand criterion, Operand a, Operand b);
/// Limits the items to a range, as minimum(maximum(a, low), high) does.
CLARET_API Array clip(Array a, Operand low, Operand high);

/// The limits of clip(), either of which may be left out.
struct Limits {
  std::optional<Operand> min{};
  std::optional<Operand> max{};
};

/// Limits the items on one side or on both, as in `clip(a, {.min = 0})`.
CLARET_API Array clip(Array a, Limits limits);

// Other names.

/// Each of these is NumPy's name for one of the functions above.
CLARET_API Array absolute(Array a);
CLARET_API Array arcsin(Array a);
CLARET_API Array arccos(Array a);
CLARET_API Array arctan(Array a);
CLARET_API Array arcsinh(Array a);
CLARET_API Array arccosh(Array a);
CLARET_API Array arctanh(Array a);
CLARET_API Array conjugate(Array a);
CLARET_API Array invert(Array a);
CLARET_API Array power(Operand a, Operand b);
CLARET_API Array arctan2(Operand a, Operand b);
CLARET_API Array mod(Operand a, Operand b);
CLARET_API Array true_divide(Operand a, Operand b);
CLARET_API Array left_shift(Operand a, Operand b);
CLARET_API Array right_shift(Operand a, Operand b);

} // namespace claret
