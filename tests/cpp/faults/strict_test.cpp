// What the specification lets a driver refuse, although PoCL and NVIDIA's driver do not.

#include "shim.hpp"
#include "support.hpp"

namespace {

class strict : public testing::Test {
protected:
  void SetUp() override { driver = {}; }
  void TearDown() override { driver = {}; }

  shim::Strictness& driver = shim::strictness();
};

TEST_F(strict, AContextOutlivesItsUses) {
  cr::Event event;
  {
    const cr::Queue queue(cr::default_device());
    EXPECT_ITEMS(cr::arange(5, queue) + 1, 1, 2, 3, 4, 5);
    event = queue.marker();
  }
  std::vector<float> host(1);
  stored({7}).get_async(host, {.wait_for = {event}}).wait();
  EXPECT_EQ(host[0], 7);
}

TEST_F(strict, AKernelsOwnLimitGivesASmallerGroup) {
  driver.group_limit = 128;
  const Items values = scattered(3000);
  const Array a = stored(values, cr::float32, -1, queue_with("schedule=gpu"));
  const double total = std::accumulate(values.begin(), values.end(), 0.0);
  EXPECT_ITEMS(cr::sum(a), total);
  EXPECT_ITEMS(cr::cumsum(a)(-1), total);
  EXPECT_ITEMS((a - cr::max(a))(0), values[0] - std::ranges::max(values));
  EXPECT_ITEMS(cr::sort(a)(0), std::ranges::min(values));
}

TEST_F(strict, ATransformKeepsToItsKernelsLimits) {
  if (cr::default_device().info().compute_capability > 0)
    GTEST_SKIP() << "NVIDIA's compiler fits each kernel to its work-groups";
  driver.group_limit = 128;
  Items pulse(4096);
  pulse[2048] = 1;
  Items wanted(pulse.size(), 1);
  for (std::size_t k = 1; k < wanted.size(); k += 2) wanted[k] = -1;
  const Array a = stored(pulse, cr::float32, -1, queue_with("schedule=gpu")).astype(cr::complex64);
  EXPECT_TRUE(same(items(cr::real(cr::fft::fft(a))), wanted, 1e-6));
}

TEST_F(strict, AUsedBufferIsCleared) {
  const Array places = stored({0, 2, 2}, cr::int32, -1, queue_with(""));
  for (int round = 0; round < 3; ++round) EXPECT_ITEMS(cr::bincount(places), 1, 0, 2);
}

TEST_F(strict, ALoopGoesOnIfItsBatchKernelDoesNotBuild) {
  driver.unbuildable = "kernel void batch(";
  const auto step = cr::compile([](const Array& a) { a(slice(1, {})) += a(0); });
  const Array a = stored({1, 0, 0}, cr::float32, -1, queue_with(""));
  step.repeat(400, a);
  const int refused = driver.refused_builds;
  EXPECT_GT(refused, 0);
  step.repeat(1600, a);
  EXPECT_EQ(driver.refused_builds, refused);
  EXPECT_ITEMS(a, 1, 2000, 2000);
}

TEST_F(strict, ALoopGoesOnIfItsPassDoesNotBuild) {
  driver.unbuildable = "kernel void stages(";
  const auto step = cr::compile([](const Array& a) { a(slice()) = cr::roll(a, 1, 0) + 1; });
  const cr::Queue queue = queue_with("all_hot=1");
  // Large enough for a pass to be worth it.
  const int side = queue.device().type() == cr::DeviceType::Cpu ? 1024 : 8192;
  const Array a = cr::zeros({side, side}, cr::float32, queue);
  step.repeat(100, a);
  queue.finish_builds();
  EXPECT_GT(driver.refused_builds, 0);
  step.repeat(100, a);
  EXPECT_TRUE(cr::all(a == 200).item<bool>());
}

TEST_F(strict, AKernelThatDoesNotBuildStaysInterpreted) {
  driver.unbuildable = "kernel void map_multiply_add(";
  for (const cr::Builds builds : {cr::Builds::Background, cr::Builds::Wait}) {
    const cr::Queue queue = queue_with("all_hot=1", builds);
    const Array a = stored(ramp(3000), cr::float32, -1, queue);
    for (std::size_t round = 1; round <= 3; ++round) {
      EXPECT_EQ(items(a * 2 + 1), ramp(3000, 1, 2));
      EXPECT_EQ(queue.stats().interpreted, round);
      queue.finish_builds();
      EXPECT_EQ(std::exchange(driver.refused_builds, 0) > 0, round == 1);
    }
  }
}

TEST_F(strict, KernelsAreBuiltIfTheInterpreterIsNot) {
  driver.unbuildable = "kernel void interpret(";
  const auto doubled = [](cr::Builds builds) {
    return items(stored(ramp(3000), cr::float32, -1, queue_with("schedule=cpu", builds)) * 2);
  };
  EXPECT_EQ(doubled(cr::Builds::Background), ramp(3000, 0, 2));
  EXPECT_ERROR(BuildError, "the interpreter kernel", doubled(cr::Builds::Never));
}

TEST_F(strict, TheInterpreterKeepsToItsOwnLimit) {
  driver.group_limit = 64;
  const Items values = scattered(3000);
  const cr::Queue queue = queue_with("schedule=gpu", cr::Builds::Never);
  const Array a = stored(values, cr::float32, -1, queue);
  EXPECT_ITEMS(cr::sum(a * 2), 2 * std::accumulate(values.begin(), values.end(), 0.0));
  EXPECT_GT(queue.stats().interpreted, 0U);
}

TEST_F(strict, StepsRunOneByOneIfTheirJointKernelDoesNotBuild) {
  driver.unbuildable = "kernel void joint(";
  const cr::Queue queue = queue_with("schedule=gpu,batches=0");
  const Array a = stored({1, 2}, cr::float32, -1, queue);
  const auto both = cr::compile([](Array x, const Array& y) {
    x += 1;
    return y * 2;
  });
  EXPECT_ITEMS(both(a, stored({3, 4, 5}, cr::float32, -1, queue)), 6, 8, 10);
  EXPECT_ITEMS(a, 2, 3);
  EXPECT_GT(driver.refused_builds, 0);
}

TEST_F(strict, NoKernelHasMoreArgumentsThanArePromised) {
  for (const auto& [bytes, promised] : {std::pair{"1024", 128U}, {"4096", 255U}}) {
    const cr::Queue queue = queue_with(std::string("max_argument_bytes=") + bytes);
    const Array row = stored(ramp(400), cr::int32, -1, queue);

    std::vector<Array> terms;
    terms.reserve(100);
    for (int k = 0; k < 100; ++k) terms.push_back(row(slice(k, k + 200, 2)) * k);
    for (; terms.size() > 1; terms.erase(terms.begin(), terms.begin() + 2))
      terms.push_back(terms[0] + terms[1]);
    EXPECT_EQ(items(terms[0])[0], 328350);
    EXPECT_LE(driver.most_arguments, promised);
  }
}

TEST_F(strict, AKernelThatWritesNeverGetsABufferAndItsSubBuffer) {
  const cr::Program program("kernel void move(global const float* from, global float* to) {"
                            "  to[get_global_id(0)] = from[get_global_id(0)] + 1; }");
  const Array a = stored(ramp(2048));
  program.kernel("move")(cr::NDRange{.global = 1024}, a(slice(1024)), a(slice(1024, {})));
  program.kernel("move")(cr::NDRange{.global = 1024}, a(slice(1024, {})), a(slice(1024)));
  EXPECT_FALSE(driver.saw_buffer_with_its_part);
  EXPECT_ITEMS(a(slice(1, {}, 1024)), 3, 2);
  EXPECT_ERROR(ValueError, "overlaps argument 1",
               program.kernel("move")(cr::NDRange{.global = 1024}, a, a(slice(1024, {}))));
}

TEST_F(strict, ADeviceBelowVersion12IsChosenOnlyByName) {
  const std::string name = cr::default_device().name();
  driver.version = "OpenCL 1.1 Mesa";
  EXPECT_ERROR(DeviceError, "older than the OpenCL 1.2", cr::find_device(""));
  EXPECT_EQ(cr::find_device(name).name(), name);
}

} // namespace
