#include "support.hpp"

#include <claret/solvers.hpp>

namespace {

TEST(compile, RecordsOnceAndWritesItsArguments) {
  const cr::Compiled step = cr::compile([](const Array& u, const Array& v, cr::Scalar dt) {
    u(slice(1, {})) += dt * v(slice(-1));
    return std::tuple{u, v * 2, dt};
  });
  const Array u = stored({1, 2, 3});
  const Array before = u + 0;
  Array v = stored({4, 8, 0});
  v = std::get<1>(step(u, v, 0.5));
  const auto [same_u, last_v, dt] = step.repeat(2, u, v, 0.25);
  same_u(0) = 9;
  EXPECT_TRUE(same(items(u), {9, 10, 19}));
  EXPECT_TRUE(same(items(last_v), {32, 64, 0}));
  EXPECT_TRUE(same(items(before), {1, 2, 3}));
  EXPECT_EQ(dt.real(), 0.25);
  EXPECT_EQ(step.recordings(), 1U);
  EXPECT_NE(step.explain(u, v, 1.0).find("kernel void"), std::string::npos);
}

TEST(compile, TakesVectorsAndPlainNumbers) {
  const auto heads = cr::compile([](const std::vector<Array>& arrays, int count) {
    std::vector<Array> parts;
    parts.reserve(arrays.size());
    for (const Array& array : arrays) parts.push_back(array(slice(count)) + 1);
    return std::pair(parts, count - 1);
  });
  const Array a = stored(ramp(4));
  EXPECT_TRUE(same(items(heads({a, a * 2}, 3).first.at(1)), {1, 3, 5}));
  EXPECT_TRUE(same(items(heads({a + 1, a}, 3).first.at(0)), {2, 3, 4}));
  EXPECT_EQ(heads.recordings(), 1U);
  EXPECT_TRUE(same(items(heads.repeat(3, {a}, 4).first.at(0)), {3, 4}));
}

TEST(compile, UsesCapturedArraysAndGeneratorsAfresh) {
  Array total = cr::zeros(6, cr::uint32);
  Array wanted = total.copy();
  cr::random::Generator captured(5);
  cr::random::Generator plain(5);
  const auto add = cr::compile([&] { total += captured.bits(6); });
  for (const std::uint64_t seed : {6U, 7U}) {
    add.repeat(200);
    for (int step = 0; step < 200; ++step) cr::eval(wanted += plain.bits(6));
    captured = plain = cr::random::Generator(seed);
  }
  EXPECT_TRUE(same(items(total), items(wanted)));
  EXPECT_EQ(add.recordings(), 1U);
}

TEST(compile, LoopsUntilAConditionHolds) {
  const auto step = cr::compile([](const Array& n, const Array& count, const cr::Scalar& factor) {
    return std::tuple{cr::where(n % 2 == 0, n >> 1, n * factor + 1), count + 1, factor};
  });
  const auto is_one = [](const Array& n, const Array&, const cr::Scalar&) { return n == 1; };
  const auto length = [&](const Array& start, std::int64_t limit, const cr::Scalar& factor) {
    return std::get<1>(step.repeat_until(is_one, limit, start, cr::zeros_like(start), factor));
  };
  for (const bool is_strict : {false, true}) {
    const auto nested = cr::compile(length, {.strict = is_strict});
    for (const auto& [start, steps] : {std::pair{871, 178}, {27, 111}, {2, 1}, {1, 0}}) {
      EXPECT_ITEMS(length(cr::full({}, start, cr::int32), 999, 3), 1. * steps);
      EXPECT_ITEMS(length(cr::full({}, start, cr::int32), 50, 3), std::min(1. * steps, 50.));
      EXPECT_ITEMS(nested(cr::full({}, start, cr::int32), 999, 3), 1. * steps);
    }
    EXPECT_ITEMS(nested(cr::full({}, 7, cr::int32), 999, 1), 4);
    EXPECT_EQ(nested.recordings(), 1U);
  }
  const cr::Profile profile;
  length(cr::full({}, 871, cr::int32), 999, 3);
  const auto entries = profile.entries();
  EXPECT_LT(std::ranges::find(entries, "download", &cr::ProfileEntry::name)->calls, 178U / 5);
}

TEST(compile, LoopsWriteWhatTheyCaptureAndMayDependOnTheHost) {
  const Array history = cr::zeros(40, cr::int32);
  const auto note = cr::compile([&](const Array& k) {
    history(k) = k * k;
    return k + 1;
  });
  const Array zero = cr::zeros({}, cr::int32);
  EXPECT_ITEMS(note.repeat_until([](const Array& k) { return k == 40; }, 99, zero), 40);
  EXPECT_ITEMS(history(slice(-2, {})), 38 * 38, 39 * 39);
  EXPECT_ITEMS(note.repeat_until([](const Array& k) { return k.item<int>() > 5; }, 99, zero), 6);
  EXPECT_ERROR(IndexError, "index 40",
               note.repeat_until([](const Array& k) { return k < 0; }, 99, zero));

  const auto count = cr::compile([](const Array& x, int k) { return std::pair{x * 2, k + 1}; });
  EXPECT_EQ(count.repeat_until([](const Array& x, int) { return x > 9; }, 99, zero + 1, 0).second,
            4);
}

TEST(compile, SolversWorkInside) {
  const Array a = 3 * cr::eye(20).astype(cr::float32) + 0.1;
  const auto solve = cr::compile([&](const Array& b) {
    const cr::sparse::Solution found = cr::sparse::cg(a, b);
    return std::pair{found.x, found.info};
  });
  for (const double scale : {1., 2., 4.}) {
    const auto [x, info] = solve(cr::full(20, 5 * scale, cr::float32));
    EXPECT_EQ(info, 0);
    EXPECT_NEAR(x(7).item<double>(), scale, 1e-4);
  }
  EXPECT_NE(solve.explain(cr::ones(20, cr::float32)).find("A loop with a condition"),
            std::string::npos);
}

TEST(compile, SmallStepsShareLaunches) {
  const auto step = cr::compile([](const Array& a) { return cr::roll(a, 1) + 1; });
  // A batch kernel is built only once a loop has run for a few hundred launches.
  const Array warm = step.repeat(400, stored(ramp(100)));
  const Meter meter;
  EXPECT_TRUE(same(items(step.repeat(1000, warm)), ramp(100, 1400)));
  EXPECT_LT(meter.launches(), 30U);
}

TEST(compile, SmallIndependentStepsShareAJointLaunch) {
  const cr::Queue queue = queue_with("schedule=gpu,batches=0");
  const Array first = stored(ramp(700), cr::float32, -1, queue);
  const Array second = stored(ramp(30), cr::float32, -1, queue);
  const auto step = cr::compile([](Array a, const Array& b) {
    a += 1;
    return b * 2;
  });
  cr::eval({step(first, second), first});
  const Meter meter(queue);
  const Array doubled = step(first, second);
  EXPECT_EQ(meter.launches(), 1U);
  EXPECT_TRUE(same(items(first), ramp(700, 2)));
  EXPECT_TRUE(same(items(doubled), ramp(30, 0, 2)));
}

TEST(compile, ThreadsShareRecordings) {
  const Array shared = stored(ramp(8)) + 1;
  const auto add = cr::compile([&](const Array& a, cr::Scalar n) { return a * n + shared; });
  const auto work = [&](int n) {
    Array result;
    for (int call = 0; call < 50; ++call) result = add(stored(ramp(8)), n);
    return same(items(result), ramp(8, 1, n + 1));
  };
  auto other = std::async(std::launch::async, work, 2);
  EXPECT_TRUE(work(3));
  EXPECT_TRUE(other.get());
}

float add_one_and_read(Array a) {
  a += 1;
  return a(0).item<float>();
}

TEST(compile, RunsAFunctionThatReadsItemsAsPlainCode) {
  const auto step = cr::compile([](const Array& a) { return add_one_and_read(a); });
  const Array a = stored({1, 2});
  testing::internal::CaptureStderr();
  EXPECT_EQ(step(a), 2);
  EXPECT_EQ(step(a), 3);
  const std::string warnings = testing::internal::GetCapturedStderr();
  EXPECT_TRUE(same(items(a), {3, 4}));
  EXPECT_EQ(std::ranges::count(warnings, '\n'), 1) << warnings;
}

TEST(compile, StrictlyRefusesToReadItemsAndChangesNothing) {
  const auto step =
      cr::compile([](const Array& a) { return add_one_and_read(a); }, {.strict = true});
  const Array a = stored({1, 2});
  EXPECT_THROW(step(a), cr::ValueError);
  EXPECT_TRUE(same(items(a), {1, 2}));
}

TEST(compile, RefusesToKeepAComputedArray) {
  Array momentum = stored({1, 2});
  const auto step = cr::compile([&](const Array& g) { momentum = momentum * 0.5 + g; });
  EXPECT_THROW(step(stored({1, 1})), cr::ValueError);
}

TEST(compile, FollowsACapturedArrayThatIsRebound) {
  Array weights = stored({1, 2});
  const auto step = cr::compile([&](const Array& a) { return a * weights; });
  const Array a = stored({3, 4});
  for (int call = 0; call < 2; ++call) EXPECT_TRUE(same(items(step(a)), {3, 8}));
  weights = stored({5, 6});
  EXPECT_TRUE(same(items(step(a)), {15, 24}));
}

} // namespace
