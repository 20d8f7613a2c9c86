// Long work is cut into launches that a display's watchdog allows. The traits lower the bounds, so
// that small problems are cut.

#include "support.hpp"

#include <claret/signal.hpp>

namespace {

/// Numbers whose sums round, so that any change in the order of the arithmetic shows.
Array inexact(const cr::Shape& shape, const cr::Queue& queue) {
  Items values = scattered(std::reduce(shape.begin(), shape.end(), 1L, std::multiplies()));
  for (double& value : values) value /= 7;
  return stored(values, cr::float32, shape, queue);
}

void expect_same_bits_from_more_launches(const std::string& bound,
                                         Array (*compute)(const cr::Queue&)) {
  const auto run = [&](const std::string& traits) {
    const cr::Queue queue = queue_with("schedule=gpu,compute_units=1," + traits);
    const Items result = items(compute(queue));
    return std::pair(result, queue.stats().launches);
  };
  const auto [whole, few] = run("");
  const auto [cut, many] = run(bound);
  EXPECT_TRUE(std::ranges::all_of(whole, [](double item) { return std::isfinite(item); }));
  EXPECT_EQ(cut, whole);
  EXPECT_GT(many, few + 2);
}

TEST(watchdog, ASumOverAllPairsIsSliced) {
  expect_same_bits_from_more_launches("max_launch_work=100000", [](const cr::Queue& queue) {
    const Array x = inexact({301}, queue);
    const Array gaps = x(slice(), cr::newaxis) - x;
    return cr::sum(gaps / (gaps * gaps + 1), 1);
  });
}

TEST(watchdog, AWriteInPlaceIsSliced) {
  expect_same_bits_from_more_launches("max_launch_work=3000", [](const cr::Queue& queue) {
    Array x = inexact({5001}, queue);
    x *= x + 1;
    return x;
  });
}

TEST(watchdog, ACompiledFunctionIsSliced) {
  expect_same_bits_from_more_launches("max_launch_work=3000", [](const cr::Queue& queue) {
    const auto step = cr::compile([](const Array& x) { return cr::roll(x, 1) * 0.3F + x; });
    return step.repeat(3, inexact({5001}, queue));
  });
}

TEST(watchdog, AProductIsSliced) {
  expect_same_bits_from_more_launches("max_launch_work=100000", [](const cr::Queue& queue) {
    return cr::matmul(inexact({20, 40, 30}, queue), inexact({30, 50}, queue));
  });
}

TEST(watchdog, ABandedSolveGoesInStretches) {
  expect_same_bits_from_more_launches("max_item_work=1000", [](const cr::Queue& queue) {
    const Array weights = stored({1, 3, 4, 1}, cr::float32, {4, 1}, queue);
    return cr::linalg::solve_banded(2, 1, (inexact({4, 70}, queue) + 0.1F) * weights,
                                    inexact({70, 3}, queue));
  });
}

TEST(watchdog, AFilterOfHighOrderGoesInStretches) {
  expect_same_bits_from_more_launches("max_item_work=10000", [](const cr::Queue& queue) {
    const Array a = inexact({40}, queue) / 100;
    a(0) = 1;
    return cr::signal::lfilter(a(0), a, inexact({2, 200}, queue)).y;
  });
}

TEST(watchdog, LongRowsAreCutIntoParts) {
  const cr::Queue queue = queue_with("schedule=gpu,compute_units=1,max_item_work=64");
  const Array row = stored(ramp(600), cr::float32, -1, queue);
  const Array tall = stored(Items(600 * 4096UL, 1), cr::float32, {600, 4096}, queue);
  const Array sums = cr::sum(tall * row(slice(), cr::newaxis), 0);
  EXPECT_NE(cr::explain(sums).find("in parts"), std::string::npos);
  EXPECT_EQ(items(sums), Items(4096, 599 * 300));

  const Array running = cr::cumsum(tall, 0);
  EXPECT_NE(cr::explain(running).find("a stage of"), std::string::npos);
  EXPECT_EQ(items(running(slice(), -1)), ramp(600, 1));

  const Array product = cr::matmul(tall(slice(), slice(70)).transpose(), tall(slice(), slice(70)));
  EXPECT_NE(cr::explain(product).find("reduce(add)"), std::string::npos);
  EXPECT_EQ(items(product), Items(70 * 70UL, 600));
}

// Each row has far more steps than llvmpipe allows a work-item, and there are enough to fill it.
TEST(watchdog, AVeryLongReductionIsWhole) {
  const cr::Queue queue = queue_with("schedule=gpu,compute_units=1,max_work_group_size=1");
  const Array rows = stored(ramp(2048), cr::int32, {2048, 1}, queue);
  const Array columns = stored(ramp(70'000), cr::int32, -1, queue);
  EXPECT_EQ(items(cr::max(rows + columns, 1)), ramp(2048, 69'999));
}

TEST(watchdog, ALoopThatTheDriverCutsShortIsAnError) {
  const cr::Function walk("int n", "uint x", "x = 0; for (int k = 0; k < n; ++k) x = x * 5 + 1;");
  const auto on_host = [](int rounds) {
    std::uint32_t x = 0;
    for (int k = 0; k < rounds; ++k) x = x * 5 + 1;
    return static_cast<double>(x);
  };
  if (cr::default_device().name().starts_with("llvmpipe")) {
    EXPECT_ERROR(DeviceError, "65,535 rounds", walk(cr::to_device({1'000'000})).finish());
  } else {
    EXPECT_ITEMS(walk(cr::to_device({1'000'000})), on_host(1'000'000));
  }
  EXPECT_ITEMS(walk(cr::to_device({10'000})), on_host(10'000));
}

} // namespace
