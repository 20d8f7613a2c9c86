// Polynomials as 1-d arrays of coefficients, highest power first. <claret/numeric.hpp> has
// polyval().
#pragma once

#include <claret/array.hpp>

#include <optional>
#include <utility>

namespace claret {

CLARET_API Array polyadd(const Array& a, const Array& b);
CLARET_API Array polysub(const Array& a, const Array& b);
/// It drops the leading zeros of both, and so waits.
CLARET_API Array polymul(const Array& a, const Array& b);
/// The quotient, and the remainder without its leading zeros. It waits.
CLARET_API std::pair<Array, Array> polydiv(const Array& a, const Array& b);
/// The derivative of some order.
CLARET_API Array polyder(const Array& p, Int order = 1);
/// The integral of some order, with one constant for all the integrations, or one for each.
CLARET_API Array polyint(const Array& p, Int order = 1, const std::optional<Array>& constants = {});
/// The polynomial with these roots, or the characteristic one of a matrix. Complex roots make it
/// wait.
CLARET_API Array poly(const Array& roots);
/// A row of powers for each x, by default from the highest down.
CLARET_API Array vander(const Array& x, OptionalInt columns = {}, bool increasing = false);

/// The roots. They are real if they and the coefficients all are, so it waits.
CLARET_API Array roots(const Array& coefficients);

/// Scaled estimates the variance of y from the residuals, and Unscaled takes it from the weights.
enum class Covariance : std::uint8_t { None, Scaled, Unscaled };

struct FitOptions {
  /// Singular values up to this share of the largest count as zero. By default it is the epsilon of
  /// x, times the number of points.
  std::optional<double> rcond{};
  /// Each point's error is multiplied by its weight before it is squared.
  std::optional<Array> weights{};
  Covariance covariance = Covariance::None;
};

/// The middle three are those of linalg::lstsq(), for powers of x that are scaled to length 1.
struct PolynomialFit {
  Array coefficients;
  Array residuals;
  std::int64_t rank;
  Array singular_values;
  double rcond;
  /// That of the coefficients, if it was asked for.
  std::optional<Array> covariance{};
};

/// The polynomial of this degree that fits the points best, by least squares. Each column of a
/// matrix y gets its own. It waits.
CLARET_API PolynomialFit fit_polynomial(const Array& x, const Array& y, Int degree,
                                        const FitOptions& options = {});
/// The coefficients alone, highest power first.
inline Array polyfit(const Array& x, const Array& y, Int degree, const FitOptions& options = {}) {
  return fit_polynomial(x, y, degree, options).coefficients;
}

} // namespace claret
