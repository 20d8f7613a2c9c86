// Devices, queues and events.

#include "support.hpp"

namespace {

TEST(devices, AreListedBestFirst) {
  const std::vector<cr::Device> all = cr::devices();
  std::size_t on_platforms = 0;
  for (const cr::Platform& platform : cr::platforms()) on_platforms += platform.devices.size();
  EXPECT_EQ(all.size(), on_platforms);
  EXPECT_TRUE(std::ranges::is_partitioned(
      all, [](const cr::Device& device) { return device.type() == cr::DeviceType::Gpu; }));
}

TEST(devices, AreFoundByIndexKindOrName) {
  const cr::Device best = cr::devices().front();
  std::string shouted = best.name();
  std::ranges::transform(shouted, shouted.begin(), ::toupper);
  EXPECT_EQ(cr::find_device("0"), best);
  EXPECT_EQ(cr::find_device(shouted), best);
  EXPECT_EQ(cr::find_device(best.type() == cr::DeviceType::Gpu ? "gpu" : "cpu"), best);
  EXPECT_ERROR(DeviceError, best.name(), cr::find_device("abacus"));
}

TEST(devices, TheDefaultQueueCanBeReplaced) {
  const cr::Queue before = cr::default_queue();
  const cr::Queue other(cr::default_device());
  cr::set_default_queue(other);
  EXPECT_EQ(cr::zeros({1}).queue(), other);
  cr::set_default_queue(before);
  EXPECT_ERROR(ValueError, "'speed=11' is none of", queue_with("speed=11"));
}

TEST(devices, TwoWorkSideBySide) {
  const std::vector<cr::Device> all = cr::devices();
  if (all.size() < 2) GTEST_SKIP() << "there is only one device";
  const cr::Queue second = cr::default_queue(all[1]);
  const Array here = cr::arange(4, cr::int32, cr::default_queue(all[0])) * 2;
  const Array there = here.to(second) + 1;
  EXPECT_EQ(there.queue().device(), all[1]);
  EXPECT_ERROR(ValueError, ".to(queue)", here + there);
  EXPECT_ITEMS(here + there.to(here.queue()), 1, 5, 9, 13);
  const cr::Program program("kernel void f(global int* p) { *p = 7; }", second);
  EXPECT_ERROR(ValueError, ".to(queue)", program.kernel("f").task(here));
  program.kernel("f").task(there, cr::EnqueueOptions{{here.queue().marker()}});
  EXPECT_ITEMS(there, 7, 3, 5, 7);
}

TEST(devices, FastMathIsAnOption) {
  const Array x = stored({3}, cr::float32, 1, cr::Queue(cr::default_device(), {.fast_math = true}));
  EXPECT_NE(cr::explain(x * x + x).find("FP_CONTRACT ON"), std::string::npos);
  EXPECT_NE(cr::explain(stored({3}) * 2 + 1).find("FP_CONTRACT OFF"), std::string::npos);
  EXPECT_ITEMS(x * x + x, 12);
}

TEST(devices, EventsHaveTimesAndCanBeWaitedFor) {
  const char* const source = "kernel void count(global int* p) { p[get_global_id(0)] += 1; }";
  const cr::Queue other(cr::default_device());
  const Array here = cr::zeros({1 << 20}, cr::int32);
  const Array there = cr::zeros({1}, cr::int32, other);
  const cr::Event first = cr::Program(source).kernel("count")(cr::NDRange{.global = 1 << 20}, here);
  const cr::Event second =
      cr::Program(source, other).kernel("count").task(there, cr::EnqueueOptions{{first}});
  second.wait();
  EXPECT_TRUE(first.is_complete());
  const cr::EventTimes times = first.times();
  EXPECT_LE(times.queued, times.submitted);
  EXPECT_LE(times.submitted, times.started);
  EXPECT_LT(times.started, times.ended);
  EXPECT_EQ(first.duration(), times.ended - times.started);
  EXPECT_TRUE(cr::Event().is_complete());
}

} // namespace
