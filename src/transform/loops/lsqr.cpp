// Least squares by bidiagonalisation. The names are those of C. C. Paige and M. A. Saunders, "LSQR:
// an algorithm for sparse linear equations and sparse least squares", 1982.

#include "transform/loops/iterate.hpp"

#include <cmath>

namespace claret::sparse {

using namespace ops;

namespace {

/// Scales a vector to length 1, and returns the length that it had.
Array normalise(Array& vector) {
  Array length = claret::vector_norm(vector);
  vector = vector * quotient(ones_like(length), length);
  return length;
}

/// One array holds the estimates that the method reports, at these places.
constexpr int stop_at = 0, residual_at = 1, damping_at = 2, size_at = 3, condition_at = 4,
              gradient_at = 5, length_at = 6;
/// SciPy's code for a run that has used all its iterations.
constexpr int ran_out = 7;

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
  Array known = stack({zero, phi_bar, zero, zero, zero, alpha * phi_bar, zero});
  Array iterations = zeros({}, int64, b.queue());

  const auto advance = [&] {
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
    const Array d = w / rho;
    step = step + phi * d;
    variances = variances + square(abs(d));
    w = v - beta * alpha / rho * d;

    const Array r_norm = hypot(phi_bar, damping);
    const Array gradient = abs(rho_bar * phi_bar);
    const Array condition = a_norm * sqrt(claret::sum(variances));
    const Array x_norm = claret::vector_norm(step);
    const Array misfit = r_norm / b_norm;
    const Array slope = where(gradient == 0, 0, gradient / (a_norm * r_norm));
    const Array reach = a_norm * x_norm / b_norm;
    const Array reason =
        select({misfit <= options.btol + options.atol * reach, slope <= options.atol,
                condition >= options.conlim && options.conlim > 0, 1 + misfit / (1 + reach) <= 1,
                1 + slope <= 1, 1 + 1 / condition <= 1},
               {1, 2, 3, 4, 5, 6}, zero);
    known = stack({reason, r_norm, damping, a_norm, condition, gradient, x_norm});
    iterations = iterations + 1;
  };
  const auto is_done = [&] { return known(stop_at) != 0 || known(gradient_at) == 0; };
  iterate({{&u, &v, &w, &step, &variances, &alpha, &phi_bar, &rho_bar, &known, &iterations},
           advance,
           is_done},
          most);

  const auto count = iterations.item<std::int64_t>();
  const auto number = [&](int which) { return known(which).item<double>(); };
  const auto stop = static_cast<int>(number(stop_at));
  const double damping = options.damp * number(length_at);
  const double plain = number(residual_at) * number(residual_at) - damping * damping;
  const double unit = std::ldexp(1.0, exponent.item<int>());
  return {start + scaled(step, exponent),
          stop == 0 && count == most && most > 0 ? ran_out : stop,
          count,
          unit * std::copysign(std::sqrt(std::abs(plain)), plain),
          unit * number(residual_at),
          number(size_at),
          number(condition_at),
          unit * number(gradient_at),
          unit * number(length_at),
          variances};
}

} // namespace claret::sparse
