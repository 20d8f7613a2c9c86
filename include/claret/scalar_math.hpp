// The maths functions of Scalars. They run on the host, and a compiled function computes them
// afresh at each call.
#pragma once

#include <claret/scalar.hpp>

namespace claret {

/// Each of these is the magnitude, sign, power or logarithm that the same name gives for an array.
CLARET_API Scalar abs(const Scalar& a);
CLARET_API Scalar sign(const Scalar& a);
CLARET_API Scalar square(const Scalar& a);
CLARET_API Scalar sqrt(const Scalar& a);
CLARET_API Scalar cbrt(const Scalar& a);
CLARET_API Scalar exp(const Scalar& a);
CLARET_API Scalar exp2(const Scalar& a);
CLARET_API Scalar expm1(const Scalar& a);
CLARET_API Scalar log(const Scalar& a);
CLARET_API Scalar log2(const Scalar& a);
CLARET_API Scalar log10(const Scalar& a);
CLARET_API Scalar log1p(const Scalar& a);

/// Each of these is a trigonometric or a hyperbolic function.
CLARET_API Scalar sin(const Scalar& a);
CLARET_API Scalar cos(const Scalar& a);
CLARET_API Scalar tan(const Scalar& a);
CLARET_API Scalar asin(const Scalar& a);
CLARET_API Scalar acos(const Scalar& a);
CLARET_API Scalar atan(const Scalar& a);
CLARET_API Scalar sinh(const Scalar& a);
CLARET_API Scalar cosh(const Scalar& a);
CLARET_API Scalar tanh(const Scalar& a);
CLARET_API Scalar asinh(const Scalar& a);
CLARET_API Scalar acosh(const Scalar& a);
CLARET_API Scalar atanh(const Scalar& a);

/// Each of these rounds a real number, and leaves an integer as it is. round() ties to even.
CLARET_API Scalar floor(const Scalar& a);
CLARET_API Scalar ceil(const Scalar& a);
CLARET_API Scalar trunc(const Scalar& a);
CLARET_API Scalar round(const Scalar& a);

/// Each of these is an error function of a real number.
CLARET_API Scalar erf(const Scalar& a);
CLARET_API Scalar erfc(const Scalar& a);

/// Each of these takes two numbers. It is a template only so that it loses a tie: with no Scalar
/// among its arguments, such a function gives an Array.
template <class = void>
CLARET_API Scalar pow(const Scalar& a, const Scalar& b);
template <class = void>
CLARET_API Scalar atan2(const Scalar& a, const Scalar& b);
template <class = void>
CLARET_API Scalar hypot(const Scalar& a, const Scalar& b);
template <class = void>
CLARET_API Scalar minimum(const Scalar& a, const Scalar& b);
template <class = void>
CLARET_API Scalar maximum(const Scalar& a, const Scalar& b);
template <class = void>
CLARET_API Scalar floor_divide(const Scalar& a, const Scalar& b);
template <class = void>
CLARET_API Scalar remainder(const Scalar& a, const Scalar& b);
template <class = void>
CLARET_API Scalar fmod(const Scalar& a, const Scalar& b);
template <class = void>
CLARET_API Scalar copysign(const Scalar& a, const Scalar& b);

/// Limits a number to a range.
CLARET_API Scalar clip(const Scalar& a, const Scalar& low, const Scalar& high);

/// Each of these is NumPy's name for one of the functions above.
CLARET_API Scalar absolute(const Scalar& a);
CLARET_API Scalar arcsin(const Scalar& a);
CLARET_API Scalar arccos(const Scalar& a);
CLARET_API Scalar arctan(const Scalar& a);
CLARET_API Scalar arcsinh(const Scalar& a);
CLARET_API Scalar arccosh(const Scalar& a);
CLARET_API Scalar arctanh(const Scalar& a);
template <class = void>
CLARET_API Scalar power(const Scalar& a, const Scalar& b);
template <class = void>
CLARET_API Scalar mod(const Scalar& a, const Scalar& b);
template <class = void>
CLARET_API Scalar arctan2(const Scalar& a, const Scalar& b);

} // namespace claret
