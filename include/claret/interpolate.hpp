// Interpolation between samples, as in scipy.interpolate. Results have the queue's default float,
// or its complex twin.
#pragma once

#include <claret/array.hpp>

#include <optional>
#include <vector>

namespace claret::interpolate {

/// What becomes of a point that lies outside the samples. With neither an error nor a value to fill
/// in, it is extrapolated.
struct Outside {
  /// Whether it is an error. Looking for such a point waits for the device.
  bool bounds_error = false;
  std::optional<Operand> fill_value{};
  /// For a point that lies above the samples along some axis. By default it is `fill_value`.
  std::optional<Operand> fill_above{};
};

/// A spline through the values on a grid, whose lines need not be evenly spaced.
class CLARET_API RegularGridInterpolator {
public:
  /// Takes the coordinates along each axis, which rise or fall, and the values. Further axes of the
  /// values are carried along. Degree 0 takes the nearest value, and 1 is linear. From 2 to 5 the
  /// spline has not-a-knot ends.
  /// It waits for the device to check the coordinates.
  RegularGridInterpolator(const std::vector<Array>& points, const Array& values, Int degree = 1);

  /// Interpolates at the points, whose coordinates lie along the last axis. `nu` is the order of a
  /// derivative to take along each axis.
  Array operator()(const Array& points, const Outside& outside = {.bounds_error = true},
                   const Dims& nu = {}) const;
  /// Interpolates at the points that have these coordinates, which broadcast.
  Array at(const std::vector<Array>& coordinates, const Outside& outside = {.bounds_error = true},
           const Dims& nu = {}) const;

private:
  struct Axis {
    /// They rise.
    Array points;
    Array knots;
    std::int64_t degree;
  };

  std::vector<Axis> axes_;
  Array coefficients_;
};

/// How Interp1d goes from one sample to the next.
enum class Kind1d : std::uint8_t {
  Previous, ///< it keeps each value until the next sample
  Linear,
  Quadratic,
  Cubic,
  Quartic,
  Quintic,
  Next,      ///< it has each value from just after the sample before
  Nearest,   ///< halfway between two samples it takes the lower
  NearestUp, ///< halfway between two samples it takes the upper
};

/// Interpolates along one axis, between samples in any order.
class CLARET_API Interp1d {
public:
  /// Takes the places of the samples, and their values along an axis of `y`. Only a spline of
  /// degree 2 or more needs the places to differ. It waits for the device if the kind is a spline
  /// of degree 2 or more.
  Interp1d(const Array& x, const Array& y, Kind1d kind = Kind1d::Linear, Int axis = -1);

  /// Interpolates at these places, whose axes take the place of the samples' axis.
  Array operator()(const Array& x, const Outside& outside = {.bounds_error = true}) const;

private:
  Array x_;
  Array y_;
  Kind1d kind_;
  std::size_t axis_;
  std::optional<RegularGridInterpolator> spline_;
};

/// What a piecewise polynomial is beyond its ends.
enum class Extrapolation : std::uint8_t { None, Polynomial, Periodic };

/// A polynomial on each of some intervals.
struct CLARET_API PPoly {
  /// On the interval from x[i], it is the sum of c[k, i] * (t - x[i]) to the power of the degree
  /// less k. Further axes are carried along.
  Array c;
  /// The ends of the intervals, which rise.
  Array x;
  /// With None, it is NaN there.
  Extrapolation extrapolate = Extrapolation::Polynomial;
  /// How many of the further axes come before those of the places in a result.
  Int axis = 0;

  /// Evaluates it, or its derivative of order `nu`, at these places.
  Array operator()(const Array& places, Int nu = 0) const;
  /// Returns its derivative of this order.
  PPoly derivative(Int nu = 1) const;
  /// Returns the antiderivative of this order that is 0 at the first end. That of a periodic one is
  /// not extrapolated.
  PPoly antiderivative(Int nu = 1) const;
  /// Returns its integral from a to b.
  Array integrate(const Array& a, const Array& b) const;
};

/// The condition at one end of a cubic spline.
struct End {
  /// The order of the derivative that is given, 1 or 2. With 0, the first two pieces are one cubic.
  Int order = 0;
  /// That derivative, which broadcasts to one sample.
  Operand value = 0;
};

/// The options of cubic_spline().
struct SplineOptions {
  Int axis = 0;
  End start{};
  End end{};
  /// Whether the ends join smoothly instead. The first and the last value must then be equal.
  bool periodic = false;
};

/// Returns the cubic spline through samples at rising places.
/// It waits for the device to check that all are finite and the places rise.
CLARET_API PPoly cubic_spline(const Array& x, const Array& y, const SplineOptions& options = {});
/// Returns the piecewise cubic that has these values and slopes.
/// It waits for the device to check that all are finite and the places rise.
CLARET_API PPoly cubic_hermite_spline(const Array& x, const Array& y, const Array& slopes,
                                      Int axis = 0);

} // namespace claret::interpolate
