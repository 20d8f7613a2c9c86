// The submodules behind claret.emath and claret.polynomial.

#include "bindings.hpp"

#include <claret/emath.hpp>

#include <nanobind/stl/tuple.h>

namespace bindings {
namespace {

cr::polynomial::Basis basis_named(std::string_view prefix) {
  return choose<cr::polynomial::Basis>("basis", prefix,
                                       {"poly", "cheb", "leg", "herm", "herme", "lag"});
}

} // namespace

void bind_emath(nb::module_& module) {
  nb::module_ m = module.def_submodule("emath");
  def(m, "sqrt", cr::emath::sqrt, "x"_a,
      "Returns the square roots, which are all complex if any item is negative.");
  def(m, "log", cr::emath::log, "x"_a,
      "Returns the natural logarithms, which are all complex if any item is negative.");
  def(m, "log2", cr::emath::log2, "x"_a,
      "Returns the logarithms to base 2, which are all complex if any item is negative.");
  def(m, "log10", cr::emath::log10, "x"_a,
      "Returns the logarithms to base 10, which are all complex if any item is negative.");
  def(m, "arccos", cr::emath::arccos, "x"_a,
      "Returns the inverse cosines, which are all complex if any item is beyond 1 or -1.");
  def(m, "arcsin", cr::emath::arcsin, "x"_a,
      "Returns the inverse sines, which are all complex if any item is beyond 1 or -1.");
  def(m, "arctanh", cr::emath::arctanh, "x"_a,
      "Returns the inverse hyperbolic tangents, which are all complex if any item is beyond 1 or "
      "-1.");
  def(m, "logn", cr::emath::logn, "n"_a, "x"_a,
      "Returns the logarithms to base n, which are all complex if any item or base is negative.");
  def(m, "power", cr::emath::power, "x"_a, "p"_a,
      "Returns the powers, which are all complex if any base is negative, and floats if any "
      "exponent is.");
}

void bind_series(nb::module_& module) {
  nb::module_ m = module.def_submodule("series");
  def(m, "val", [](std::string_view basis, const Array& x, const Array& c, bool tensor) {
    return cr::polynomial::val(basis_named(basis), x, c, tensor);
  });
  def(m, "vander", [](std::string_view basis, const Array& x, cr::Int degree) {
    return cr::polynomial::vander(basis_named(basis), x, degree);
  });
  def(
      m, "fit",
      [](std::string_view basis, const Array& x, const Array& y,
         const std::vector<std::int64_t>& degrees, std::optional<double> rcond,
         const std::optional<Array>& w) {
        const cr::PolynomialFit fit =
            cr::polynomial::fit(basis_named(basis), x, y, degrees, {rcond, w});
        return std::tuple{fit.coefficients, fit.residuals, fit.rank, fit.singular_values,
                          fit.rcond};
      },
      "basis"_a, "x"_a, "y"_a, "degrees"_a, "rcond"_a.none(), "w"_a.none());
}

} // namespace bindings
