// Recovers two tones from noise twice as loud, by keeping only the peaks of the spectrum.

#include <claret/claret.hpp>

#include <iostream>

namespace cr = claret;

int main() try {
  constexpr int samples = 44100; // one second
  const cr::Array t = cr::linspace(0, 1, samples, {.endpoint = false, .dtype = cr::float32});
  const cr::Array clean = cr::sinpi(2 * 440 * t) + 0.5 * cr::sinpi(2 * 659 * t);
  const cr::Array noisy = clean + cr::random::Generator(7).normal(0, 1.6, samples, cr::float32);

  const cr::Array spectrum = cr::fft::rfft(noisy);
  const cr::Array size = cr::abs(spectrum);
  const cr::Array is_peak = size > 6 * cr::median(size);
  spectrum(!is_peak) = 0;
  const cr::Array filtered = cr::fft::irfft(spectrum);

  std::cout << "tones in Hz:  " << cr::fft::rfftfreq(samples, {.d = 1.0 / samples})(is_peak) << '\n'
            << "noise before: " << cr::round(cr::std(noisy - clean), 2) << '\n'
            << "noise after:  " << cr::round(cr::std(filtered - clean), 2) << '\n';
} catch (const std::exception& error) {
  std::cerr << "filter: " << error.what() << '\n';
  return 1;
}
