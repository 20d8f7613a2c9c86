// What introductions to OpenCL and to PyOpenCL's arrays teach.

#include "support.hpp"

#include <claret/opencl.hpp>

#include <thread>

namespace {

Array one_to_ten() {
  return stored(ramp(10, 1));
}

TEST(tutorial, SetAndGet) {
  Array a = cr::empty({5}, cr::uint32);
  a.set(std::vector<std::uint32_t>{0, 1, 2, 3, 4});
  EXPECT_ITEMS(a, 0, 1, 2, 3, 4);
  EXPECT_SHAPE(a, 5);
  EXPECT_EQ(a.ndim(), 1);
  EXPECT_EQ(a.dtype(), cr::uint32);
  EXPECT_EQ(a.size(), 5);
  EXPECT_EQ(a.nbytes(), 20);

  std::array<std::uint32_t, 5> raw{};
  ASSERT_EQ(clEnqueueReadBuffer(cr::opencl::command_queue(a.queue()), cr::opencl::data(a), CL_TRUE,
                                0, sizeof raw, raw.data(), 0, nullptr, nullptr),
            CL_SUCCESS);
  EXPECT_EQ(raw, (std::array<std::uint32_t, 5>{0, 1, 2, 3, 4}));
}

TEST(tutorial, Slice) {
  EXPECT_ITEMS(one_to_ten()(slice(4, 9)), 5, 6, 7, 8, 9);
}

TEST(tutorial, ViewAsBytes) {
  const Array bytes = stored(ramp(10, 1), cr::uint32, {5, 2}).view(cr::uint8);
  EXPECT_SHAPE(bytes, 5, 8);
  EXPECT_ITEMS(bytes(0), 1, 0, 0, 0, 2, 0, 0, 0);
}

TEST(tutorial, ReshapeAndRavel) {
  const Array a = cr::arange(10).reshape(5, 2);
  EXPECT_SHAPE(a.reshape(1, 10), 1, 10);
  EXPECT_SHAPE(a.ravel(), 10);
  EXPECT_EQ(items(a.reshape(1, 10)), ramp(10));
  EXPECT_EQ(items(a.ravel()), ramp(10));
}

TEST(tutorial, Transpose) {
  const Array a = cr::arange(8).reshape(4, 2);
  for (const Array& turned : {a.transpose(), a.transpose({1, 0})}) {
    EXPECT_SHAPE(turned, 2, 4);
    EXPECT_ITEMS(turned, 0, 2, 4, 6, 1, 3, 5, 7);
  }
}

TEST(tutorial, FillAndSetAnItem) {
  Array a = cr::empty({10}, cr::float32);
  a.fill(1.0);
  EXPECT_EQ(items(a), Items(10, 1));
  const Array z = cr::zeros({5}, cr::float32);
  z(4) = 15;
  EXPECT_ITEMS(z, 0, 0, 0, 0, 15);
}

TEST(tutorial, Extremes) {
  const Array a = cr::arange(33, 99, 3);
  EXPECT_ITEMS(cr::max(a), 96);
  EXPECT_ITEMS(cr::subset_max(cr::arange(10, 0, -1), a), 63);
  EXPECT_ITEMS(cr::subset_min(cr::to_device({5, 10, 15}), a), 48);
}

TEST(tutorial, AnyNaN) {
  EXPECT_TRUE(cr::any(cr::isnan(stored({1, NAN, 3}))).item<bool>());
  EXPECT_FALSE(cr::any(cr::isnan(stored({1, 2, 3}))).item<bool>());
}

TEST(tutorial, Comparisons) {
  const Array t = one_to_ten();
  const Array i = cr::arange(10);
  const std::vector<Array> results{t == i, t >= i, t > i, t <= i};
  cr::eval(results);
  EXPECT_EQ(results[0].get<bool>(), std::vector(10, false));
  EXPECT_EQ(results[1].get<bool>(), std::vector(10, true));
  EXPECT_EQ(results[2].get<bool>(), std::vector(10, true));
  EXPECT_EQ(results[3].get<bool>(), std::vector(10, false));
}

TEST(tutorial, Reverse) {
  EXPECT_EQ(items(cr::arange(10).reverse()), ramp(10, 9, -1));
}

TEST(tutorial, Take) {
  EXPECT_EQ(items(cr::take(cr::arange(100), cr::arange(0, 36, 2))), ramp(18, 0, 2));
}

TEST(tutorial, IfPositive) {
  const Array criterion = cr::to_device({1, 5, 3, -2, 2, 2, -3, 2, -8, 9});
  EXPECT_ITEMS(cr::if_positive(criterion, cr::arange(10), cr::arange(10, 20)), 0, 1, 2, 13, 4, 5,
               16, 7, 18, 9);
}

TEST(tutorial, Concatenate) {
  const Array t = one_to_ten();
  EXPECT_ITEMS(cr::concatenate({t, t.reverse()}), 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 10, 9, 8, 7, 6, 5,
               4, 3, 2, 1);
}

TEST(tutorial, Diff) {
  EXPECT_ITEMS(cr::diff(cr::to_device({10, 8, 12, 15, 16, 15, 1, 2, 2, 1})), -2, 4, 3, 1, -1, -14,
               1, 0, -1);
}

TEST(tutorial, Dot) {
  const Array t = one_to_ten();
  EXPECT_EQ(cr::dot(t, t.reverse()).item<float>(), 220);
}

TEST(tutorial, FillWithAVector) {
  Array v = cr::empty({10}, cr::vec::float4);
  v.fill(cr::vec::make_float4(0, 0, 1, 0));
  EXPECT_EQ(v.get<cr::vec::Float4>(), std::vector(10, cr::vec::make_float4(0, 0, 1, 0)));
}

TEST(tutorial, Complex) {
  const std::complex<float> one_one(1, 1);
  const Array z = cr::zeros({10}, cr::float32).astype(cr::complex64) + one_one;
  EXPECT_EQ(z.get<std::complex<float>>(), std::vector(10, one_one));
}

TEST(tutorial, WorkSizes) {
  const cr::Program program = cr::Program::from_file(KERNELS "/work_sizes.cl");
  const auto run = [&](const char* name, const cr::NDRange& range, int dimension, Items start) {
    const Array out = cr::zeros(range.global[0] * range.global[1], cr::int32);
    program.kernel(name)(range, out, dimension);
    start.resize(static_cast<std::size_t>(out.size()));
    return same(items(out), start);
  };
  EXPECT_TRUE(run("global_size", {.global = {2, 3}, .local = {1, 1}}, 0, {2, 2}));
  EXPECT_TRUE(run("global_size", {.global = {2, 3}, .local = {1, 1}}, 1, {3, 3}));
  EXPECT_TRUE(run("local_size", {.global = {4, 6}, .local = {2, 3}}, 0, {2, 2, 2, 2}));
  EXPECT_TRUE(run("num_groups", {.global = {2, 12}, .local = {2, 3}}, 0, {1, 1}));
  EXPECT_TRUE(run("num_groups", {.global = {2, 12}, .local = {2, 3}}, 1, {4, 4}));
}

TEST(tutorial, ATaskAndEverythingIsReleased) {
  NOT_ON_RUSTICL("on llvmpipe ends a loop after 65,535 rounds");
  constexpr int count = 1920 * 1080;
  cl::Context context;
  {
    const cr::Queue queue(cr::default_device());
    context = cl::Context(cr::opencl::context(queue), true);
    const Array a = cr::full(count, 3.1415F, cr::float32, queue);
    const Array out = cr::empty_like(a);
    cr::Program::from_file(KERNELS "/task.cl", queue).kernel("multiply").task(a, a, out, count);
    EXPECT_TRUE(same(items(out), Items(count, 9.869022), 1e-6));
  }
  // Every queue, buffer, program and event holds its context, until the driver has retired it.
  const auto holders = [&] { return context.getInfo<CL_CONTEXT_REFERENCE_COUNT>(); };
  for (int patience = 1000; holders() > 1 && patience > 0; --patience)
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  EXPECT_EQ(holders(), 1U);
}

TEST(tutorial, TheHeadline) {
  constexpr int count = 9'000'000;
  const Array x = cr::arange(count, cr::float32) * 10;
  const Array y = cr::arange(count, cr::float32) / 20;
  cr::eval(x, y);

  const Meter meter;
  const Array z = cr::cos(cr::sin(x) * cr::sin(y));
  const Items fused = items(cr::pow(z, z));
  EXPECT_EQ(meter.launches(), 1U);

  const cr::Program program(R"(
    kernel void headline(global const float* x, global const float* y, global float* out) {
      const size_t i = get_global_id(0);
      const float z = cos(sin(x[i]) * sin(y[i]));
      out[i] = pow(z, z);
    })");
  const Array out = cr::empty_like(x);
  program.kernel("headline")(cr::NDRange{.global = count}, x, y, out);
  const Items by_hand = items(out);

  for (const Items& all : {fused, by_hand}) {
    EXPECT_TRUE(same({all[0], all[1], all[2], all[7], all[14], all[19]},
                     {1, 0.999631, 0.995867, 0.966201, 0.841198, 0.7733}, 1e-6));
  }
  EXPECT_TRUE(same(fused, by_hand, 1e-6));
}

} // namespace
