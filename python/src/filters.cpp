// The submodules behind claret.scipy's ndimage, signal and special, which give them SciPy's
// arguments.

#include "bindings.hpp"

#include <claret/ndimage.hpp>
#include <claret/signal.hpp>
#include <claret/special.hpp>

#include <nanobind/stl/function.h>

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

void bind_ndimage(nb::module_ m) {
  bind_image_options(m);
  def(m, "correlate", ndimage::correlate);
  def(m, "convolve", ndimage::convolve);
  def(m, "correlate1d", ndimage::correlate1d);
  def(m, "convolve1d", ndimage::convolve1d);
  def(m, "gaussian_filter",
      [](const Array& a, const std::vector<double>& sigma, const cr::Dims& order, double truncate,
         const cr::Dims& radius, const ndimage::FilterOptions& options) {
        ndimage::Gaussian bell(sigma);
        bell.order = order;
        bell.truncate = truncate;
        bell.radius = radius;
        return ndimage::gaussian_filter(a, bell, options);
      });
  def(m, "uniform_filter", ndimage::uniform_filter);
  def(m, "sobel", ndimage::sobel);
  def(m, "prewitt", ndimage::prewitt);
  def(m, "laplace", ndimage::laplace);
  def(m, "minimum_filter", ndimage::minimum_filter);
  def(m, "maximum_filter", ndimage::maximum_filter);
  def(m, "rank_filter", ndimage::rank_filter);
  def(m, "median_filter", ndimage::median_filter);
  def(m, "percentile_filter", ndimage::percentile_filter);
  for (const auto& [name, operation] : {std::pair{"grey_erosion", &ndimage::grey_erosion},
                                        {"grey_dilation", &ndimage::grey_dilation},
                                        {"grey_opening", &ndimage::grey_opening},
                                        {"grey_closing", &ndimage::grey_closing}})
    def(m, name, operation, "a"_a, "footprint"_a, "heights"_a.none(), "options"_a);
  for (const auto& [name, operation] :
       {std::pair{"binary_erosion", &binary<ndimage::binary_erosion>},
        {"binary_dilation", &binary<ndimage::binary_dilation>},
        {"binary_opening", &binary<ndimage::binary_opening>},
        {"binary_closing", &binary<ndimage::binary_closing>}})
    def(m, name, operation, "a"_a, "structure"_a.none(), "iterations"_a, "mask"_a.none(),
        "border_value"_a, "origin"_a);
  def(m, "binary_fill_holes", ndimage::binary_fill_holes);
  def(m, "map_coordinates", ndimage::map_coordinates);
  def(m, "affine_transform", ndimage::affine_transform);
  def(m, "shift", ndimage::shift);
  def(m, "zoom", ndimage::zoom);
  def(m, "rotate", ndimage::rotate);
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
}

cr::Overlap overlap_named(std::string_view mode) {
  return choose<cr::Overlap>("mode", mode, {"full", "same", "valid"});
}

template <auto slide>
Array slide_any(const Array& a, const Array& b, std::string_view mode, std::string_view method) {
  return slide(a, b, overlap_named(mode),
               choose<cr::signal::Method>("method", method, {"auto", "direct", "fft"}));
}

template <auto slide>
Array slide_matrices(const Array& a, const Array& b, std::string_view mode,
                     const cr::PadOptions& boundary) {
  return slide(a, b, overlap_named(mode), boundary);
}

Array resample_poly(const Array& x, cr::Int up, cr::Int down, cr::Int axis,
                    std::string_view padtype, const cr::Scalar& cval, const MaybeArray& filter,
                    const std::function<Array(std::int64_t)>& window) {
  const auto mode = choose<cr::PadMode>(
      "padtype", padtype,
      {"constant", "edge", "reflect", "symmetric", "wrap", "maximum", "minimum", "mean", "median"});
  const auto make_window = [&](cr::Int count, const cr::Queue&) { return window(count.value); };
  cr::signal::ResampleOptions options{axis, filter, {mode, cval}};
  if (window) options.window = make_window;
  return cr::signal::resample_poly(x, up, down, options);
}

void bind_signal(nb::module_ m) {
  def_opaque<cr::PadOptions>(m, "Boundary");
  def(
      m, "boundary",
      [](std::string_view mode, const cr::Scalar& value, bool odd) {
        return cr::PadOptions{
            .mode = choose<cr::PadMode>("mode", mode,
                                        {"constant", "edge", "reflect", "symmetric", "wrap"}),
            .value = value,
            .odd = odd};
      },
      "mode"_a, "value"_a = 0, "odd"_a = false);
  def(m, "convolve", slide_any<cr::signal::convolve>);
  def(m, "correlate", slide_any<cr::signal::correlate>);
  def(m, "convolve2d", slide_matrices<cr::signal::convolve2d>);
  def(m, "correlate2d", slide_matrices<cr::signal::correlate2d>);
  def(
      m, "fftconvolve",
      [](const Array& in1, const Array& in2, std::string_view mode, const cr::Axes& axes) {
        return cr::signal::fftconvolve(in1, in2, overlap_named(mode), axes);
      },
      "in1"_a, "in2"_a, "mode"_a = "full", optional("axes"),
      "Convolves by Fourier transforms along some axes. The others broadcast.");
  def(
      m, "lfilter",
      [](const Array& b, const Array& a, const Array& x, cr::Int axis, const MaybeArray& zi) {
        const auto [y, state] = cr::signal::lfilter(b, a, x, {axis, zi});
        return std::pair{y, state};
      },
      "b"_a, "a"_a, "x"_a, "axis"_a, optional("zi"));
  def(
      m, "sosfilt",
      [](const Array& sos, const Array& x, cr::Int axis, const MaybeArray& zi) {
        const auto [y, state] = cr::signal::sosfilt(sos, x, {axis, zi});
        return std::pair{y, state};
      },
      "sos"_a, "x"_a, "axis"_a, optional("zi"));
  def(m, "sosfiltfilt", cr::signal::sosfiltfilt, "sos"_a, "x"_a, "padlen"_a.none(), "axis"_a,
      "extension"_a);
  def(m, "default_margin", cr::signal::default_margin);
  def(m, "resample_poly", resample_poly, "x"_a, "up"_a, "down"_a, "axis"_a, "padtype"_a, "cval"_a,
      optional("filter"), optional("window"));
  def(m, "hilbert", cr::signal::hilbert, "x"_a, optional("N"), "axis"_a = -1,
      "Returns the analytic signal, whose imaginary part is the Hilbert transform of x.");
  def(
      m, "stft",
      [](const Array& x, const Array& window, cr::OptionalInt hop, cr::OptionalInt nfft,
         std::string_view detrend, bool one_sided, const std::optional<cr::PadOptions>& boundary,
         bool padded, cr::Int axis, bool is_density, double fs) {
        const auto trend =
            choose<cr::signal::Trend>("stft: detrend", detrend, {"none", "constant", "linear"});
        const auto scaling =
            is_density ? cr::signal::Scaling::Density : cr::signal::Scaling::Spectrum;
        return cr::signal::stft(x, window,
                                {hop, nfft, trend, one_sided, boundary, padded, axis, scaling, fs});
      },
      "x"_a, "window"_a, "hop"_a, "nfft"_a, "detrend"_a, "one_sided"_a, "boundary"_a.none(),
      "padded"_a, "axis"_a, "is_density"_a, "fs"_a);
}

template <Array (*function)(const Array&)>
void def_map(nb::module_& m, const char* name, const char* doc) {
  def(
      m, name, [](const Array& x, Out out) { return deliver("out", function(x), out); }, "x"_a,
      optional("out"), doc);
}

void bind_special(nb::module_ m) {
  namespace special = cr::special;
  def_map<special::expit>(m, "expit", "Returns the logistic function, 1 / (1 + exp(-x)).");
  def_map<special::logit>(m, "logit", "Returns the inverse of expit.");
  def_map<special::erfinv>(m, "erfinv", "Returns the inverse of erf.");
  def_map<special::erfcinv>(m, "erfcinv", "Returns the inverse of erfc.");
  def_map<special::ndtr>(m, "ndtr",
                         "Returns the distribution function of a standard normal variable.");
  def_map<special::ndtri>(m, "ndtri", "Returns the inverse of ndtr.");
  def_map<special::gammaln>(m, "gammaln", "Returns log(abs(gamma(x))).");
  def_map<special::digamma>(m, "digamma", "Returns the derivative of gammaln.");
  def(
      m, "xlogy",
      [](cr::Operand x, cr::Operand y, Out out) {
        return deliver("xlogy", special::xlogy(std::move(x), std::move(y)), out);
      },
      "x"_a, "y"_a, optional("out"),
      "Returns x * log(y), which is 0 where x is, unless y is a NaN.");
  def(
      m, "logsumexp",
      [](const Array& a, const cr::Axes& axis, bool keepdims) {
        return special::logsumexp(a, axis, {keepdims});
      },
      "a"_a, optional("axis"), "keepdims"_a = false);
  def(
      m, "weighted_logsumexp",
      [](const Array& a, const Array& b, const cr::Axes& axis, bool keepdims) {
        const auto [log, sign] = special::weighted_logsumexp(a, b, axis, {keepdims});
        return std::pair{log, sign};
      },
      "a"_a, "b"_a, optional("axis"), "keepdims"_a = false);
  def(m, "softmax", special::softmax, "x"_a, optional("axis"),
      "Returns exp(x) / sum(exp(x)), without overflow.");
  def(m, "log_softmax", special::log_softmax, "x"_a, optional("axis"),
      "Returns the logarithm of softmax.");
}

} // namespace

void bind_filters(nb::module_& module) {
  bind_ndimage(module.def_submodule("ndimage"));
  bind_signal(module.def_submodule("signal"));
  bind_special(module.def_submodule("special"));
}

} // namespace bindings
