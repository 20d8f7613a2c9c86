// Runs z = cos(sin(x) * sin(y)); pow(z, z) on nine million items, checks the result against a plain
// C++ loop, and times both.

#include <claret/claret.hpp>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>

namespace cr = claret;

namespace {

template <class Work>
double milliseconds(const Work& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start)
      .count();
}

} // namespace

int main() try {
  const cr::Array i = cr::arange(9'000'000, cr::float32);
  const cr::Array x = i * 10;
  const cr::Array y = i / 20;
  const std::vector<float> host_x = x.get<float>();
  const std::vector<float> host_y = y.get<float>();

  cr::Array result;
  const auto on_device = [&] {
    const cr::Array z = cr::cos(cr::sin(x) * cr::sin(y));
    result = cr::pow(z, z);
    result.finish();
  };
  const cr::Queue queue = cr::default_queue();
  const std::size_t launches = queue.stats().launches;
  const double first_time = milliseconds(on_device);
  const std::size_t kernels = queue.stats().launches - launches;
  queue.finish_builds(); // until its kernel is built, a formula may be interpreted
  std::vector<double> times(5);
  for (double& time : times) time = milliseconds(on_device);
  std::ranges::sort(times);

  std::vector<float> expected(host_x.size());
  const double loop_time = milliseconds([&] {
    for (std::size_t k = 0; k < expected.size(); ++k) {
      const float z = std::cos(std::sin(host_x[k]) * std::sin(host_y[k]));
      expected[k] = std::pow(z, z);
    }
  });

  const std::vector<float> got = result.get<float>();
  const bool agree =
      std::ranges::equal(got, expected, [](float a, float b) { return std::fabs(a - b) < 2e-6F; });
  std::printf("z = cos(sin(x) * sin(y)); pow(z, z) on %zu float32 items\n", got.size());
  std::printf("device:   %s\n", queue.device().name().c_str());
  std::printf("kernels:  %zu\n", kernels);
  std::printf("Claret:   %.3f ms (%.0f ms the first time)\n", times[2], first_time);
  std::printf("C++ loop: %.3f ms, %.1f times as long\n", loop_time, loop_time / times[2]);
  std::printf("results:  %s\n", agree ? "agree to 2e-6" : "DIFFER");
  return agree ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "demo: %s\n", error.what());
  return 1;
}
