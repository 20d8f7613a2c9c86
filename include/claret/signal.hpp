// Convolution, recursive filters and spectra, as in scipy.signal.
#pragma once

#include <claret/manipulation.hpp>
#include <claret/numeric.hpp>

#include <functional>
#include <optional>
#include <vector>

namespace claret::signal {

// Convolution of two arrays of one rank. With Overlap::Same, the result has the shape of the first.

/// Auto takes Fourier transforms for floats, where they need less work than direct sums.
enum class Method : std::uint8_t { Auto, Direct, Fft };

/// Convolves two arrays of one rank, by direct sums or by Fourier transforms. Unless the method is
/// Fft, an infinity or a NaN reaches only the sums that it is a term of.
/// It waits for the device to look for those, if it chooses transforms itself.
CLARET_API Array convolve(const Array& a, const Array& b, Overlap mode = Overlap::Full,
                          Method method = Method::Auto);
/// Convolves the first array with the reversed conjugate of the second.
CLARET_API Array correlate(const Array& a, const Array& b, Overlap mode = Overlap::Full,
                           Method method = Method::Auto);
/// Convolves by Fourier transforms along some axes. The other axes broadcast.
CLARET_API Array fftconvolve(const Array& a, const Array& b, Overlap mode = Overlap::Full,
                             const Axes& axes = Axes::all());
/// Convolves as fftconvolve() does. Both take a long signal in overlapping blocks.
CLARET_API Array oaconvolve(const Array& a, const Array& b, Overlap mode = Overlap::Full,
                            const Axes& axes = Axes::all());

/// Convolves two matrices by direct sums. `boundary` extends the first past its edges, and its mode
/// must be Constant, Wrap or Symmetric.
CLARET_API Array convolve2d(const Array& a, const Array& b, Overlap mode = Overlap::Full,
                            const PadOptions& boundary = {});
/// Correlates two matrices by direct sums, with the boundaries of convolve2d().
CLARET_API Array correlate2d(const Array& a, const Array& b, Overlap mode = Overlap::Full,
                             const PadOptions& boundary = {});

// Recursive filters. They are parallel along the signal up to order 32.

/// The options of lfilter() and sosfilt().
struct RecursionOptions {
  Int axis = -1;
  /// The delays of the transposed direct form II, along that axis. By default the filter is at
  /// rest.
  std::optional<Array> state{};
};

/// The result of lfilter() or sosfilt().
struct Filtered {
  Array y;
  /// What a later call needs to go on with the same signal.
  Array state;
};

/// Runs a recursive filter: it finds the y for which convolve(a, y) == convolve(b, x).
/// It waits for the device to check that a[0] is not 0.
/// Unlike SciPy, it takes integers.
CLARET_API Filtered lfilter(const Array& b, const Array& a, const Array& x,
                            const RecursionOptions& options = {});
/// Runs second-order sections one after another. Each row of `sections` holds three coefficients of
/// b and three of a, and the states have a first axis for the sections.
/// It waits for the device to check that no a[0] is 0.
CLARET_API Filtered sosfilt(const Array& sections, const Array& x,
                            const RecursionOptions& options = {});
/// Filters forwards and then backwards, so that nothing is delayed. Each end is first extended by
/// `margin` items, which by default is default_margin() of the sections.
/// It waits for the device to check that no a[0] is 0.
CLARET_API Array sosfiltfilt(const Array& sections, const Array& x, OptionalInt margin = {},
                             Int axis = -1,
                             const PadOptions& extension = {.mode = PadMode::Reflect, .odd = true});
/// Filters forwards and then backwards with lfilter(). Each end is first extended by `margin`
/// items, which by default is three times the number of taps. It waits for the device to check that
/// a[0] is not 0.
CLARET_API Array filtfilt(const Array& b, const Array& a, const Array& x, OptionalInt margin = {},
                          Int axis = -1,
                          const PadOptions& extension = {.mode = PadMode::Reflect, .odd = true});
/// Returns the state in which a constant input of 1 leaves lfilter().
/// It waits for the device to check that a[0] is not 0.
CLARET_API Array lfilter_zi(const Array& b, const Array& a);
/// Returns the states in which a constant input of 1 leaves the sections of sosfilt(), as rows.
/// It waits for the device to check that no a[0] is 0.
CLARET_API Array sosfilt_zi(const Array& sections);
/// Returns three times the number of taps of the whole filter, from the coefficients of its
/// sections in row-major order. A compiled function cannot read an array's items, so it must pass
/// this to sosfiltfilt().
CLARET_API std::int64_t default_margin(const std::vector<double>& sections);

// Smoothing by polynomials.

/// The options of savgol_filter().
struct SavgolOptions {
  /// The order of the derivative to take, with items `delta` apart.
  Int deriv = 0;
  double delta = 1;
  Int axis = -1;
  /// How the signal is extended. By default it is not, and the items near each end come from the
  /// polynomial of the first or last window.
  std::optional<PadOptions> boundary{};
};
/// Fits a polynomial of this degree to a window around each item, and returns its value there.
CLARET_API Array savgol_filter(const Array& x, Int window, Int degree,
                               const SavgolOptions& options = {});
/// Returns the weights whose convolution with a signal gives that value at `position` in the
/// window, by default its middle. They are worked out on the host.
CLARET_API std::vector<double> savgol_coeffs(Int window, Int degree,
                                             const SavgolOptions& options = {},
                                             std::optional<double> position = {});

// Resampling and spectra.

/// The options of resample().
struct FourierResampleOptions {
  Int axis = 0;
  /// A factor for each frequency of the signal, in the order of fft::fftfreq().
  std::optional<Array> window{};
  /// Whether the signal is given as its spectrum.
  bool is_spectrum = false;
};
/// Resamples a periodic signal to `count` items, by cutting or padding its spectrum.
CLARET_API Array resample(const Array& x, Int count, const FourierResampleOptions& options = {});

/// The options of resample_poly().
struct ResampleOptions {
  Int axis = 0;
  /// The low-pass filter at the raised rate. By default it is lowpass() of the window.
  std::optional<Array> filter{};
  /// One of the modes that repeat items, a constant, or a statistic of the whole signal.
  PadOptions boundary{};
  /// Makes a window of so many points, as hamming() does. By default it is Kaiser's, of beta 5.
  std::function<Array(Int, const Queue&)> window{};
};
/// Resamples the signal at up / down times its rate.
CLARET_API Array resample_poly(const Array& x, Int up, Int down,
                               const ResampleOptions& options = {});
/// Returns a low-pass filter: a windowed sinc of gain 1, whose cutoff is this share of the highest
/// frequency.
CLARET_API Array lowpass(const Array& window, double cutoff);

/// Returns the analytic signal, whose imaginary part is the Hilbert transform of x, cut or padded
/// to `count` items.
CLARET_API Array hilbert(const Array& x, OptionalInt count = {}, Int axis = -1);

/// What is subtracted from a segment: nothing, its mean, or the line that fits it best.
enum class Trend : std::uint8_t { None, Constant, Linear };

/// Subtracts a trend from each line along an axis.
CLARET_API Array detrend(const Array& x, Trend trend = Trend::Linear, Int axis = -1);

/// What the spectra are divided by.
enum class Scaling : std::uint8_t {
  None,     ///< nothing
  Spectrum, ///< the sum of the window, so that a complex tone shows its amplitude
  Density,  ///< the root of the rate times the window's energy, so that squares are power densities
};

/// The options of stft().
struct StftOptions {
  /// The items from one segment to the next, by default half a window.
  OptionalInt hop{};
  /// Each segment is padded with zeros to this length.
  OptionalInt nfft{};
  /// What is subtracted from each segment.
  Trend detrend = Trend::None;
  /// Whether a real signal gives only the frequencies from 0 up.
  bool one_sided = true;
  /// How both ends are extended by half a window, if they are.
  std::optional<PadOptions> boundary = PadOptions{};
  /// Whether zeros at the end fill a last segment.
  bool padded = true;
  Int axis = -1;
  Scaling scaling = Scaling::None;
  /// The items in a unit of time, for Scaling::Density.
  double rate = 1;
};
/// Returns the spectra of windowed segments. Frequency takes the place of the axis, and time is a
/// new last one.
CLARET_API Array stft(const Array& x, const Array& window, const StftOptions& options = {});

/// How the spectra of the segments are joined.
enum class Average : std::uint8_t { Mean, Median };

/// The options of welch() and csd().
struct WelchOptions {
  /// These are as in StftOptions.
  OptionalInt hop{};
  OptionalInt nfft{};
  Trend detrend = Trend::Constant;
  bool one_sided = true;
  Int axis = -1;
  Scaling scaling = Scaling::Density;
  double rate = 1;
  Average average = Average::Mean;
};
/// Estimates the power at each frequency, as the average over windowed segments. Frequency takes
/// the place of the axis.
CLARET_API Array welch(const Array& x, const Array& window, const WelchOptions& options = {});
/// Estimates the cross spectrum, conj(X) * Y, in the same way. The shorter signal is padded with
/// zeros, and the other axes broadcast.
CLARET_API Array csd(const Array& x, const Array& y, const Array& window,
                     const WelchOptions& options = {});

} // namespace claret::signal
