// Recovers the speed of waves inside a plate from what is recorded near its edges. The simulation
// is a plain stencil loop, and its gradient is automatic. Writes the true speed beside the
// recovered one to waves.ppm, or to the file given.

#include "picture.hpp"

#include <claret/optimize.hpp>

#include <iostream>

namespace cr = claret;

namespace {

constexpr int size = 48;
constexpr int steps = 150;

cr::Array spot(double across, double down, double width) {
  const cr::Array x = cr::linspace(-1, 1, size);
  const cr::Array y = x(cr::slice(), cr::newaxis);
  return cr::exp(-(cr::square(x - across) + cr::square(y - down)) / (width * width));
}

/// The heights along two rows and two columns at each step, in four experiments. In each, the plate
/// is struck near one of its edges.
cr::Array record(const cr::Array& speed) {
  const cr::Slice all = cr::slice();
  const cr::Slice before = cr::slice(0, -2);
  const cr::Slice inner = cr::slice(1, -1);
  const cr::Slice after = cr::slice(2, {});
  cr::Array u =
      cr::stack({spot(-0.8, 0, 0.12), spot(0.8, 0, 0.12), spot(0, -0.8, 0.12), spot(0, 0.8, 0.12)});
  const cr::Array v = cr::zeros_like(u);
  std::vector<cr::Array> traces;
  for (int step = 0; step < steps; ++step) {
    const cr::Array around =
        u(all, after, inner) + u(all, before, inner) + u(all, inner, after) + u(all, inner, before);
    v(all, inner, inner) += cr::square(speed(inner, inner)) * (around - 4 * u(all, inner, inner));
    u += v;
    traces.push_back(cr::stack({u(all, 3), u(all, -4), u(all, all, 3), u(all, all, -4)}));
  }
  return cr::stack(traces);
}

} // namespace

int main(int argc, char** argv) try {
  const cr::Array truth = 0.5 + 0.06 * spot(-0.3, -0.25, 0.25) - 0.06 * spot(0.3, 0.3, 0.3);
  const cr::Array guess = cr::full_like(truth, 0.5);
  const cr::Array recorded = record(truth);
  const auto misfit = [&](const cr::Array& speed) {
    return cr::sum(cr::square(record(speed) - recorded));
  };
  // A speed above 0.7 would make the steps unstable.
  const cr::optimize::Minimum found = cr::optimize::minimize(
      misfit, guess, {.lower = guess - 0.1, .upper = guess + 0.1, .maxiter = 40});

  const cr::Array left = cr::linalg::norm(found.x - truth) / cr::linalg::norm(guess - truth);
  std::cout << "after " << found.nit << " iterations, " << cr::rint(100 * left).item<int>()
            << "% of the error is left\n";
  write_picture(argc > 1 ? argv[1] : "waves.ppm",
                (cr::concatenate({truth, found.x}, 1) - 0.44) / 0.12);
} catch (const std::exception& error) {
  std::cerr << "waves: " << error.what() << '\n';
  return 1;
}
