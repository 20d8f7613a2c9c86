// Prices a call option from ten million simulated stock prices, and compares with the exact
// formula. The draws fuse into the sums that use them, so they never exist in memory.

#include <claret/claret.hpp>

#include <cmath>
#include <cstdio>

namespace cr = claret;

int main() try {
  constexpr int paths = 10'000'000;
  constexpr double spot = 100;
  constexpr double strike = 105;
  constexpr double rate = 0.03;
  constexpr double volatility = 0.2;
  constexpr double drift = rate - volatility * volatility / 2;

  cr::random::Generator random(2024);
  const cr::Array price = spot * cr::exp(random.normal(drift, volatility, paths, cr::float32));
  const cr::Array payoff = std::exp(-rate) * cr::maximum(price - strike, 0);
  const cr::Array mean = cr::mean(payoff);
  const cr::Array mean_square = cr::mean(payoff * payoff);
  cr::eval(mean, mean_square); // one pass for both
  const double estimate = mean.item<float>();
  const double error = std::sqrt((mean_square.item<float>() - estimate * estimate) / paths);

  const auto cdf = [](double z) { return std::erfc(-z / std::sqrt(2.0)) / 2; };
  const double d = (std::log(spot / strike) + drift) / volatility;
  const double exact = spot * cdf(d + volatility) - strike * std::exp(-rate) * cdf(d);
  std::printf("estimate:    %.4f +- %.4f\nexact:       %.4f\n", estimate, error, exact);
  std::printf("peak memory: %zu bytes\n", cr::default_queue().stats().peak_bytes);
  return std::fabs(estimate - exact) < 4 * error ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "monte_carlo: %s\n", error.what());
  return 1;
}
