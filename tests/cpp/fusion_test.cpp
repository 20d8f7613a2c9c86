// How many kernels plain array code takes, and how much memory.

#include "support.hpp"

namespace {

constexpr int side = 4096;

Array uniform(const cr::Shape& shape, std::uint64_t seed = 0) {
  Array values = cr::random::Generator(seed).uniform(0.5, 1.5, shape, cr::float32);
  cr::eval(values);
  return values;
}

Array softmax(const Array& m, int axis = 1) {
  const Array e = cr::exp(m - cr::max(m, axis, cr::keepdims));
  return e / cr::sum(e, axis, cr::keepdims);
}

/// Applies `change` to each row of a matrix on the host.
Items by_row(const Array& m, void (*change)(std::span<double>)) {
  Items values = items(m);
  const auto width = static_cast<std::size_t>(m.shape(1));
  for (std::size_t k = 0; k < values.size(); k += width)
    change(std::span(values).subspan(k, width));
  return values;
}

void softmax_on_host(std::span<double> row) {
  for (double& item : row) item = std::exp(item);
  const double total = std::reduce(row.begin(), row.end());
  for (double& item : row) item /= total;
}

void layer_norm_on_host(std::span<double> row) {
  const auto count = static_cast<double>(row.size());
  const double mean = std::reduce(row.begin(), row.end()) / count;
  for (double& item : row) item -= mean;
  const double variance = std::inner_product(row.begin(), row.end(), row.begin(), 0.0) / count;
  for (double& item : row) item /= std::sqrt(variance + 1e-5);
}

TEST(fusion, SoftmaxIsOneKernel) {
  const Array m = uniform({side, side});
  const Meter meter;
  const Items got = items(softmax(m));
  EXPECT_EQ(meter.launches(), 1U);
  EXPECT_EQ(meter.peak(), static_cast<std::size_t>(m.nbytes()));
  EXPECT_TRUE(same(got, by_row(m, softmax_on_host), 1e-6 / side));
}

TEST(fusion, LayerNormIsOneKernel) {
  const Array m = uniform({side, side});
  const Meter meter;
  const Array centred = m - cr::mean(m, 1, cr::keepdims);
  const Array variance = cr::mean(centred * centred, 1, cr::keepdims);
  const Items got = items(centred / cr::sqrt(variance + 1e-5));
  EXPECT_EQ(meter.launches(), 1U);
  EXPECT_TRUE(same(got, by_row(m, layer_norm_on_host), 2e-6));
}

TEST(fusion, SoftmaxOfAnyShape) {
  for (const cr::Shape& shape :
       std::vector<cr::Shape>{{1, 300'001}, {5000, 3}, {70, 101}, {300, 20'001}}) {
    const Array m = uniform(shape);
    const Items wanted = by_row(m, softmax_on_host);
    const double tolerance = 1e-6 * std::ranges::max(wanted);
    EXPECT_TRUE(same(items(softmax(m)), wanted, tolerance)) << shape;
    const Array columns = m.transpose().copy();
    cr::eval(columns);
    EXPECT_TRUE(same(items(softmax(columns, 0).transpose()), wanted, tolerance)) << shape;
  }
}

TEST(fusion, ASquaredDistanceHasNoTemporary) {
  const Array a = stored(scattered(1 << 18, 1));
  const Array b = stored(scattered(1 << 18, 2));
  const Meter meter;
  const Items got = items(cr::sum((a - b) * (a - b)));
  EXPECT_LE(meter.launches(), 2U);
  EXPECT_LT(meter.peak(), static_cast<std::size_t>(a.nbytes()) / 100);

  const Items difference = items(a - b);
  EXPECT_EQ(got[0],
            std::inner_product(difference.begin(), difference.end(), difference.begin(), 0.0));
}

Array neighbours(const Array& m) {
  const cr::Slice before = slice(0, -2);
  const cr::Slice inner = slice(1, -1);
  const cr::Slice after = slice(2, {});
  return m(inner, inner) + m(before, inner) + m(after, inner) + m(inner, before) + m(inner, after);
}

TEST(fusion, AStencilIntoAViewIsOneKernel) {
  constexpr int n = 301;
  const Items start = scattered(std::int64_t{n} * n);
  const Array m = stored(start, cr::float32, {n, n});
  const Array out = stored(start, cr::float32, {n, n});
  const Meter meter;
  out(slice(1, -1), slice(1, -1)) = 0.25 * neighbours(m);
  const Items got = items(out);
  EXPECT_EQ(meter.launches(), 1U);
  EXPECT_EQ(meter.peak(), 0U);

  Items wanted = start;
  for (std::size_t k = n; k + n < start.size(); ++k) {
    if (k % n == 0 || k % n == n - 1) continue;
    wanted[k] = 0.25 * (start[k] + start[k - n] + start[k + n] + start[k - 1] + start[k + 1]);
  }
  EXPECT_TRUE(same(got, wanted));
}

TEST(fusion, RepeatedStencilsDoNotGrowExponentially) {
  NEEDS_DOUBLES();
  Array m = cr::ones({64, 64}, cr::float64);
  const Meter meter;
  for (int step = 0; step < 20; ++step) m = neighbours(m);
  EXPECT_EQ(items(m), Items(24UL * 24, std::pow(5, 20)));
  EXPECT_LE(meter.launches(), 20U);
  EXPECT_LE(meter.builds(), 5U);
}

TEST(fusion, ALongLoopStopsCompilingAndHoldsFlatMemory) {
  NEEDS_DOUBLES();
  Array x = stored(Items(10'000, 1), cr::float64);
  double wanted = 1;
  const Meter meter;
  for (int step = 0; step < 60'000; ++step) {
    x = x * 0.5 + step * 0.001;
    wanted = wanted * 0.5 + step * 0.001;
  }
  EXPECT_GT(meter.launches(), 0U);
  // One kernel for the steps, and one each that lets them share a launch or a pass.
  EXPECT_LE(meter.builds(), 3U);
  EXPECT_LE(meter.peak(), 2 * x.nbytes());
  EXPECT_EQ(items(x), Items(10'000, wanted));
}

TEST(fusion, ALoopThatReadsAnItemAtEachStepStopsCompiling) {
  NOT_ON_RUSTICL("allows each kernel only small work-groups, so each is built twice");
  for (const bool reduces : {true, false}) {
    Array x = reduces ? cr::zeros({1000}, cr::float32) : cr::arange(1000, cr::float32);
    const Meter meter;
    for (int step = 1; step <= 40; ++step) {
      x += 1;
      ASSERT_EQ((reduces ? cr::min(x) : Array(x(0))).item<float>(), step);
    }
    EXPECT_LE(meter.builds(), 4);
  }
}

TEST(fusion, ANewSizeOrScalarBuildsNothing) {
  items(stored(ramp(1000)) * 3 - 1);
  const Meter meter;
  for (const int count : {999, 4096, 100'001}) {
    EXPECT_EQ(items(stored(ramp(count)) * 2 - count), ramp(count, -count, 2));
  }
  EXPECT_EQ(meter.builds(), 0U);
}

TEST(fusion, KernelsThatDifferOnlyInSharingAreNotConfused) {
  for (const bool twice_w : {true, false}) {
    const Array u = stored({4}) + 5;
    const Array w = stored({1}) + 5;
    EXPECT_EQ(items(u * w - (twice_w ? w : u)), Items{twice_w ? 48.0 : 45.0});
  }
}

TEST(fusion, OutputsOfOneShapeShareAKernel) {
  const Array a = stored(ramp(100));
  const Array twice = a * 2;
  const Array more = twice + 1;
  const Meter meter;
  cr::eval(twice, more);
  EXPECT_EQ(items(twice), ramp(100, 0, 2));
  EXPECT_EQ(items(more), ramp(100, 1, 2));
  EXPECT_EQ(meter.launches(), 1U);
}

TEST(fusion, AReductionIsNeverComputedTwice) {
  const Array m = stored(ramp(6), cr::float32, {2, 3});
  const Array totals = cr::sum(m, 1, cr::keepdims);
  EXPECT_ITEMS(m - totals, -3, -2, -1, -9, -8, -7);
  const Meter meter;
  EXPECT_ITEMS(totals, 3, 12);
  EXPECT_EQ(meter.launches(), 0U);
}

TEST(fusion, ADyingInputGivesItsBufferToTheOutput) {
  Array a = stored(ramp(100'000));
  const Meter meter;
  a = std::move(a) + 1;
  EXPECT_EQ(items(a), ramp(100'000, 1));
  EXPECT_EQ(meter.peak(), 0U);
}

TEST(fusion, ASliceOfAPendingValueIsComputedAlone) {
  const Array huge = cr::arange(std::int64_t{1} << 40) * 3;
  EXPECT_ITEMS(huge(slice(-2, {})), 3 * (0x1p40 - 2), 3 * (0x1p40 - 1));
}

TEST(fusion, ExplainShowsTheKernelsAndRunsNone) {
  const Array m = stored(ramp(6), cr::float32, {2, 3});
  const Array result = cr::sum(m, 0) * cr::sum(m);
  const Meter meter;
  const std::string text = cr::explain(result);
  EXPECT_EQ(meter.launches() + meter.builds(), 0U);
  EXPECT_NE(text.find("// 2 kernels on"), std::string::npos) << text;
  EXPECT_NE(text.find("it is a reduction whose rows are not those of its reader"),
            std::string::npos);
  EXPECT_NE(text.find("kernel void reduce_add"), std::string::npos);
  EXPECT_ITEMS(result, 45, 75, 105);
  EXPECT_EQ(meter.launches(), 2U);
}

} // namespace
