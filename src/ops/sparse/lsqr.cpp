// Least squares by bidiagonalisation. The names are those of C. C. Paige and M. A. Saunders, "LSQR:
// an algorithm for sparse linear equations and sparse least squares", 1982.

#include "ops/sparse/iteration.hpp"
#include "plan/tuning.hpp"

#include <cmath>

namespace claret::sparse {

using namespace ops;

namespace {

/// Scales a vector to length 1, and returns the length that it had.
Array normalise(Array& vector) {
  eval(vector);
  Array length = claret::vector_norm(vector);
  vector = vector * quotient(ones_like(length), length);
  eval(vector, length);
  return length;
}

/// One array holds the estimates that the method reports, at these places.
constexpr int stop_at = 0, iterations_at = 1, residual_at = 2, damping_at = 3, size_at = 4,
              condition_at = 5, gradient_at = 6, length_at = 7;

} // namespace

LsqrSolution iterate_lsqr(const Operator& a, const Array& b, const LsqrOptions& options) {
  const Caller caller("lsqr");
  const DType dtype = solved_as(a, b);
  const std::int64_t rows = a.shape[0];
  const std::int64_t unknowns = a.shape[1];
  const std::int64_t most = options.maxiter.value_or(2 * unknowns);
  Array u = as_vector(b, rows, dtype, "b");
  // With a right side near 1, its sum of squares can neither overflow nor pass for 0.
  const Array exponent = exponent_of(u);
  u = scaled(u, -exponent);
  const Array start = options.x0 ? as_vector(*options.x0, unknowns, dtype, "x0")
                                 : zeros(unknowns, dtype, b.queue());
  const Array b_norm = claret::vector_norm(u);
  if (options.x0) u = u - apply(a.matvec, scaled(start, -exponent), rows);
  Array phi_bar = normalise(u);
  Array v = apply(a.rmatvec, u, unknowns);
  Array alpha = normalise(v);
  Array rho_bar = alpha;
  Array w = v;
  Array step = zeros_like(v);
  const Array zero = zeros_like(alpha);
  Array variances = zeros(unknowns, alpha.dtype(), b.queue());
  Array known = stack({zero, zero, phi_bar, zero, zero, zero, alpha * phi_bar, zero});

  // The estimates stay as they are from the iteration that stops.
  const auto is_active = [&] { return known(stop_at) == 0 && known(gradient_at) != 0; };
  for (std::int64_t k = 0; k < most && (k % plan::tuning::steps_between_waits != 0 || is_active());
       ++k) {
    u = apply(a.matvec, v, rows) - alpha * u;
    const Array beta = normalise(u);
    const Array a_norm = hypot(hypot(known(size_at), alpha), hypot(beta, options.damp));
    v = apply(a.rmatvec, u, unknowns) - beta * v;
    alpha = normalise(v);

    // One rotation removes the damping, and a second the item below the diagonal.
    const Array damped = hypot(rho_bar, options.damp);
    const Array damping = hypot(known(damping_at), options.damp / damped * phi_bar);
    const Array rho = hypot(damped, beta);
    const Array phi = rho_bar / rho * phi_bar;
    phi_bar = beta / rho * rho_bar / damped * phi_bar;
    rho_bar = -damped / rho * alpha;
    const Array d = where(is_active(), w / rho, 0);
    step = step + where(is_active(), phi, 0) * d;
    variances = variances + square(abs(d));
    w = v - beta * alpha / rho * d;
    eval(step, variances, w, phi_bar, rho_bar, a_norm, damping);

    const Array r_norm = hypot(phi_bar, damping);
    const Array gradient = abs(rho_bar * phi_bar);
    const Array condition = a_norm * sqrt(claret::sum(variances));
    const Array x_norm = claret::vector_norm(step);
    const Array misfit = r_norm / b_norm;
    const Array slope = where(gradient == 0, 0, gradient / (a_norm * r_norm));
    const Array reach = a_norm * x_norm / b_norm;
    const Array stop =
        select({misfit <= options.btol + options.atol * reach, slope <= options.atol,
                condition >= options.conlim && options.conlim > 0, 1 + misfit / (1 + reach) <= 1,
                1 + slope <= 1, 1 + 1 / condition <= 1},
               {1, 2, 3, 4, 5, 6}, zero + (k + 1 == most ? 7 : 0));
    known = where(is_active(),
                  stack({stop, known(iterations_at) + 1, r_norm, damping, a_norm, condition,
                         gradient, x_norm}),
                  known);
    eval(known);
  }

  const auto number = [&](int which) { return known(which).item<double>(); };
  const double damping = options.damp * number(length_at);
  const double plain = number(residual_at) * number(residual_at) - damping * damping;
  const double unit = std::ldexp(1.0, exponent.item<int>());
  return {start + scaled(step, exponent),
          static_cast<int>(number(stop_at)),
          static_cast<std::int64_t>(number(iterations_at)),
          unit * std::copysign(std::sqrt(std::abs(plain)), plain),
          unit * number(residual_at),
          number(size_at),
          number(condition_at),
          unit * number(gradient_at),
          unit * number(length_at),
          variances};
}

} // namespace claret::sparse
