// Discrete Fourier transforms of any length, by VkFFT. The first at each length and batch size
// makes a plan, which can take seconds.
#pragma once

#include <claret/array.hpp>

#include <optional>

namespace claret::fft {

/// Which direction divides by the length; with Ortho, both divide by its square root.
enum class Norm : std::uint8_t { Backward, Ortho, Forward };

struct Options {
  /// The length of the signal. The input is cut, or padded with zeros, to suit it.
  OptionalInt n{};
  Int axis = -1;
  Norm norm = Norm::Backward;
};

CLARET_API Array fft(const Array& a, const Options& options = {});
CLARET_API Array ifft(const Array& a, const Options& options = {});
/// Of a real signal: the n / 2 + 1 frequencies from 0 up.
CLARET_API Array rfft(const Array& a, const Options& options = {});
/// Back to a real signal, by default of even length.
CLARET_API Array irfft(const Array& a, const Options& options = {});
/// Of the first half of a Hermitian signal, whose spectrum is real; and back.
CLARET_API Array hfft(const Array& a, const Options& options = {});
CLARET_API Array ihfft(const Array& a, const Options& options = {});

struct OptionsN {
  /// The length along each of the axes; -1 keeps the input's. With all axes, it means the last few.
  std::optional<Shape> s{};
  Axes axes = Axes::all();
  Norm norm = Norm::Backward;
};

// Along several axes. The real ones halve the last of those.

CLARET_API Array fftn(const Array& a, const OptionsN& options = {});
CLARET_API Array ifftn(const Array& a, const OptionsN& options = {});
CLARET_API Array rfftn(const Array& a, const OptionsN& options = {});
CLARET_API Array irfftn(const Array& a, const OptionsN& options = {});

// The same along the last two axes, unless the options name others.

#define CLARET_FFT_2D(name, general)                                                               \
  inline Array name(const Array& a, OptionsN options = {}) {                                       \
    if (options.axes.is_all()) options.axes = {-2, -1};                                            \
    return general(a, options);                                                                    \
  }
CLARET_FFT_2D(fft2, fftn)
CLARET_FFT_2D(ifft2, ifftn)
CLARET_FFT_2D(rfft2, rfftn)
CLARET_FFT_2D(irfft2, irfftn)
#undef CLARET_FFT_2D

struct FrequencyOptions {
  /// The time between samples.
  double d = 1;
  std::optional<DType> dtype{};
  std::optional<Queue> queue{};
};

/// The frequency of each item of fft()'s or rfft()'s result.
CLARET_API Array fftfreq(Int n, const FrequencyOptions& options = {});
CLARET_API Array rfftfreq(Int n, const FrequencyOptions& options = {});

/// Moves frequency 0 to the middle, and back.
CLARET_API Array fftshift(const Array& a, const Axes& axes = Axes::all());
CLARET_API Array ifftshift(const Array& a, const Axes& axes = Axes::all());

} // namespace claret::fft
