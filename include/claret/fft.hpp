// Discrete Fourier transforms of any length. On a GPU they use VkFFT, and the first at each length
// and number of signals makes a plan, which can take seconds.
#pragma once

#include <claret/array.hpp>

#include <optional>

namespace claret::fft {

/// Which direction divides by the length; with Ortho, both divide by its square root.
enum class Norm : std::uint8_t { Backward, Ortho, Forward };

/// The options of a transform along one axis.
struct Options {
  /// The length of the signal. The input is cut, or padded with zeros, to suit it.
  OptionalInt n{};
  Int axis = -1;
  Norm norm = Norm::Backward;
};

/// Returns the discrete Fourier transform along one axis.
CLARET_API Array fft(const Array& a, const Options& options = {});
/// Returns the inverse discrete Fourier transform along one axis.
CLARET_API Array ifft(const Array& a, const Options& options = {});
/// Returns the transform of a real signal, as its n / 2 + 1 frequencies from 0 up.
CLARET_API Array rfft(const Array& a, const Options& options = {});
/// Inverts rfft(). By default the real signal that it returns has an even length.
/// Unlike NumPy, it returns float32 for a float16 spectrum.
CLARET_API Array irfft(const Array& a, const Options& options = {});
/// Returns the real spectrum of a Hermitian signal, given the first half of that signal.
/// Unlike NumPy, it returns float32 for a float16 signal.
CLARET_API Array hfft(const Array& a, const Options& options = {});
/// Inverts hfft(): it returns the first half of the Hermitian signal that has a real spectrum.
CLARET_API Array ihfft(const Array& a, const Options& options = {});

/// The options of a transform along several axes.
struct OptionsN {
  /// The length along each of the axes; -1 keeps the input's. With all axes, it means the last few.
  std::optional<Shape> s{};
  Axes axes = Axes::all();
  Norm norm = Norm::Backward;
};

/// Returns the discrete Fourier transform along several axes, by default all.
CLARET_API Array fftn(const Array& a, const OptionsN& options = {});
/// Returns the inverse discrete Fourier transform along several axes, by default all.
CLARET_API Array ifftn(const Array& a, const OptionsN& options = {});
/// Transforms a real array along several axes. The last of those keeps n / 2 + 1 frequencies.
CLARET_API Array rfftn(const Array& a, const OptionsN& options = {});
/// Inverts rfftn(), and returns a real array.
/// Unlike NumPy, it returns float32 for a float16 spectrum, even along a single axis.
CLARET_API Array irfftn(const Array& a, const OptionsN& options = {});

/// Returns the real spectrum of a Hermitian signal, given the first half of its last axis.
CLARET_API Array hfftn(const Array& a, const OptionsN& options = {});
/// Inverts hfftn(), and returns the first half of the last axis of a Hermitian signal.
CLARET_API Array ihfftn(const Array& a, const OptionsN& options = {});

#define CLARET_FFT_2D(name, general)                                                               \
  inline Array name(const Array& a, OptionsN options = {}) {                                       \
    if (options.axes.is_all()) options.axes = {-2, -1};                                            \
    return general(a, options);                                                                    \
  }
/// Computes fftn() along the last two axes, unless the options name others.
CLARET_FFT_2D(fft2, fftn)
/// Computes ifftn() along the last two axes, unless the options name others.
CLARET_FFT_2D(ifft2, ifftn)
/// Computes rfftn() along the last two axes, unless the options name others.
CLARET_FFT_2D(rfft2, rfftn)
/// Computes irfftn() along the last two axes, unless the options name others.
CLARET_FFT_2D(irfft2, irfftn)
/// Computes hfftn() along the last two axes, unless the options name others.
CLARET_FFT_2D(hfft2, hfftn)
/// Computes ihfftn() along the last two axes, unless the options name others.
CLARET_FFT_2D(ihfft2, ihfftn)
#undef CLARET_FFT_2D

// Cosine and sine transforms, as in scipy.fft. They take the two parts of a complex array apart.

/// Which of the four cosine or sine transforms is meant.
struct Variant {
  /// Converts implicitly from the type's number, 1 to 4.
  Variant(Integer auto number, std::optional<bool> scales_ends = {})
      : type(Int(number).value), orthogonalize(scales_ends) {}

  std::int64_t type;
  /// Whether the items at the ends are scaled so that the transform is orthogonal. By default they
  /// are with Norm::Ortho.
  std::optional<bool> orthogonalize;
};

/// Returns the discrete cosine transform along one axis.
CLARET_API Array dct(const Array& a, const Variant& variant = 2, const Options& options = {});
/// Inverts dct() of the same type.
CLARET_API Array idct(const Array& a, const Variant& variant = 2, const Options& options = {});
/// Returns the discrete sine transform along one axis.
CLARET_API Array dst(const Array& a, const Variant& variant = 2, const Options& options = {});
/// Inverts dst() of the same type.
CLARET_API Array idst(const Array& a, const Variant& variant = 2, const Options& options = {});
/// Returns the discrete cosine transform along several axes, by default all.
CLARET_API Array dctn(const Array& a, const Variant& variant = 2, const OptionsN& options = {});
/// Inverts dctn() of the same type.
CLARET_API Array idctn(const Array& a, const Variant& variant = 2, const OptionsN& options = {});
/// Returns the discrete sine transform along several axes, by default all.
CLARET_API Array dstn(const Array& a, const Variant& variant = 2, const OptionsN& options = {});
/// Inverts dstn() of the same type.
CLARET_API Array idstn(const Array& a, const Variant& variant = 2, const OptionsN& options = {});

/// Returns the least length from `target` up that has no prime factor above 11, or above 5 for a
/// real signal. Such lengths are quick to transform.
CLARET_API std::int64_t next_fast_len(Int target, bool real = false);
/// Returns the greatest such length up to `target`.
CLARET_API std::int64_t prev_fast_len(Int target, bool real = false);

/// The options of fftfreq() and rfftfreq().
struct FrequencyOptions {
  /// The time between samples.
  double d = 1;
  std::optional<DType> dtype{};
  std::optional<Queue> queue{};
};

/// Returns the frequency of each item of fft()'s result, for a signal of n samples.
CLARET_API Array fftfreq(Int n, const FrequencyOptions& options = {});
CLARET_API Array fftfreq(Int n, DType dtype, FrequencyOptions options = {});
/// Returns the frequency of each item of rfft()'s result, for a signal of n samples.
CLARET_API Array rfftfreq(Int n, const FrequencyOptions& options = {});
CLARET_API Array rfftfreq(Int n, DType dtype, FrequencyOptions options = {});

/// Rolls a spectrum so that frequency 0 is in the middle.
CLARET_API Array fftshift(const Array& a, const Axes& axes = Axes::all());
/// Inverts fftshift(), so that frequency 0 comes first again.
CLARET_API Array ifftshift(const Array& a, const Axes& axes = Axes::all());

} // namespace claret::fft
