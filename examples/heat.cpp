// Heat spreads from a hot ring and a hot wall into a cold plate. Writes heat.ppm, or the file
// given.

#include "picture.hpp"

#include <iostream>

namespace cr = claret;

int main(int argc, char** argv) try {
  constexpr int size = 400;
  constexpr int steps = 3000;
  const cr::Array x = cr::linspace(-1, 1, size, {.dtype = cr::float32});
  const cr::Array ring = cr::abs(cr::hypot(x - 0.3, x(cr::slice(), cr::newaxis)) - 0.35) < 0.02;

  const cr::Array u = cr::zeros({size, size}, cr::float32);
  u(cr::slice(), 0) = 1;
  const cr::Slice before = cr::slice(0, -2);
  const cr::Slice inner = cr::slice(1, -1);
  const cr::Slice after = cr::slice(2, {});
  // The step is recorded once. A plain loop over it would give the same result.
  const cr::Compiled step = cr::compile([&](const cr::Array& t) {
    t(ring) = 1;
    t(inner, inner) =
        0.25 * (t(before, inner) + t(after, inner) + t(inner, before) + t(inner, after));
  });
  step.repeat(steps, u);

  const std::string path = argc > 1 ? argv[1] : "heat.ppm";
  write_picture(path, u);
  std::cout << "mean temperature: " << cr::round(cr::mean(u), 3) << "\nwrote " << path << '\n';
} catch (const std::exception& error) {
  std::cerr << "heat: " << error.what() << '\n';
  return 1;
}
