// `claret warm`, which builds the kernels that all programs share, and leaves them in the disk
// cache. It does so by running a little of everything on a queue that builds nothing else.

#include "commands.hpp"

#include <claret/claret.hpp>

#include <fmt/format.h>

#include <chrono>
#include <functional>

namespace cli {
namespace {

namespace cr = claret;
using cr::Array;

/// Long enough for the kernels that share a row out, and short enough for those that do not.
constexpr int long_row = 1 << 16;
constexpr int short_row = 64;

struct Task {
  const char* name;
  /// It gets a row of small whole numbers, in each of the task's dtypes.
  std::function<void(const Array&)> run;
  std::vector<cr::DType> dtypes;
};

std::vector<Task> tasks(const cr::Queue& queue) {
  const cr::DType real = queue.default_float();
  const std::vector<cr::DType> reals{real, cr::float32};
  const std::vector<cr::DType> numbers{real, cr::float32, cr::int64};
  const auto head = [](const Array& a) -> Array { return a(cr::slice(0, short_row)); };
  const auto places = [](const Array& a, cr::DType dtype = cr::int64) {
    Array indices = a.astype(dtype);
    cr::eval(indices);
    return indices;
  };
  return {
      {"arithmetic", [](const Array& a) { cr::eval(a + 1); }, {real}},
      {"common functions", [](const Array& a) { cr::eval(cr::exp(a)); }, {real}},
      {"other functions", [](const Array& a) { cr::eval(cr::erf(a)); }, {real}},
      {"indexing",
       [=](const Array& a) { cr::eval(cr::take(a, places(a)), cr::flatnonzero(a)); },
       {real}},
      {"scans", [=](const Array& a) { cr::eval(cr::cumsum(a), cr::cumsum(head(a))); }, numbers},
      {"sorts",
       [=](const Array& a) {
         cr::eval(cr::sort(a), cr::argsort(a), cr::sort(head(a)), cr::argsort(head(a)));
       },
       numbers},
      {"searches", [](const Array& a) { cr::eval(cr::searchsorted(a, a)); }, numbers},
      {"counts",
       [=](const Array& a) {
         for (const cr::DType dtype : {cr::int32, cr::int64})
           cr::eval(cr::bincount(places(a, dtype)), cr::bincount(places(a, dtype), {.weights = a}));
       },
       {real}},
      {"scatters",
       [=](const Array& a) {
         Array target = a.copy();
         cr::put(target, places(a), a);
         cr::eval(target);
       },
       reals},
      {"products",
       [](const Array& a) { cr::eval(cr::matmul(a.reshape(256, -1), a.reshape(-1, 256))); }, reals},
      {"transforms",
       [=](const Array& a) {
         // VkFFT, which a GPU uses, writes a kernel for each length.
         if (queue.device().type() == cr::DeviceType::Cpu)
           cr::eval(cr::fft::irfft(cr::fft::rfft(a.reshape(256, -1))));
       },
       reals},
  };
}

} // namespace

void warm() {
  const cr::CacheInfo cache = cr::cache_info();
  if (cache.folder.empty() || cache.limit == 0 || !cache.problem.empty())
    throw std::runtime_error(
        "the kernel cache is not in use, so nothing would be kept; see `claret cache`");
  const cr::Queue queue(cr::default_device(), {.builds = cr::Builds::Never});
  fmt::print("Building the shared kernels for {}\n", queue.device().name());
  for (const Task& task : tasks(queue)) {
    const auto start = std::chrono::steady_clock::now();
    for (const cr::DType dtype : task.dtypes) {
      const Array items = cr::bitwise_and(cr::arange(long_row, queue), short_row - 1).astype(dtype);
      cr::eval(items);
      task.run(items);
    }
    queue.finish();
    const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
    fmt::print("{:<18}{:.1f} s\n", task.name, time.count());
    static_cast<void>(std::fflush(stdout));
  }
}

} // namespace cli
