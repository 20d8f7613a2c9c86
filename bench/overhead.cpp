// Measures the host's time to build an op, and to launch or replay a kernel. It prints JSON.

#include <claret/claret.hpp>
#include <claret/opencl.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <chrono>

namespace {

namespace cr = claret;

constexpr int rounds = 1000;
/// Few enough that no graph is cut, and no queue fills up.
constexpr int calls_per_round = 32;
constexpr std::size_t items = 1024;
/// Too many for a launch to join a batch.
constexpr std::size_t unbatched_items = std::size_t{1} << 19;

constexpr const char* source = R"(
kernel void add(global const float4* a, global const float4* b, global float4* out, uint n) {
  const uint i = get_global_id(0);
  if (i < n) out[i] = a[i] + b[i];
}

kernel void spin(global float* x) {
  for (int k = 0; k < 200000; ++k) x[0] = x[0] * 0.5f + 1.0f;
})";

/// Keeps the device busy, so that no launch that is timed pays for waking it.
void occupy() {
  static const cr::Kernel spin = cr::Program(source).kernel("spin");
  spin.task(cr::zeros(1, cr::float32));
}

/// The median over the rounds of a call's microseconds. `prepare` runs before each, off the clock.
template <class Prepare, class Call>
double microseconds(const Prepare& prepare, const Call& call) {
  std::vector<double> times;
  for (int round = 0; round < rounds; ++round) {
    cr::default_queue().finish();
    prepare();
    const auto start = std::chrono::steady_clock::now();
    for (std::size_t k = 0; k < calls_per_round; ++k) call(k);
    const std::chrono::duration<double, std::micro> time = std::chrono::steady_clock::now() - start;
    times.push_back(time.count() / calls_per_round);
  }
  std::ranges::sort(times);
  return times[times.size() / 2];
}

void check(cl_int status) {
  if (status != CL_SUCCESS) throw std::runtime_error(fmt::format("OpenCL error {}", status));
}

/// A step of `repeat` that is one kernel. Successive steps may share a pass, and so a launch.
double replayed_step() {
  constexpr int steps = 4;
  const cr::Array a = cr::to_device(std::vector<float>(unbatched_items, 1));
  const cr::Compiled step = cr::compile([](cr::Array x) { x += 1; });
  return microseconds(occupy, [&](std::size_t) { step.repeat(steps, a); }) / steps;
}

/// The same work as a + b through the C API: set the arguments, enqueue and perhaps flush.
double bare_launch(const cr::Array& a, const cr::Array& b, bool flushes) {
  const cr::Kernel owner = cr::Program(source).kernel("add");
  const std::array arrays{a.copy(), b.copy(), cr::empty_like(a)};
  std::array<cl_mem, 3> buffers{};
  std::ranges::transform(arrays, buffers.begin(), cr::opencl::data);
  cl_kernel kernel = cr::opencl::handle(owner);
  cl_command_queue queue = cr::opencl::command_queue(cr::default_queue());
  const std::size_t size = items / 4;
  const cl_uint count = size;
  return microseconds(occupy, [&](std::size_t) {
    for (cl_uint k = 0; k < 3; ++k) check(clSetKernelArg(kernel, k, sizeof(cl_mem), &buffers[k]));
    check(clSetKernelArg(kernel, 3, sizeof count, &count));
    check(clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &size, &size, 0, nullptr, nullptr));
    if (flushes) check(clFlush(queue));
  });
}

} // namespace

int main() try {
  cr::set_default_queue(cr::Queue(cr::default_device(), {.builds = cr::Builds::Wait}));
  const cr::Array a = cr::to_device(std::vector<float>(items, 1));
  const cr::Array b = cr::to_device(std::vector<float>(items, 2));
  cr::Array chain;
  std::vector<cr::Array> sums(calls_per_round);

  const auto restart = [&] { chain = a; };
  microseconds(restart, [&](std::size_t) { chain = -chain; }); // wakes the processor up
  const double with_array = microseconds(restart, [&](std::size_t) { chain = chain + b; });
  const double with_number = microseconds(restart, [&](std::size_t) { chain = chain * 0.5; });
  const double launch = microseconds(
      [&] {
        std::ranges::generate(sums, [&] { return a + b; });
        occupy();
      },
      [&](std::size_t k) { cr::eval(sums[k]); });
  const double replay = replayed_step();
  fmt::print(R"({{"building a + b in C++": {}, "building a * 0.5 in C++": {}, )"
             R"("a cached launch": {}, "the bare OpenCL calls": {}, )"
             R"("a replayed step": {}, "the bare calls without a flush": {}}})"
             "\n",
             with_array, with_number, launch, bare_launch(a, b, true), replay,
             bare_launch(a, b, false));
} catch (const std::exception& error) {
  std::fprintf(stderr, "overhead: %s\n", error.what());
  return 1;
}
