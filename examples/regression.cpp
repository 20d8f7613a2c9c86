// Gaussian process regression: learns a curve from noisy samples, and says how sure it is.
//
// It tries several length scales as one batch, and keeps the one that explains the samples best.

#include <claret/claret.hpp>

#include <iomanip>
#include <iostream>

namespace cr = claret;
namespace linalg = cr::linalg;

namespace {

constexpr int count = 400;
constexpr double noise = 0.1;

cr::Array curve(const cr::Array& x) {
  return cr::sin(3 * x) + 0.3 * x;
}

cr::Array covariance(const cr::Array& a, const cr::Array& b, const cr::Array& scale) {
  return cr::exp(-0.5 * cr::square((a(cr::slice(), cr::newaxis) - b) / scale));
}

cr::Array solve_lower(const cr::Array& factor, const cr::Array& b) {
  return linalg::solve_triangular(factor, b, {.triangle = linalg::Triangle::Lower});
}

void print(const char* label, const cr::Array& number) {
  std::cout << label << std::fixed << std::setprecision(3)
            << number.astype(cr::float32).item<float>() << '\n';
}

} // namespace

int main() try {
  cr::random::Generator generator(0);
  const cr::Array x = generator.uniform(-3, 3, count);
  const cr::Array y = curve(x) + noise * generator.normal(0, 1, count);

  const cr::Array scales = cr::pow(2.0, cr::arange(-3, 3));
  const cr::Array factors =
      linalg::cholesky(covariance(x, x, scales.reshape(-1, 1, 1)) + noise * noise * cr::eye(count));
  const cr::Array whitened = solve_lower(factors, y);
  const cr::Array log_evidence =
      -cr::sum(0.5 * cr::square(whitened) + cr::log(linalg::diagonal(factors)), 1);
  const auto best = cr::argmax(log_evidence).item<std::int64_t>();

  const cr::Array places = cr::linspace(-3, 3, 200);
  const cr::Array links = solve_lower(factors(best), covariance(x, places, scales(best)));
  const cr::Array error = cr::matmul(whitened(best), links) - curve(places);
  const cr::Array variance = 1 - cr::sum(cr::square(links), 0);
  print("length scale:   ", scales(best));
  print("expected error: ", cr::sqrt(cr::mean(variance)));
  print("actual error:   ", cr::sqrt(cr::mean(cr::square(error))));
} catch (const std::exception& error) {
  std::cerr << "regression: " << error.what() << '\n';
  return 1;
}
