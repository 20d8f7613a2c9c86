// The submodule behind claret.scipy.ndimage, which gives it SciPy's arguments.

#include "bindings.hpp"

#include <claret/ndimage.hpp>

namespace bindings {
namespace {

namespace ndimage = cr::ndimage;
using MaybeArray = std::optional<Array>;
using MaybeFootprint = std::optional<ndimage::Footprint>;

ndimage::Mode mode_named(std::string_view mode) {
  return choose<ndimage::Mode>(
      "mode", mode == "grid-mirror" ? "reflect" : mode,
      {"reflect", "mirror", "nearest", "wrap", "constant", "grid-wrap", "grid-constant"});
}

void bind_image_options(nb::module_& m) {
  def_opaque<ndimage::FilterOptions>(m, "FilterOptions");
  def(
      m, "filter_options",
      [](const std::vector<std::string>& modes, double cval, const cr::Dims& origin,
         MaybeDType dtype) {
        ndimage::FilterOptions options{{}, cval, origin, dtype};
        for (const std::string& mode : modes) options.modes.push_back(mode_named(mode));
        return options;
      },
      "modes"_a, "cval"_a, "origin"_a, optional("dtype"));
  def_opaque<ndimage::SplineOptions>(m, "SplineOptions");
  def(
      m, "spline_options",
      [](cr::Int order, std::string_view mode, double cval, bool prefilter, MaybeDType dtype) {
        return ndimage::SplineOptions{order, mode_named(mode), cval, prefilter, dtype};
      },
      "order"_a, "mode"_a, "cval"_a, "prefilter"_a, optional("dtype"));
  nb::class_<ndimage::Footprint>(m, "Footprint").def_ro("mask", &ndimage::Footprint::mask);
  def(m, "footprint", [](const cr::Shape& shape, const std::vector<bool>& mask) {
    return ndimage::Footprint(shape, mask);
  });
  def(m, "generate_binary_structure", ndimage::generate_binary_structure);
}

template <auto operation>
Array binary(const Array& a, const MaybeFootprint& structure, cr::Int iterations,
             const MaybeArray& mask, bool border_value, const cr::Dims& origin) {
  return operation(a, {structure, iterations, mask, border_value, origin});
}

template <auto filter>
Array in_spectrum(const Array& a, const std::vector<double>& sizes, cr::Int n, cr::Int axis) {
  return filter(a, sizes, {n.value < 0 ? cr::OptionalInt() : n.value, axis});
}

void bind_image_filters(nb::module_& m) {
  def(m, "correlate", ndimage::correlate);
  def(m, "convolve", ndimage::convolve);
  def(m, "correlate1d", ndimage::correlate1d);
  def(m, "convolve1d", ndimage::convolve1d);
  def_opaque<ndimage::Gaussian>(m, "Gaussian");
  def(m, "gaussian",
      [](const std::vector<double>& sigma, const cr::Dims& order, double truncate,
         const cr::Dims& radius) {
        ndimage::Gaussian bell(sigma);
        bell.order = order;
        bell.truncate = truncate;
        bell.radius = radius;
        return bell;
      });
  def(m, "gaussian_filter", ndimage::gaussian_filter);
  def(m, "gaussian_laplace", ndimage::gaussian_laplace);
  def(m, "gaussian_gradient_magnitude", ndimage::gaussian_gradient_magnitude);
  def(m, "uniform_filter", ndimage::uniform_filter);
  def(m, "sobel", ndimage::sobel);
  def(m, "prewitt", ndimage::prewitt);
  def(m, "laplace", ndimage::laplace);
  def(m, "minimum_filter", ndimage::minimum_filter);
  def(m, "maximum_filter", ndimage::maximum_filter);
  def(m, "rank_filter", ndimage::rank_filter);
  def(m, "median_filter", ndimage::median_filter);
  def(m, "percentile_filter", ndimage::percentile_filter);
  for (const auto& [name, filter] :
       {std::pair{"fourier_gaussian", &in_spectrum<ndimage::fourier_gaussian>},
        {"fourier_uniform", &in_spectrum<ndimage::fourier_uniform>},
        {"fourier_ellipsoid", &in_spectrum<ndimage::fourier_ellipsoid>},
        {"fourier_shift", &in_spectrum<ndimage::fourier_shift>}})
    def(m, name, filter);
}

void bind_morphology(nb::module_& m) {
  for (const auto& [name, operation] :
       {std::pair{"grey_erosion", &ndimage::grey_erosion},
        {"grey_dilation", &ndimage::grey_dilation},
        {"grey_opening", &ndimage::grey_opening},
        {"grey_closing", &ndimage::grey_closing},
        {"white_tophat", &ndimage::white_tophat},
        {"black_tophat", &ndimage::black_tophat},
        {"morphological_gradient", &ndimage::morphological_gradient},
        {"morphological_laplace", &ndimage::morphological_laplace}})
    def(m, name, operation, "a"_a, "footprint"_a, "heights"_a.none(), "options"_a);
  for (const auto& [name, operation] :
       {std::pair{"binary_erosion", &binary<ndimage::binary_erosion>},
        {"binary_dilation", &binary<ndimage::binary_dilation>},
        {"binary_opening", &binary<ndimage::binary_opening>},
        {"binary_closing", &binary<ndimage::binary_closing>}})
    def(m, name, operation, "a"_a, "structure"_a.none(), "iterations"_a, "mask"_a.none(),
        "border_value"_a, "origin"_a);
  def(m, "binary_fill_holes", ndimage::binary_fill_holes);
  def(m, "distance_transform_edt", [](const Array& a, const std::vector<double>& sampling) {
    const auto [distances, indices] = ndimage::distance_transform_edt(a, sampling);
    return std::pair{distances, indices};
  });
}

void bind_regions(nb::module_& m) {
  def(
      m, "label",
      [](const Array& a, const MaybeFootprint& structure) {
        const auto [labels, count] = ndimage::label(a, structure);
        return std::pair{labels, count};
      },
      "a"_a, "structure"_a.none());
  def(m, "sum_labels", ndimage::sum_labels);
  def(m, "mean", ndimage::mean);
  def(m, "center_of_mass", ndimage::center_of_mass);
  def(m, "variance", ndimage::variance);
  def(m, "standard_deviation", ndimage::standard_deviation);
  def(m, "minimum", ndimage::minimum);
  def(m, "maximum", ndimage::maximum);
  def(m, "minimum_position", ndimage::minimum_position);
  def(m, "maximum_position", ndimage::maximum_position);
  def(m, "median", ndimage::median);
  def(m, "histogram", ndimage::histogram);
  def(m, "find_objects", ndimage::find_objects, "labels"_a, optional("count"));
}

} // namespace

void bind_ndimage(nb::module_& module) {
  nb::module_ m = module.def_submodule("ndimage");
  bind_image_options(m);
  bind_image_filters(m);
  bind_morphology(m);
  bind_regions(m);
  def(m, "map_coordinates", ndimage::map_coordinates);
  def(m, "affine_transform", ndimage::affine_transform);
  def(m, "shift", ndimage::shift);
  def(m, "zoom", ndimage::zoom);
  def(m, "rotate", ndimage::rotate);
}

} // namespace bindings
