// The submodules behind claret.scipy's interpolate and spatial, which give them SciPy's arguments.

#include "bindings.hpp"

#include <claret/distance.hpp>
#include <claret/interpolate.hpp>

namespace bindings {
namespace {

namespace interpolate = cr::interpolate;
using MaybeOperand = std::optional<cr::Operand>;

void bind_interpolators(nb::module_& m) {
  using Grid = interpolate::RegularGridInterpolator;
  def_opaque<Grid>(m, "Grid");
  def(m, "grid", [](const std::vector<Array>& points, const Array& values, cr::Int degree) {
    return Grid(points, values, degree);
  });
  def<ZeroD::Array>(
      m, "on_grid",
      [](const Grid& grid, const std::vector<Array>& coordinates, bool bounds_error,
         const MaybeOperand& fill, const cr::Dims& nu) {
        return grid.at(coordinates, {bounds_error, fill}, nu);
      },
      "grid"_a, "coordinates"_a, "bounds_error"_a, "fill"_a.none(), "nu"_a);

  def_opaque<interpolate::Interp1d>(m, "Line");
  def(m, "line", [](const Array& x, const Array& y, std::string_view kind, cr::Int axis) {
    return interpolate::Interp1d(
        x, y,
        choose<interpolate::Kind1d>("interp1d: kind", kind,
                                    {"previous", "linear", "quadratic", "cubic", "quartic",
                                     "quintic", "next", "nearest", "nearest-up"}),
        axis);
  });
  def<ZeroD::Array>(
      m, "on_line",
      [](const interpolate::Interp1d& line, const Array& x, bool bounds_error,
         const MaybeOperand& below, const MaybeOperand& above) {
        return line(x, {bounds_error, below, above});
      },
      "line"_a, "x"_a, "bounds_error"_a, "below"_a.none(), "above"_a.none());
}

void bind_pieces(nb::module_& m) {
  using interpolate::PPoly;
  nb::class_<PPoly> pieces(m, "Pieces");
  pieces.def_prop_ro("c", [](const PPoly& p) { return p.c; }).def_prop_ro("x", [](const PPoly& p) {
    return p.x;
  });
  def<ZeroD::Array>(pieces, "at",
                    [](const PPoly& p, const Array& x, cr::Int nu) { return p(x, nu); });
  def(pieces, "derivative", [](const PPoly& p, cr::Int nu) { return p.derivative(nu); });
  def(pieces, "antiderivative", [](const PPoly& p, cr::Int nu) { return p.antiderivative(nu); });
  def<ZeroD::Array>(pieces, "integrate", [](const PPoly& p, const Array& a, const Array& b) {
    return p.integrate(a, b);
  });
  def(m, "pieces", [](const Array& c, const Array& x, std::string_view extrapolate, cr::Int axis) {
    return PPoly{c, x,
                 choose<interpolate::Extrapolation>("extrapolate", extrapolate,
                                                    {"none", "polynomial", "periodic"}),
                 axis};
  });
  def(m, "cubic_spline",
      [](const Array& x, const Array& y, cr::Int axis, cr::Int start_order, cr::Operand start,
         cr::Int end_order, cr::Operand end, bool periodic) {
        return interpolate::cubic_spline(
            x, y, {axis, {start_order, std::move(start)}, {end_order, std::move(end)}, periodic});
      });
  def(m, "cubic_hermite_spline", interpolate::cubic_hermite_spline);
}

void bind_distances(nb::module_ m) {
  namespace distance = cr::distance;
  def(
      m, "between",
      [](const Array& a, const std::optional<Array>& b, std::string_view name, double p,
         const std::optional<Array>& w, const std::optional<Array>& variances,
         const std::optional<Array>& precision) {
        const auto metric =
            choose<distance::Metric>("metric", name,
                                     {"euclidean", "sqeuclidean", "cityblock", "chebyshev",
                                      "minkowski", "cosine", "correlation", "hamming", "jaccard",
                                      "canberra", "braycurtis", "seuclidean", "mahalanobis"});
        const distance::Options options{p, w, variances, precision};
        return b ? distance::cdist(a, *b, metric, options) : distance::pdist(a, metric, options);
      },
      "a"_a, "b"_a.none(), "metric"_a, "p"_a = 2.0, optional("w"), optional("V"), optional("VI"));
  def(m, "squareform", distance::squareform);
}

} // namespace

void bind_interpolate(nb::module_& module) {
  nb::module_ m = module.def_submodule("interpolate");
  bind_interpolators(m);
  bind_pieces(m);
  bind_distances(module.def_submodule("distance"));
}

} // namespace bindings
