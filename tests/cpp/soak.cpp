// Mixed operations from four threads on one queue, with changing shapes and scalars. It fails if a
// result is wrong, or if memory or the caches keep growing. Usage: soak [OPERATIONS]

#include <claret/claret.hpp>

#include <unistd.h>

#include <fstream>
#include <future>
#include <iostream>
#include <random>

namespace cr = claret;
using cr::Array;
using cr::slice;

namespace {

constexpr int threads = 4;
constexpr int stretches = 10;
constexpr std::int64_t mebibyte = 1 << 20;

class Worker {
public:
  explicit Worker(unsigned seed) : random_(seed) {}

  /// Each round makes an array whose sum is known, does something to it, and checks the sum.
  void run(std::int64_t operations) {
    for (const std::int64_t end = done_ + operations; done_ < end;) {
      const std::int64_t rows = below(6) + 2;
      const std::int64_t columns = below(below(8) == 0 ? 20'000 : 300) + 130;
      const std::int64_t k = below(1000) + 1;
      const Array m = cr::full({rows, columns}, k, cr::int32) + 0;
      const auto [result, factor] = change(m, k);
      const auto total = cr::sum(result).item<std::int64_t>();
      if (total != factor * k * rows * columns) throw std::runtime_error("a sum is wrong");
      kept_[static_cast<std::size_t>(below(std::ssize(kept_)))] = m * k; // stays pending
      done_ += 5;
    }
  }

private:
  std::int64_t below(std::int64_t limit) { return static_cast<std::int64_t>(random_()) % limit; }

  /// An array whose sum is `factor` times that of `m`, which is full of `k`.
  std::pair<Array, std::int64_t> change(const Array& m, std::int64_t k) {
    static const cr::Function scale("T a, T k", "T b", "a * k");
    static const cr::Kernel twice =
        cr::Program("kernel void f(global int* p, int n) { while (n--) p[n] *= 2; }").kernel("f");
    ++done_;
    switch (below(10)) {
      case 0: return {scale(m, k), k};
      case 1: m(slice({}, {}, -1)) += m; return {m, 2};
      case 2: return {cr::sum(m, below(2)), 1};
      case 3: return {cr::cumsum(m, 1)(slice(), -1), 1};
      case 4: return {cr::sort(m), 1};
      case 5: return {cr::to_device(m.get<int>()), 1};
      case 6: twice.task(m, m.size()); return {m, 2};
      case 7: return {m.ravel()(m.ravel() > 0), 1};
      case 8: return {m + cr::max(m, 1, cr::keepdims), 2};
      default: try { cr::take(m, cr::to_device({m.size() + k})).finish();
        } catch (const cr::IndexError&) {
          return {cr::take(m, cr::arange(m.size())), 1};
        }
        throw std::runtime_error("a bad index went unnoticed");
    }
  }

  std::minstd_rand random_;
  std::int64_t done_ = 0;
  std::array<Array, 16> kept_;
};

struct Usage {
  std::int64_t host = resident_bytes();
  cr::Stats stats = cr::default_queue().stats();
  std::int64_t device = cr::Int(stats.bytes_in_use + stats.bytes_cached).value;
  std::size_t programs = stats.compiles + stats.cache_loads;

  static std::int64_t resident_bytes() {
    std::int64_t pages = 0;
    std::ifstream("/proc/self/statm") >> pages >> pages;
    return pages * sysconf(_SC_PAGESIZE);
  }
};

} // namespace

int main(int argc, char** argv) try {
  const std::int64_t operations = argc > 1 ? std::stoll(argv[1]) : 1'000'000;
  std::vector<Worker> workers;
  for (unsigned k = 1; k <= threads; ++k) workers.emplace_back(k);
  std::vector<Usage> usages;
  std::cout << cr::default_device().name()
            << "\noperations\tlaunches\thost MiB\tdevice MiB\tprograms\n";
  for (int stretch = 1; stretch <= stretches; ++stretch) {
    std::vector<std::future<void>> runs;
    runs.reserve(threads);
    for (Worker& worker : workers) {
      runs.push_back(
          std::async(std::launch::async, &Worker::run, &worker, operations / stretches / threads));
    }
    for (std::future<void>& run : runs) run.get();
    const Usage& now = usages.emplace_back();
    std::cout << operations * stretch / stretches << '\t' << now.stats.launches << '\t'
              << now.host / mebibyte << '\t' << now.device / mebibyte << '\t' << now.programs
              << std::endl;
  }

  // The pool may hold 64 MiB whatever is in use, and on a CPU that is host memory.
  const Usage& early = usages[stretches / 2 - 1];
  const Usage& last = usages.back();
  if (last.device > 128 * mebibyte) throw std::runtime_error("device memory has grown");
  if (last.host - early.host > 16 * mebibyte) throw std::runtime_error("host memory has grown");
  if (last.programs > early.programs + 2) throw std::runtime_error("it keeps building kernels");
  workers.clear();
  if (cr::default_queue().stats().bytes_in_use > 0)
    throw std::runtime_error("device memory has leaked");
} catch (const std::exception& error) {
  std::cerr << "soak: " << error.what() << '\n';
  return 1;
}
