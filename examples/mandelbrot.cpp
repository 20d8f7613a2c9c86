// The Mandelbrot set: a function with a loop, fused with the array code around it. One kernel makes
// the shades, and another their three colours.
// Usage: mandelbrot [PICTURE.ppm]

#include "picture.hpp"

#include <cmath>
#include <complex>
#include <iostream>

namespace cr = claret;

int main(int argc, char** argv) try {
  const cr::Function escape_time("cfloat_t c, int limit", "int steps", R"(
    cfloat_t z = c;
    while (steps < limit && cfloat_abs_squared(z) <= 4) {
      z = cfloat_fma(z, z, c);
      ++steps;
    })",
                                 {.name = "escape_time"});

  constexpr int limit = 500;
  const cr::Array x = (cr::arange(768, cr::float32) - 544) / 256;
  const cr::Array y = (cr::arange(641, cr::float32) - 320) / 256;
  const cr::Array c = x + y(cr::slice(), cr::newaxis) * std::complex<float>(0, 1);
  const cr::Array steps = escape_time(c, limit);

  const std::string path = argc > 1 ? argv[1] : "mandelbrot.ppm";
  const cr::Array shades = cr::log1p(steps.astype(cr::float32)) / std::log1p(limit);
  write_picture(path, cr::where(steps == limit, 0, shades));
  std::cout << "wrote " << path << " with " << cr::default_queue().stats().launches
            << " launches\n";
  std::cout << "points in the set: " << cr::sum(steps == limit) << '\n';
} catch (const std::exception& error) {
  std::cerr << "mandelbrot: " << error.what() << '\n';
  return 1;
}
