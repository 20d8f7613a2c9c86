// Users' snippets, as C++ calls them. tests/python/test_functions.py compares more with NumPy.

#include "support.hpp"

namespace {

TEST(functions, FuseWithTheOpsAroundThem) {
  const cr::Function gap("T a, T b", "T c", "a > b ? a - b : b - a");
  const Array a = stored(ramp(100'000), cr::int32);
  const Array b = stored({50'000}, cr::int32);
  const Meter meter;
  EXPECT_EQ(cr::sum(gap(a, b) * 2).item<std::int64_t>(), 5'000'000'000);
  EXPECT_LE(meter.launches(), 2U);
  EXPECT_LT(meter.peak(), 100'000U);
}

TEST(functions, SeveralOutputsComeFromOneLaunch) {
  const cr::Function order("T a, T b", "T low, T high", "low = min(a, b); high = max(a, b);",
                           {.name = "order"});
  const Array a = stored({1, 5, 3});
  const Meter meter;
  const auto [low, high] = order.outputs<2>(a(slice({}, {}, -1)), 2);
  EXPECT_NE(cr::explain(low).find("ops:      order\n"), std::string::npos);
  EXPECT_ITEMS(low, 2, 2, 1);
  EXPECT_ITEMS(high, 3, 5, 2);
  EXPECT_EQ(meter.launches(), 1U);
  EXPECT_ERROR(TypeError, "order: has 2 outputs, not 1; call outputs<2>()", order(a, a));
}

TEST(functions, ResultsOutliveTheFunctionAndLaterWrites) {
  Array a = stored({1, 2, 3, 4});
  const Array b = cr::Function("T a, T b, T c, T d", "T e", "a + b + c + d")(1, 2, 3, a);
  a(1) = 100;
  EXPECT_ITEMS(b, 7, 8, 9, 10);
}

TEST(functions, ALongLoopOfThemIsCut) {
  const cr::Function step("T a, T b", "T c, T d", "c = b; d = (a + b) % 1000;");
  Array a = stored({0, 0}, cr::int32, -1, queue_with("max_depth=4"));
  Array b = a + 1;
  for (int k = 0; k < 40; ++k) std::tie(a, b) = std::tuple_cat(step.outputs<2>(a, b));
  EXPECT_ITEMS(a, 155, 155); // the 40th Fibonacci number is 102334155
}

TEST(functions, ReduceAndScan) {
  const Array m = stored({3, 0, 4, 0, 5, 12}, cr::float32, {2, 3});
  const cr::Reduction norm("hypot(a, b)", 0);
  EXPECT_TRUE(same(items(norm(m, 1)), {5, 13}, 1e-5));
  EXPECT_SHAPE(norm(m, cr::keepdims), 1, 1);
  const cr::Scan last_nonzero("b != 0 ? b : a", 0);
  EXPECT_ITEMS(last_nonzero.inclusive(m), 3, 3, 4, 4, 5, 12);
  EXPECT_ITEMS(last_nonzero.exclusive(m, 1), 0, 3, 3, 0, 0, 5);
  EXPECT_ERROR(AxisError, "scan: ", last_nonzero.inclusive(m, 2));
}

TEST(functions, AProfileNamesThem) {
  const Array a = stored({1, 2});
  cr::Profile profile;
  cr::eval(cr::Function("T a", "T b", "-a", {.name = "flip"})(a) + 1);
  profile.stop();
  const cr::ProfileEntry entry = profile.entries().front();
  EXPECT_EQ(std::tuple(entry.name, entry.ops, entry.calls, entry.bytes),
            std::tuple("map_flip_add", "flip, add", 1U, 16U));
}

} // namespace
