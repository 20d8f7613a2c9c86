// Times the fused workloads beside a device copy, after checking each result.

#include "rows.hpp"

#include <CLI/CLI.hpp>
#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <map>

namespace {

namespace cr = claret;

/// Of the largest right item. Results are float32, and the reference is float64.
constexpr double tolerance = 1e-5;
constexpr std::size_t least_runs = 5;
constexpr double milliseconds_per_row = 500;

/// From the first call to the finished result, with its allocation.
double time_once(const bench::Row& row) {
  const auto start = std::chrono::steady_clock::now();
  row.run().finish();
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start)
      .count();
}

double median_time(const bench::Row& row) {
  std::vector<double> times;
  for (double spent = 0; times.size() < least_runs || spent < milliseconds_per_row;) {
    spent += times.emplace_back(time_once(row));
  }
  std::ranges::sort(times);
  return times[times.size() / 2];
}

void check(const bench::Row& row) {
  const std::vector<float> got = row.run().get<float>();
  const std::vector<double> right = row.reference();
  double scale = 0;
  for (const double item : right) scale = std::max(scale, std::fabs(item));
  const auto close = [&](double a, double b) { return std::fabs(a - b) <= tolerance * scale; };
  if (!std::ranges::equal(got, right, close))
    throw std::runtime_error(row.name + " gives a wrong result");
}

void run(const std::vector<std::string>& chosen) {
  const cr::Queue queue = cr::default_queue();
  const bool on_cpu = queue.device().type() == cr::DeviceType::Cpu;
  const std::int64_t height = on_cpu ? 4096 : 8192;
  const std::int64_t width = on_cpu ? 4096 : 16384;
  const std::vector<bench::Row> rows = bench::make_rows(height, width);
  for (const std::string& name : chosen) {
    if (std::ranges::count(rows, name, &bench::Row::name) == 0)
      throw std::runtime_error("no row is named " + name);
  }

  fmt::print("{}, {} x {} float32\n\n", queue.device().name(), height, width);
  fmt::print("{:<16}{:>8}{:>10}{:>11}{:>9}{:>9}\n", "row", "kernels", "first ms", "median ms",
             "GB/s", "of copy");
  std::map<std::string, double> medians;
  double copy_speed = 0;
  for (const bench::Row& row : rows) {
    if (copy_speed > 0 && !chosen.empty() && std::ranges::count(chosen, row.name) == 0) continue;
    const std::size_t launches = queue.stats().launches;
    const double first = time_once(row);
    const std::size_t kernels = queue.stats().launches - launches;
    check(row);
    const double median = medians[row.name] = median_time(row);
    const double speed = static_cast<double>(row.bytes) / median / 1e6;
    if (copy_speed == 0) copy_speed = speed;
    fmt::print("{:<16}{:>8}{:>10.1f}{:>11.3f}{:>9.1f}{:>8.0f}%\n", row.name, kernels, first, median,
               speed, 100 * speed / copy_speed);
    std::fflush(stdout);
  }
  if (medians.contains("headline") && medians.contains("scalar_headline")) {
    fmt::print("\nThe headline is {:.1f} times as fast as the same formula in a scalar kernel.\n",
               medians["scalar_headline"] / medians["headline"]);
  }
}

} // namespace

int main(int argc, char** argv) try {
  CLI::App app("Times Claret's fused workloads on the default device", "bench");
  std::vector<std::string> chosen;
  app.add_option("rows", chosen, "The rows to run beside the copy; all by default");
  CLI11_PARSE(app, argc, argv);
  run(chosen);
} catch (const std::exception& error) {
  std::fprintf(stderr, "bench: %s\n", error.what());
  return 1;
}
