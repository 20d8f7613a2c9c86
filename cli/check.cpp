// `claret check`, whose report says whether a device computes rightly, and how quickly.

#include "commands.hpp"
#include "families.hpp"

#include <claret/claret.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cmath>

namespace cli {
namespace {

namespace cr = claret;
using cr::Array;

template <class Work>
double seconds_for(const Work& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

/// Makes a queue the default one, for a scope.
class DefaultQueue {
public:
  explicit DefaultQueue(const cr::Queue& queue) { cr::set_default_queue(queue); }
  DefaultQueue(const DefaultQueue&) = delete;
  DefaultQueue& operator=(const DefaultQueue&) = delete;
  ~DefaultQueue() { cr::set_default_queue(former_); } // NOLINT(bugprone-exception-escape)

private:
  cr::Queue former_ = cr::default_queue();
};

/// What is wrong with a family's result, or nothing. It runs with built kernels, and then with the
/// interpreter, which must give the same bits.
std::string fault_of(const Family& family, const cr::Queue& built,
                     const cr::Queue& interpreted) try {
  const auto run_on = [&](const cr::Queue& queue) {
    const DefaultQueue scope(queue);
    return family.run();
  };
  const auto [result, wanted, tolerance] = run_on(built);
  // The result is stored first, so that the cast cannot change the kernel that is checked.
  cr::eval(result);
  const std::vector<float> got = result.astype(cr::float32).get<float>();
  if (got.size() != wanted.size())
    return fmt::format("WRONG: {} items, not {}", got.size(), wanted.size());
  const double bound =
      tolerance * std::abs(std::ranges::max(wanted, {}, [](double x) { return std::abs(x); }));
  for (std::size_t k = 0; k < got.size(); ++k) {
    if (!(std::abs(got[k] - wanted[k]) <= bound))
      return fmt::format("WRONG: item {} is {}, not {}", k, got[k], wanted[k]);
  }
  const Array twin = run_on(interpreted).got;
  cr::eval(twin);
  return cr::array_equal(twin.to(built), result) ? "" : "WRONG: the interpreter gives other bits";
} catch (const std::exception& error) {
  return fmt::format("FAILED: {}", error.what());
}

/// Prints the best of a few runs, of which the first builds the kernels.
template <class Work>
void time(const char* name, double amount, const char* unit, const Work& work) {
  double best = HUGE_VAL;
  for (int run = 0; run < 5; ++run) best = std::min(best, seconds_for([&] { work().finish(); }));
  fmt::print("{:<18}{:.3f} ms, {:.1f} {}\n", name, best * 1e3, amount / best / 1e9, unit);
}

void print_timings(const cr::Queue& queue) {
  const DefaultQueue scope(queue);
  constexpr int side = 2048;
  constexpr double items = double{side} * side;
  const Array a = cr::random::Generator(0).random({side, side}, cr::float32);
  a.finish();
  fmt::print("\nTimes for {0} x {0} float32 items:\n", side);
  time("a * a + 1", 8 * items, "GB/s", [&] { return a * a + 1; });
  time("sum(a)", 4 * items, "GB/s", [&] { return cr::sum(a); });
  time("a @ a", 2 * items * side, "GFLOP/s", [&] { return cr::matmul(a, a); });
}

} // namespace

std::vector<std::string> family_names() {
  std::vector<std::string> names;
  for (const Family& family : families()) names.emplace_back(family.name);
  return names;
}

void check(const std::vector<std::string>& names) {
  const cr::Queue queue(cr::default_device(), {.builds = cr::Builds::Wait});
  const cr::Queue interpreted(queue.device(), {.builds = cr::Builds::Never});
  fmt::print("Claret {}\n{}\n\n", CLARET_VERSION, to_json(queue.device().info()));
  int faults = 0;
  for (const Family& family : families()) {
    if (!names.empty() && std::ranges::count(names, family.name) == 0) continue;
    // If the driver crashes, the last line names the family.
    fmt::print("{:<18}", family.name);
    static_cast<void>(std::fflush(stdout));
    if (family.needs_doubles && queue.default_float() != cr::float64) {
      fmt::print("skipped: the device has no doubles\n");
      continue;
    }
    std::string fault;
    const double seconds = seconds_for([&] { fault = fault_of(family, queue, interpreted); });
    fmt::print("{} ({:.1f} s)\n", fault.empty() ? "ok" : fault, seconds);
    faults += fault.empty() ? 0 : 1;
  }
  if (faults > 0) throw std::runtime_error(fmt::format("{} of the checks failed", faults));
  if (names.empty()) print_timings(queue);
}

} // namespace cli
