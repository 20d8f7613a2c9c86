// NumPy's everyday functions that are composed of others.
#pragma once

#include <claret/array.hpp>

#include <numbers>
#include <optional>
#include <utility>

namespace claret {

/// The tolerances of isclose() and allclose().
struct Closeness {
  /// Two items a and b are close if |a - b| <= atol + rtol * |b|.
  double rtol = 1e-5;
  double atol = 1e-8;
  /// Whether two NaNs count as close.
  bool equal_nan = false;
};

/// Returns whether abs(a - b) <= atol + rtol * abs(b), or the two are equal.
CLARET_API Array isclose(Operand a, Operand b, const Closeness& closeness = {});
/// Returns whether items are close, by tolerances that may be arrays.
CLARET_API Array isclose(Operand a, Operand b, Operand rtol, Operand atol, bool equal_nan = false);
/// Returns whether all items are close.
/// It waits for the device.
CLARET_API bool allclose(Operand a, Operand b, const Closeness& closeness = {});
/// Returns whether the shapes and all items are equal.
/// It waits for the device.
CLARET_API bool array_equal(const Array& a, const Array& b, bool equal_nan = false);

/// Returns whether each item is positive infinity.
CLARET_API Array isposinf(const Array& a);
/// Returns whether each item is negative infinity.
CLARET_API Array isneginf(const Array& a);

/// The numbers that nan_to_num() puts in.
struct Replacements {
  double nan = 0;
  /// By default, the dtype's largest and lowest finite values.
  std::optional<double> posinf{};
  std::optional<double> neginf{};
};

/// Replaces NaNs and infinities by finite numbers.
CLARET_API Array nan_to_num(const Array& a, const Replacements& replacements = {});

/// Replaces NaNs and infinities by values that may be arrays, which broadcast to the shape of `a`.
CLARET_API Array nan_to_num(const Array& a, const Operand& nan,
                            const std::optional<Operand>& posinf,
                            const std::optional<Operand>& neginf);

/// Rounds to this many decimal places, which may be negative.
CLARET_API Array round(const Array& a, Int decimals);
/// Returns the argument of complex numbers, in radians.
CLARET_API Array angle(const Array& a);
/// Returns a view of the real parts if all the imaginary ones are below `tolerance`, and else the
/// array itself. A tolerance above 1 counts epsilons.
/// It waits for the device.
CLARET_API Array real_if_close(const Array& a, double tolerance = 100);
/// Returns sin(pi * a) / (pi * a), which is 1 where `a` is 0.
CLARET_API Array sinc(const Array& a);
/// Returns the number of set bits in abs(a), as uint8.
CLARET_API Array bitwise_count(const Array& a);

/// Multiplies `a` by 2 to the power of integer exponents.
CLARET_API Array ldexp(Operand a, Operand exponents);
/// Splits `a` into fractions of magnitude 0.5 up to 1, and the int32 exponents that give it back
/// through ldexp().
CLARET_API std::pair<Array, Array> frexp(const Array& a);
/// Returns the fractional and the whole parts, both with the sign of `a`.
CLARET_API std::pair<Array, Array> modf(const Array& a);

/// Evaluates the polynomial with these coefficients, highest power first, at each x.
CLARET_API Array polyval(const Array& coefficients, const Array& x);

/// The options of interp().
struct InterpOptions {
  /// What to give below the first point and above the last; by default their values.
  std::optional<Scalar> left{};
  std::optional<Scalar> right{};
  /// Makes x an angle of this period. The points may then come in any order, and have no ends.
  std::optional<double> period{};
};

/// Interpolates linearly between the points (xp, fp), where xp rises.
/// It runs as separate kernels.
CLARET_API Array interp(const Array& x, const Array& xp, const Array& fp,
                        const InterpOptions& options = {});

/// Returns the integral along an axis by the trapezoidal rule, with samples `dx` apart or at `x`.
CLARET_API Array trapezoid(const Array& y, double dx = 1, Int axis = -1);
CLARET_API Array trapezoid(const Array& y, const Array& x, Int axis = -1);
/// Returns the derivative along an axis, by central differences. At the ends it takes one-sided
/// ones of order 1 or 2.
CLARET_API Array gradient(const Array& y, double dx = 1, Int axis = -1, Int edge_order = 1);

/// Returns the derivative along an axis, for samples at the uneven places `x`.
CLARET_API Array gradient(const Array& y, const Array& x, Int axis = -1, Int edge_order = 1);

/// The options of unwrap().
struct UnwrapOptions {
  /// Smaller jumps than this stay, and so do all those up to half the period.
  std::optional<double> discontinuity{};
  Int axis = -1;
  Scalar period = 2 * std::numbers::pi;
};
/// Adds multiples of the period, so that the jumps between neighbours become small.
/// It runs as separate kernels.
CLARET_API Array unwrap(const Array& phases, const UnwrapOptions& options = {});

/// Returns the distance from each item to the next float away from zero.
CLARET_API Array spacing(const Array& a);
/// Returns the modified Bessel function of the first kind and order 0.
CLARET_API Array i0(const Array& a);

// Windows, which taper to the two ends of `count` points.

/// Returns the triangular window of `count` points.
CLARET_API Array bartlett(Int count, const Queue& queue = default_queue());
/// Returns Blackman's window of `count` points.
CLARET_API Array blackman(Int count, const Queue& queue = default_queue());
/// Returns Hamming's window of `count` points.
CLARET_API Array hamming(Int count, const Queue& queue = default_queue());
/// Returns Hann's window of `count` points.
CLARET_API Array hanning(Int count, const Queue& queue = default_queue());
/// Returns Kaiser's window of `count` points. A larger `beta` makes it narrower.
CLARET_API Array kaiser(Int count, double beta, const Queue& queue = default_queue());

/// Which results of a convolution are kept: those at any overlap, as many as the longer input has
/// items, or those at full overlap.
enum class Overlap : std::uint8_t { Full, Same, Valid };

/// Returns the convolution of two 1-d arrays, by direct sums.
/// It runs as separate kernels.
CLARET_API Array convolve(const Array& a, const Array& v, Overlap mode = Overlap::Full);
/// Returns the cross-correlation of two 1-d arrays, by direct sums.
/// It runs as separate kernels.
CLARET_API Array correlate(const Array& a, const Array& v, Overlap mode = Overlap::Valid);

} // namespace claret
