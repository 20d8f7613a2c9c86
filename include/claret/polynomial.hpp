// Polynomials as 1-d arrays of coefficients, highest power first. <claret/numeric.hpp> has
// polyval(). The namespace polynomial has series as in numpy.polynomial, lowest degree first.
#pragma once

#include <claret/array.hpp>

#include <optional>
#include <utility>
#include <vector>

namespace claret {

/// Returns the sum of two polynomials.
CLARET_API Array polyadd(const Array& a, const Array& b);
/// Returns the difference of two polynomials.
CLARET_API Array polysub(const Array& a, const Array& b);
/// Returns the product of two polynomials.
/// It waits for the device, in order to drop the leading zeros of both.
CLARET_API Array polymul(const Array& a, const Array& b);
/// Returns the quotient and the remainder of two polynomials.
/// It waits for the device, in order to drop the remainder's leading zeros.
CLARET_API std::pair<Array, Array> polydiv(const Array& a, const Array& b);
/// Returns a polynomial's derivative of some order.
CLARET_API Array polyder(const Array& p, Int order = 1);
/// Returns a polynomial's integral of some order. It takes one constant for all the integrations,
/// or one for each.
CLARET_API Array polyint(const Array& p, Int order = 1, const std::optional<Array>& constants = {});
/// Returns the polynomial with these roots, or the characteristic polynomial of a matrix.
/// It waits for the device if the roots are complex.
CLARET_API Array poly(const Array& roots);
/// Returns a row of powers for each x, by default from the highest down.
CLARET_API Array vander(const Array& x, OptionalInt columns = {}, bool increasing = false);

/// Returns the roots of a polynomial. They are real if they and the coefficients all are.
/// It waits for the device.
CLARET_API Array roots(const Array& coefficients);

/// Scaled estimates the variance of y from the residuals, and Unscaled takes it from the weights.
enum class Covariance : std::uint8_t { None, Scaled, Unscaled };

/// The options of fit_polynomial() and polyfit().
struct FitOptions {
  /// Singular values up to this share of the largest count as zero. By default it is the epsilon of
  /// x, times the number of points.
  std::optional<double> rcond{};
  /// Each point's error is multiplied by its weight before it is squared.
  std::optional<Array> weights{};
  Covariance covariance = Covariance::None;
};

/// The result of fit_polynomial(). The residuals, the rank and the singular values are those of
/// linalg::lstsq(), for powers of x that are scaled to length 1.
struct PolynomialFit {
  /// They start with that of the highest power.
  Array coefficients;
  Array residuals;
  std::int64_t rank;
  Array singular_values;
  /// The share of the largest singular value below which the others counted as zero.
  double rcond;
  /// The covariance of the coefficients, if it was asked for.
  std::optional<Array> covariance{};
};

/// Fits a polynomial of this degree to the points, by least squares. Each column of a matrix y gets
/// its own.
/// It waits for the device.
CLARET_API PolynomialFit fit_polynomial(const Array& x, const Array& y, Int degree,
                                        const FitOptions& options = {});
/// Returns only the coefficients that fit_polynomial() finds, highest power first.
/// It waits for the device.
inline Array polyfit(const Array& x, const Array& y, Int degree, const FitOptions& options = {}) {
  return fit_polynomial(x, y, degree, options).coefficients;
}

namespace polynomial {

/// The polynomials that a series is a sum of.
enum class Basis : std::uint8_t { Power, Chebyshev, Legendre, Hermite, HermiteE, Laguerre };

/// Evaluates the series whose coefficients run along the first axis of `c`. With `tensor`, each
/// series along its other axes is evaluated at every x, and otherwise those axes broadcast with x.
CLARET_API Array val(Basis basis, const Array& x, const Array& c, bool tensor = true);
/// Returns the value of each polynomial up to this degree, along a new last axis.
CLARET_API Array vander(Basis basis, const Array& x, Int degree);
/// Fits a sum of the polynomials of these degrees to the points, by least squares. The coefficients
/// start with that of degree 0, and are zero for a degree that is not listed.
/// It waits for the device.
CLARET_API PolynomialFit fit(Basis basis, const Array& x, const Array& y,
                             const std::vector<std::int64_t>& degrees,
                             const FitOptions& options = {});

} // namespace polynomial

} // namespace claret
