// The submodules behind claret.scipy.signal, which gives them SciPy's arguments.

#include "bindings.hpp"

#include <claret/signal.hpp>
#include <claret/windows.hpp>

#include <nanobind/stl/function.h>

namespace bindings {
namespace {

cr::Overlap overlap_named(std::string_view mode) {
  return choose<cr::Overlap>("mode", mode, {"full", "same", "valid"});
}

template <auto slide>
Array slide_any(const Array& a, const Array& b, std::string_view mode, std::string_view method) {
  return slide(a, b, overlap_named(mode),
               choose<cr::signal::Method>("method", method, {"auto", "direct", "fft"}));
}

template <auto slide>
Array slide_along(const Array& a, const Array& b, std::string_view mode, const cr::Axes& axes) {
  return slide(a, b, overlap_named(mode), axes);
}

template <auto slide>
Array slide_matrices(const Array& a, const Array& b, std::string_view mode,
                     const cr::PadOptions& boundary) {
  return slide(a, b, overlap_named(mode), boundary);
}

Array resample_poly(const Array& x, cr::Int up, cr::Int down, cr::Int axis,
                    std::string_view padtype, const cr::Scalar& cval,
                    const std::optional<Array>& filter,
                    const std::function<Array(std::int64_t)>& window) {
  const auto mode = choose<cr::PadMode>(
      "padtype", padtype,
      {"constant", "edge", "reflect", "symmetric", "wrap", "maximum", "minimum", "mean", "median"});
  const auto make_window = [&](cr::Int count, const cr::Queue&) { return window(count.value); };
  cr::signal::ResampleOptions options{axis, filter, {mode, cval}};
  if (window) options.window = make_window;
  return cr::signal::resample_poly(x, up, down, options);
}

cr::signal::Trend trend_named(std::string_view trend) {
  return choose<cr::signal::Trend>("detrend", trend, {"none", "constant", "linear"});
}

cr::signal::Scaling scaling_for(bool is_density) {
  return is_density ? cr::signal::Scaling::Density : cr::signal::Scaling::Spectrum;
}

void bind_convolutions(nb::module_& m) {
  def(m, "convolve", slide_any<cr::signal::convolve>);
  def(m, "correlate", slide_any<cr::signal::correlate>);
  def(m, "convolve2d", slide_matrices<cr::signal::convolve2d>);
  def(m, "correlate2d", slide_matrices<cr::signal::correlate2d>);
  def(m, "fftconvolve", slide_along<cr::signal::fftconvolve>, "in1"_a, "in2"_a, "mode"_a = "full",
      optional("axes"), "Convolves by Fourier transforms along some axes. The others broadcast.");
  def(m, "oaconvolve", slide_along<cr::signal::oaconvolve>, "in1"_a, "in2"_a, "mode"_a = "full",
      optional("axes"),
      "Convolves as fftconvolve does. Both take a long signal in overlapping blocks.");
  def(
      m, "savgol_filter",
      [](const Array& x, cr::Int window, cr::Int degree, cr::Int deriv, double delta, cr::Int axis,
         const std::optional<cr::PadOptions>& boundary) {
        return cr::signal::savgol_filter(x, window, degree, {deriv, delta, axis, boundary});
      },
      "x"_a, "window"_a, "degree"_a, "deriv"_a, "delta"_a, "axis"_a, "boundary"_a.none());
  def(
      m, "savgol_coeffs",
      [](cr::Int window, cr::Int degree, cr::Int deriv, double delta, std::optional<double> pos) {
        return cr::signal::savgol_coeffs(window, degree, {deriv, delta}, pos);
      },
      "window"_a, "degree"_a, "deriv"_a, "delta"_a, "pos"_a.none());
}

void bind_recursions(nb::module_& m) {
  def(
      m, "lfilter",
      [](const Array& b, const Array& a, const Array& x, cr::Int axis,
         const std::optional<Array>& zi) {
        const auto [y, state] = cr::signal::lfilter(b, a, x, {axis, zi});
        return std::pair{y, state};
      },
      "b"_a, "a"_a, "x"_a, "axis"_a, optional("zi"));
  def(
      m, "sosfilt",
      [](const Array& sos, const Array& x, cr::Int axis, const std::optional<Array>& zi) {
        const auto [y, state] = cr::signal::sosfilt(sos, x, {axis, zi});
        return std::pair{y, state};
      },
      "sos"_a, "x"_a, "axis"_a, optional("zi"));
  def(m, "sosfiltfilt", cr::signal::sosfiltfilt, "sos"_a, "x"_a, "padlen"_a.none(), "axis"_a,
      "extension"_a);
  def(m, "default_margin", cr::signal::default_margin);
  def(m, "filtfilt", cr::signal::filtfilt, "b"_a, "a"_a, "x"_a, "padlen"_a.none(), "axis"_a,
      "extension"_a);
  def(m, "lfilter_zi", cr::signal::lfilter_zi, "b"_a, "a"_a,
      "Returns the state in which a constant input of 1 leaves lfilter.");
  def(m, "sosfilt_zi", cr::signal::sosfilt_zi, "sos"_a,
      "Returns the states in which a constant input of 1 leaves the sections of sosfilt.");
}

void bind_spectra_of_signals(nb::module_& m) {
  def(m, "resample_poly", resample_poly, "x"_a, "up"_a, "down"_a, "axis"_a, "padtype"_a, "cval"_a,
      optional("filter"), optional("window"));
  def(m, "hilbert", cr::signal::hilbert, "x"_a, optional("N"), "axis"_a = -1,
      "Returns the analytic signal, whose imaginary part is the Hilbert transform of x.");
  def(
      m, "stft",
      [](const Array& x, const Array& window, cr::OptionalInt hop, cr::OptionalInt nfft,
         std::string_view detrend, bool one_sided, const std::optional<cr::PadOptions>& boundary,
         bool padded, cr::Int axis, bool is_density, double fs) {
        return cr::signal::stft(x, window,
                                {hop, nfft, trend_named(detrend), one_sided, boundary, padded, axis,
                                 scaling_for(is_density), fs});
      },
      "x"_a, "window"_a, "hop"_a, "nfft"_a, "detrend"_a, "one_sided"_a, "boundary"_a.none(),
      "padded"_a, "axis"_a, "is_density"_a, "fs"_a);
  def(
      m, "resample",
      [](const Array& x, cr::Int count, cr::Int axis, const std::optional<Array>& window,
         bool is_spectrum) {
        return cr::signal::resample(x, count, {axis, window, is_spectrum});
      },
      "x"_a, "count"_a, "axis"_a, "window"_a.none(), "is_spectrum"_a);
  def(m, "detrend", [](const Array& x, std::string_view trend, cr::Int axis) {
    return cr::signal::detrend(x, trend_named(trend), axis);
  });
  def(
      m, "csd",
      [](const Array& x, const std::optional<Array>& y, const Array& window, cr::Int hop,
         cr::Int nfft, std::string_view detrend, bool one_sided, cr::Int axis, bool is_density,
         double fs, std::string_view average) {
        const cr::signal::WelchOptions options{
            hop.value,
            nfft.value,
            trend_named(detrend),
            one_sided,
            axis,
            scaling_for(is_density),
            fs,
            choose<cr::signal::Average>("average", average, {"mean", "median"})};
        return y ? cr::signal::csd(x, *y, window, options) : cr::signal::welch(x, window, options);
      },
      "x"_a, "y"_a.none(), "window"_a, "hop"_a, "nfft"_a, "detrend"_a, "one_sided"_a, "axis"_a,
      "is_density"_a, "fs"_a, "average"_a);
}

template <auto window, class... Parameters, class... Names>
void def_window(nb::module_& m, const char* name, const char* doc, const Names&... names) {
  def(
      m, name,
      [](cr::Int count, Parameters... parameters, bool sym, const Placement& device) {
        return window(count, parameters..., {sym, device.queue});
      },
      "M"_a, names..., "sym"_a = true, nb::kw_only(), optional("device"), doc);
}

void bind_windows(nb::module_ m) {
  def_window<cr::windows::boxcar>(m, "boxcar", "Returns a window of ones.");
  def_window<cr::windows::bartlett>(m, "bartlett",
                                    "Returns the triangle that reaches 0 at the ends.");
  def_window<cr::windows::triang>(m, "triang",
                                  "Returns the triangle that stays above 0 at the ends.");
  def_window<cr::windows::cosine>(m, "cosine", "Returns half a period of a sine.");
  def_window<cr::windows::hann>(
      m, "hann", "Returns Hann's window, a raised cosine that reaches 0 at the ends.");
  def_window<cr::windows::hamming>(m, "hamming",
                                   "Returns Hamming's window, a raised cosine that stays above 0.");
  def_window<cr::windows::blackman>(m, "blackman", "Returns Blackman's window of three terms.");
  def_window<cr::windows::blackmanharris>(m, "blackmanharris",
                                          "Returns the Blackman-Harris window of four terms.");
  def_window<cr::windows::nuttall>(m, "nuttall", "Returns Nuttall's window of four terms.");
  def_window<cr::windows::flattop>(
      m, "flattop", "Returns a window whose spectrum has a flat top, for measuring amplitudes.");
  def_window<cr::windows::general_hamming, double>(
      m, "general_hamming", "Returns a raised cosine whose mean is `alpha`.", "alpha"_a);
  def_window<cr::windows::general_cosine, const std::vector<double>&>(
      m, "general_cosine",
      "Returns a sum of cosines with these weights, all of which peak in the middle.", "a"_a);
  def_window<cr::windows::barthann>(m, "barthann",
                                    "Returns a mixture of Bartlett's and Hann's windows.");
  def_window<cr::windows::bohman>(
      m, "bohman", "Returns Bohman's window, the convolution of two half periods of a sine.");
  def_window<cr::windows::parzen>(m, "parzen", "Returns Parzen's window, a cubic spline.");
  def_window<cr::windows::lanczos>(m, "lanczos", "Returns the main lobe of sinc.");
  def_window<cr::windows::tukey, double>(
      m, "tukey", "Returns a flat window, of which the share `alpha` tapers as a cosine.",
      "alpha"_a = 0.5);
  def_window<cr::windows::gaussian, double>(
      m, "gaussian", "Returns a Gaussian bell with this standard deviation, in items.", "std"_a);
  def_window<cr::windows::general_gaussian, double, double>(
      m, "general_gaussian",
      "Returns exp(-abs(n / sig) ** (2 * p) / 2), where n counts from the middle.", "p"_a, "sig"_a);
  def_window<cr::windows::exponential, std::optional<double>, double>(
      m, "exponential",
      "Returns a window that falls by a factor of e in `tau` items, on both sides of the item "
      "`center`. That is by default the middle, and must be so in a symmetric window.",
      optional("center"), "tau"_a = 1.0);
  def_window<cr::windows::kaiser, double>(
      m, "kaiser", "Returns Kaiser's window. A larger `beta` makes it narrower.", "beta"_a);
  def_window<cr::windows::kaiser_bessel_derived, double>(
      m, "kaiser_bessel_derived",
      "Returns the window that is derived from Kaiser's for lapped transforms. It must be "
      "symmetric, and of even length.",
      "beta"_a);
  def_window<cr::windows::chebwin, double>(
      m, "chebwin",
      "Returns the Dolph-Chebyshev window, whose side lobes are all `at` decibels down.", "at"_a);
  def_window<cr::windows::taylor, cr::Int, double, bool>(
      m, "taylor",
      "Returns Taylor's window, whose first `nbar` side lobes are `sll` decibels down. With "
      "`norm`, its middle is 1.",
      "nbar"_a = 4, "sll"_a = 30.0, "norm"_a = true);
}

} // namespace

void bind_signal(nb::module_& module) {
  nb::module_ m = module.def_submodule("signal");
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
  bind_convolutions(m);
  bind_recursions(m);
  bind_spectra_of_signals(m);
  bind_windows(module.def_submodule("windows"));
}

} // namespace bindings
