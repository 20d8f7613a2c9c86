// Minimisation and nonlinear least squares, as in scipy.optimize.
//
// Derivatives are automatic, and the unknowns stay on the device, in their own shape. The host
// waits for a few numbers after each call of the function.
#pragma once

#include <claret/array.hpp>

#include <functional>
#include <string>

namespace claret::optimize {

/// A function of the unknowns.
using Objective = std::function<Array(const Array&)>;

/// The options of minimize().
struct MinimizeOptions {
  /// The gradient, if it is not to be automatic. It is called right after the function, at the
  /// same point.
  Objective jac{};
  /// Bounds on the unknowns, which broadcast to them.
  std::optional<Array> lower{};
  std::optional<Array> upper{};
  /// It stops when a step lowers the function by no more than this share of its size, or of 1.
  double ftol = 2.220446049250313e-9;
  /// It stops when no item of the gradient is larger, apart from those that a bound holds back.
  double gtol = 1e-5;
  /// The most iterations, calls of the function, and calls in one line search.
  Int maxiter = 15000;
  Int maxfun = 15000;
  Int maxls = 20;
  /// The number of earlier steps from which the curvature is estimated.
  Int maxcor = 10;
  /// It gets the unknowns and the function's value after each iteration, and returns whether to go
  /// on.
  std::function<bool(const Array&, double)> callback{};
};

/// The result of minimize(). The fields have SciPy's names and meanings.
struct Minimum {
  Array x;
  /// The function and its gradient at x.
  double fun;
  Array jac;
  /// The numbers of iterations and of calls.
  std::int64_t nit, nfev;
  /// It is 0 for success, 1 if a limit was reached, 2 if a line search failed, and 99 if the
  /// callback ended the search.
  int status;
  bool success;
  std::string message;
};

/// Finds a local minimum of a function that returns one number, by L-BFGS.
/// It waits for the device after each call of the function.
/// Unlike SciPy, it keeps to bounds by projecting each step, so its iterates differ.
CLARET_API Minimum minimize(const Objective& function, const Array& x0,
                            const MinimizeOptions& options = {});

/// The options of least_squares().
struct LeastSquaresOptions {
  /// The derivatives of the residuals by the unknowns, if they are not to be automatic.
  Objective jac{};
  /// It stops when a step changes the cost, or the unknowns, by no more than this share.
  double ftol = 1e-8;
  double xtol = 1e-8;
  /// It stops when the residuals are this close to orthogonal to each column of the Jacobian.
  double gtol = 1e-8;
  /// The most calls of the function. By default it is 100 for each unknown.
  OptionalInt max_nfev{};
};

/// The result of least_squares(). The fields have SciPy's names and meanings.
struct Fit {
  Array x;
  /// Half the sum of the squares of the residuals.
  double cost;
  /// The residuals as a vector, their Jacobian as a matrix, and the gradient of the cost.
  Array fun, jac, grad;
  /// The largest magnitude in that gradient.
  double optimality;
  /// The numbers of trial points and of Jacobians.
  std::int64_t nfev, njev;
  /// It is 0 if the calls ran out, 1, 2 or 3 if gtol, ftol or xtol was met, and 4 for the last two.
  int status;
  bool success;
  std::string message;
};

/// Minimises the sum of the squares of a function's items, by Levenberg and Marquardt's method.
/// It waits for the device a few times in each iteration.
CLARET_API Fit least_squares(const Objective& residuals, const Array& x0,
                             const LeastSquaresOptions& options = {});

} // namespace claret::optimize
