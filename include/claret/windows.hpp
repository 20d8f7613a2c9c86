// Windows for tapering a signal, as in scipy.signal.windows. They have the queue's default float.
#pragma once

#include <claret/array.hpp>

#include <optional>
#include <vector>

namespace claret::windows {

/// The options of a window.
struct Options {
  /// Whether it is symmetric, as for designing a filter, or periodic, as for taking spectra.
  bool sym = true;
  std::optional<Queue> queue{};
};

/// Returns a window of ones.
CLARET_API Array boxcar(Int count, const Options& options = {});
/// Returns the triangle that reaches 0 at the ends.
CLARET_API Array bartlett(Int count, const Options& options = {});
/// Returns the triangle that stays above 0 at the ends.
CLARET_API Array triang(Int count, const Options& options = {});
/// Returns half a period of a sine.
CLARET_API Array cosine(Int count, const Options& options = {});
/// Returns Hann's window, a raised cosine that reaches 0 at the ends.
CLARET_API Array hann(Int count, const Options& options = {});
/// Returns Hamming's window, a raised cosine that stays above 0.
CLARET_API Array hamming(Int count, const Options& options = {});
/// Returns Blackman's window of three terms.
CLARET_API Array blackman(Int count, const Options& options = {});
/// Returns the Blackman-Harris window of four terms.
CLARET_API Array blackmanharris(Int count, const Options& options = {});
/// Returns Nuttall's window of four terms.
CLARET_API Array nuttall(Int count, const Options& options = {});
/// Returns a window whose spectrum has a flat top, for measuring amplitudes.
CLARET_API Array flattop(Int count, const Options& options = {});
/// Returns a raised cosine whose mean is `alpha`.
CLARET_API Array general_hamming(Int count, double alpha, const Options& options = {});
/// Returns a sum of cosines with these weights, all of which peak in the middle.
CLARET_API Array general_cosine(Int count, const std::vector<double>& a,
                                const Options& options = {});
/// Returns a mixture of Bartlett's and Hann's windows.
CLARET_API Array barthann(Int count, const Options& options = {});
/// Returns Bohman's window, the convolution of two half periods of a sine.
CLARET_API Array bohman(Int count, const Options& options = {});
/// Returns Parzen's window, a cubic spline.
CLARET_API Array parzen(Int count, const Options& options = {});
/// Returns the main lobe of sinc.
CLARET_API Array lanczos(Int count, const Options& options = {});
/// Returns a flat window, of which the share `alpha` tapers as a cosine.
CLARET_API Array tukey(Int count, double alpha, const Options& options = {});
/// Returns a Gaussian bell with this standard deviation, in items.
CLARET_API Array gaussian(Int count, double deviation, const Options& options = {});
/// Returns exp(-abs(n / deviation) ^ (2 * power) / 2), where n counts from the middle.
CLARET_API Array general_gaussian(Int count, double power, double deviation,
                                  const Options& options = {});
/// Returns a window that falls by a factor of e in `tau` items, on both sides of the item `center`.
/// That is by default the middle, and must be so in a symmetric window.
CLARET_API Array exponential(Int count, std::optional<double> center, double tau,
                             const Options& options = {});
/// Returns Kaiser's window. A larger `beta` makes it narrower.
CLARET_API Array kaiser(Int count, double beta, const Options& options = {});
/// Returns the window that is derived from Kaiser's for lapped transforms. It must be symmetric,
/// and of even length.
CLARET_API Array kaiser_bessel_derived(Int count, double beta, const Options& options = {});
/// Returns the Dolph-Chebyshev window, whose side lobes are all this many decibels down.
CLARET_API Array chebwin(Int count, double attenuation, const Options& options = {});
/// Returns Taylor's window, whose first `nbar` side lobes are this many decibels down. If it is
/// normalised, its middle is 1.
CLARET_API Array taylor(Int count, Int nbar, double attenuation, bool is_normalised,
                        const Options& options = {});

} // namespace claret::windows
