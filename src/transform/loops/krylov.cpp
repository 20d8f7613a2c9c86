// Iterative methods for square systems.

#include "transform/loops/iterate.hpp"
#include "transform/loops/recorded_loop.hpp"

namespace claret::sparse {

using namespace ops;

namespace {

/// A system, its approximate solution, and the residual of that. They are scaled to a right side
/// near 1, so that no sum of squares overflows, or underflows and passes for convergence.
class System {
public:
  System(const Operator& a, const Array& given, const SolveOptions& options)
      : a_(a), options_(options) {
    require_square(a);
    if (options.preconditioner && options.preconditioner->shape != a.shape)
      fail<ValueError>("solver: a preconditioner of shape {} does not match shape {}",
                       options.preconditioner->shape, a.shape);
    if (!(options.rtol >= 0 && options.atol >= 0))
      fail<ValueError>("solver: rtol and atol must be from 0 up");
    b = as_vector(given, a.shape[0], solved_as(a, given), "b");
    exponent_ = exponent_of(b);
    b = scaled(b, -exponent_);
    const Array size = claret::vector_norm(b);
    tolerance = maximum(size * options.rtol, scaled(full_like(size, options.atol), -exponent_));
    x = zeros_like(b);
    if (options.x0)
      x = where(size == 0, 0,
                scaled(as_vector(*options.x0, b.size(), b.dtype(), "x0"), -exponent_));
    r = options.x0 ? b - times(x) : b;
  }

  Array times(const Array& v) const { return apply(a_.matvec, v, b.size()); }
  Array preconditioned(const Array& v) const {
    return options_.preconditioner ? apply(options_.preconditioner->matvec, v, b.size()) : v;
  }

  /// Calls `step` until the residual is short. It gives new values to x, r and the method's own
  /// variables, and returns whether the method can go on.
  Solution solve(std::vector<Array*> variables, const std::function<Array()>& step,
                 bool is_brief = true) {
    const std::int64_t most = options_.maxiter.value_or(10 * b.size());
    Array size = claret::vector_norm(r);
    Array is_sound = ones({}, bool_, b.queue());
    variables.insert(variables.end(), {&x, &r, &size, &is_sound});
    const auto advance = [&] {
      is_sound = step();
      size = claret::vector_norm(r);
      if (options_.callback) options_.callback(scaled(x, exponent_));
    };
    if (options_.callback) cannot_replay("solver", "cannot have a callback");
    iterate({variables, advance, [&] { return !(size > tolerance && is_sound); },
             is_brief && !options_.callback},
            most);

    Solution solution{scaled(x, exponent_), 0};
    if (transform::is_unexpectedly_true(!(size <= tolerance && isfinite(size)),
                                        "a solver does not converge")) {
      // A count of 0 would claim success.
      solution.info =
          (is_sound && isfinite(size)).item<bool>() ? std::max<std::int64_t>(most, 1) : -10;
    }
    return solution;
  }

  Array b;
  Array tolerance;
  Array x;
  Array r;

private:
  const Operator& a_;
  const SolveOptions& options_;
  Array exponent_;
};

} // namespace

Solution iterate_cg(const Operator& a, const Array& b, const SolveOptions& options) {
  const Caller caller("cg");
  System system(a, b, options);
  Array direction = system.preconditioned(system.r);
  Array rho = vdot(system.r, direction);
  return system.solve({&direction, &rho}, [&] {
    const Array image = system.times(direction);
    const Array alpha = quotient(rho, vdot(direction, image));
    system.x = system.x + alpha * direction;
    system.r = system.r - alpha * image;
    // The next rho is found now, in one pass with the length of the residual.
    const Array z = system.preconditioned(system.r);
    const Array last_rho = std::exchange(rho, vdot(system.r, z));
    direction = z + quotient(rho, last_rho) * direction;
    return alpha != 0;
  });
}

Solution iterate_bicgstab(const Operator& a, const Array& b, const SolveOptions& options) {
  const Caller caller("bicgstab");
  System system(a, b, options);
  const Array shadow = system.r;
  // What the last step leaves for the next direction, before that is multiplied by rho.
  Array carried = zeros_like(system.b);
  Array rho = vdot(shadow, system.r);
  return system.solve({&carried, &rho}, [&] {
    const Array direction = system.r + rho * carried;
    const Array first_step = system.preconditioned(direction);
    const Array first_image = system.times(first_step);
    const Array alpha = quotient(rho, vdot(shadow, first_image));
    const Array halfway = system.r - alpha * first_image;
    const Array second_step = system.preconditioned(halfway);
    const Array second_image = system.times(second_step);
    const Array omega = quotient(vdot(second_image, halfway), vdot(second_image, second_image));
    system.x = system.x + alpha * first_step + omega * second_step;
    system.r = halfway - omega * second_image;
    carried = quotient(alpha, rho * omega) * (direction - omega * first_image);
    rho = vdot(shadow, system.r);
    return alpha != 0 && omega != 0;
  });
}

Solution iterate_gmres(const Operator& a, const Array& b, const SolveOptions& options) {
  const Caller caller("gmres");
  System system(a, b, options);
  if (options.restart.value < 1)
    fail<ValueError>("gmres: restart must be from 1 up, not {}", options.restart.value);
  const std::int64_t steps = std::min(options.restart.value, system.b.size());
  const DType dtype = system.b.dtype();
  // The preconditioner acts on the right, so that each cycle minimises the true residual.
  const auto cycle = [&] {
    const Array basis = zeros({steps + 1, system.b.size()}, dtype, b.queue());
    const Array hessenberg = zeros({steps + 1, steps}, dtype, b.queue());
    const Array size = claret::vector_norm(system.r);
    basis(0) = system.r / size;
    for (std::int64_t k = 0; k < steps; ++k) {
      const Orthogonalised next(basis(slice(k + 1)), system.times(system.preconditioned(basis(k))));
      hessenberg(slice(k + 2), k) = next.parts;
      basis(k + 1) = next.direction;
    }
    const Array is_finite = all(isfinite(hessenberg));
    const Array inverse =
        linalg::pinv(where(is_finite, hessenberg, 0), {.relative = finfo(dtype).eps / 2});
    const Array shares = size * inverse(slice(), 0);
    system.x = system.x + system.preconditioned(claret::matmul(shares, basis(slice(steps))));
    system.r = system.b - system.times(system.x);
    return is_finite && any(shares);
  };
  return system.solve({}, cycle, false);
}

} // namespace claret::sparse
