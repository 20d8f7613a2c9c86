// The submodule behind claret.scipy.optimize, which gives it SciPy's signatures.

#include "bindings.hpp"

#include <claret/optimize.hpp>

#include <nanobind/stl/function.h>

namespace bindings {

void bind_optimize(nb::module_& module) {
  namespace optimize = cr::optimize;
  using optimize::Objective;
  nb::module_ m = module.def_submodule("optimize");

  using Minimizing = optimize::MinimizeOptions;
  const Minimizing usual;
  def(
      m, "minimize",
      [](const Objective& function, const Array& x0, const Objective& jac,
         const std::optional<Array>& lower, const std::optional<Array>& upper,
         const decltype(Minimizing::callback)& callback, double ftol, double gtol, cr::Int maxiter,
         cr::Int maxfun, cr::Int maxls, cr::Int maxcor) {
        const optimize::Minimum found = optimize::minimize(
            function, x0,
            {jac, lower, upper, ftol, gtol, maxiter, maxfun, maxls, maxcor, callback});
        return Any(nb::make_tuple(found.x, found.fun, found.jac, found.nit, found.nfev,
                                  found.status, found.success, found.message));
      },
      "function"_a, "x0"_a, "jac"_a.none(), "lower"_a.none(), "upper"_a.none(), "callback"_a.none(),
      "ftol"_a = usual.ftol, "gtol"_a = usual.gtol, "maxiter"_a = usual.maxiter.value,
      "maxfun"_a = usual.maxfun.value, "maxls"_a = usual.maxls.value,
      "maxcor"_a = usual.maxcor.value);
  def(
      m, "least_squares",
      [](const Objective& residuals, const Array& x0, const Objective& jac, double ftol,
         double xtol, double gtol, cr::OptionalInt max_nfev) {
        const optimize::Fit fit =
            optimize::least_squares(residuals, x0, {jac, ftol, xtol, gtol, max_nfev});
        return Any(nb::make_tuple(fit.x, fit.cost, fit.fun, fit.jac, fit.grad, fit.optimality,
                                  fit.nfev, fit.njev, fit.status, fit.success, fit.message));
      },
      "residuals"_a, "x0"_a, "jac"_a.none(), "ftol"_a, "xtol"_a, "gtol"_a, "max_nfev"_a.none());
}

} // namespace bindings
