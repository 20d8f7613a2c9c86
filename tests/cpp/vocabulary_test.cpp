// The C++ spellings of indexing by arrays and of the algorithms. The Python tests compare their
// results with NumPy's at length.

#include "support.hpp"

namespace {

constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

TEST(vocabulary, ArraysAndMasksPickAndWrite) {
  const Array m = stored(ramp(12), cr::int32, {3, 4});
  const Array rows = cr::to_device({2, 0, 2});
  EXPECT_ITEMS(m(rows, 1), 9, 1, 9);
  EXPECT_ITEMS(m(slice(1, {}), std::vector{-1, 0}) * 2, 14, 8, 22, 16);
  EXPECT_ITEMS(cr::sum(m(m > 8)), 30);
  EXPECT_EQ(m(rows, rows).get<int>(), (std::vector{10, 0, 10}));

  m(rows, 0) = cr::to_device({20, 21, 22});
  m(rows, 1) += 100;
  m(std::vector{1}, 0) = m(std::vector{0}, 3);
  cr::Ufunc("add").at(m, {rows, 2}, 100);
  EXPECT_ITEMS(m, 21, 101, 102, 3, 3, 5, 6, 7, 22, 109, 210, 11);
  EXPECT_ERROR(IndexError, "3 is out of range", m(std::vector{3}) = 0);
}

TEST(vocabulary, AMaskedWriteOfOneValueStaysOnTheDevice) {
  const Array a = stored({1, -2, 3, -4});
  const Meter meter;
  a(a < 0) = 0;
  EXPECT_EQ(meter.launches(), 0);
  EXPECT_ITEMS(a * 2, 2, 0, 6, 0);
  EXPECT_EQ(meter.launches(), 1);
}

TEST(vocabulary, ARunningSumKeepsItsViewsOffset) {
  EXPECT_ITEMS(cr::cumsum(stored(ramp(6))(slice(3, {}))), 3, 7, 12);
}

TEST(vocabulary, NaNSortsLast) {
  const Array a = stored({4, 8, not_a_number, -2, 6});
  EXPECT_ITEMS(cr::sort(a), -2, 4, 6, 8, not_a_number);
  EXPECT_ITEMS(cr::argsort(a, -1, {.descending = true}), 2, 1, 4, 0, 3);
}

TEST(vocabulary, ProductsOfEmptyMatricesAreZeros) {
  const Array product = cr::matmul(cr::ones({2, 0}, cr::float32), cr::ones({0, 3}, cr::float32));
  EXPECT_SHAPE(product, 2, 3);
  EXPECT_ITEMS(product, 0, 0, 0, 0, 0, 0);
}

TEST(vocabulary, SetsAndStatistics) {
  const Array a = stored({3, 1, 3, 7, 1, 3}, cr::int32);
  const cr::Unique found = cr::unique_all(a);
  EXPECT_ITEMS(found.values, 1, 3, 7);
  EXPECT_ITEMS(found.indices, 1, 0, 3);
  EXPECT_ITEMS(found.inverse_indices, 1, 0, 1, 2, 0, 1);
  EXPECT_ITEMS(cr::unique_counts(a).counts, 2, 3, 1);
  EXPECT_ITEMS(cr::take(cr::unique_values(a), cr::unique_inverse(a).inverse_indices), 3, 1, 3, 7, 1,
               3);
  EXPECT_ITEMS(cr::std(a), 2);
  EXPECT_ITEMS(cr::quantile(a, 0.5), 3);
  EXPECT_ITEMS(cr::histogram(a, 2).counts, 5, 1);
}

TEST(vocabulary, TheDtypeOfAQuantileFollowsItsFractions) {
  const Array a = stored({3, 1, 7}, cr::int16);
  cr::Fractions ends{0, 1};
  EXPECT_EQ(cr::quantile(a, ends).dtype(), a.queue().default_float());
  ends.dtype = cr::int64;
  EXPECT_EQ(cr::quantile(a, ends).dtype(), cr::int16);
  EXPECT_EQ(cr::percentile(a, ends).dtype(), a.queue().default_float());
  ends.dtype = cr::float32;
  ends.is_weak = false;
  EXPECT_EQ(cr::quantile(a, ends).dtype(), cr::float32);
  EXPECT_ITEMS(cr::percentile(a, {50, 75}), 3, 5);
  EXPECT_ITEMS(cr::nanpercentile(stored({3, NAN, 7}), 50), 5);
}

TEST(vocabulary, NumbersBecomeComplexAndRealAgain) {
  const Array sorted = cr::sort_complex(stored({3, 1, 7}, cr::int16));
  EXPECT_EQ(sorted.dtype(), cr::complex64);
  EXPECT_ITEMS(cr::real_if_close(sorted + std::complex(0.0, 1e-6)), 1, 3, 7);
  EXPECT_EQ(cr::real_if_close(sorted + std::complex(0.0, 1e-6), 1e-7).dtype(), cr::complex64);
}

TEST(vocabulary, PlanningATransformKeepsTheLocale) {
  const std::string before = std::setlocale(LC_ALL, nullptr);
#ifndef _WIN32
  ASSERT_NE(std::setlocale(LC_ALL, "C.UTF-8"), nullptr);
#else
  ASSERT_NE(std::setlocale(LC_ALL, "German"), nullptr);
#endif
  const std::string chosen = std::setlocale(LC_ALL, nullptr);
  EXPECT_TRUE(same(items(cr::real(cr::fft::rfft(stored({1, 2, 3, 4})))), {10, -2, -2}, 1e-6));
  EXPECT_EQ(std::setlocale(LC_ALL, nullptr), chosen);
  std::setlocale(LC_ALL, before.c_str());
}

TEST(vocabulary, HasNumPysMethodsAndNames) {
  const Array m = stored({1, -2, 3, -4, 5, -6}, cr::float32, {2, 3});
  EXPECT_ITEMS(m.T().flatten(), 1, -4, -2, 5, 3, -6);
  EXPECT_FALSE(cr::may_share_memory(m.flatten(), m));
  EXPECT_ITEMS(m.clip(-1, 2).cumsum(1), 1, 0, 2, -1, 1, 0);
  EXPECT_ITEMS(m.dot(m(0)), 14, -32);
  EXPECT_SHAPE(m(slice(1)).squeeze(), 3);
  EXPECT_ITEMS(m(m > 0).sum(), 9);
  EXPECT_ITEMS(m(cr::to_device({1, 1})).max(0), -4, 5, -6);
  EXPECT_ITEMS(cr::power(cr::absolute(m(0)), 2) + cr::arctan2(0, 1), 1, 4, 9);
}

TEST(vocabulary, OptionsAreNeverTakenForAxes) {
  const Array m = stored({-1, -3, -5, -7}, cr::float32, {2, 2});
  EXPECT_ITEMS(cr::max(m, {.initial = 0}), 0);
  EXPECT_ITEMS(cr::var(m, {.correction = 2}), 10);
  EXPECT_ITEMS(m.var({.correction = 2}), 10);
  EXPECT_ITEMS(m.sum({1}), -4, -12);
  EXPECT_SHAPE(m.sum({}), 2, 2);
}

TEST(vocabulary, GridsAreTakenApart) {
  const auto [x, y] = cr::meshgrid(cr::arange(3), cr::arange(2));
  EXPECT_ITEMS(x + 10 * y, 0, 1, 2, 10, 11, 12);
  const auto [i, j] = cr::meshgrid({cr::arange(3), cr::arange(2)}, {.cartesian = false});
  EXPECT_ITEMS(i + 10 * j, 0, 10, 1, 11, 2, 12);
  EXPECT_SHAPE(cr::stack(cr::meshgrid({x(0), x(0), x(0)})), 3, 3, 3, 3);
}

TEST(vocabulary, ADtypeFollowsTheOtherArguments) {
  const cr::DType f = cr::float16;
  const Array like = cr::arange(2);
  for (const Array& made :
       {cr::linspace(0, 1, 3, f), cr::logspace(0, 1, 3, f), cr::geomspace(1, 4, 3, f),
        cr::eye(2, f), cr::tri(2, f, {.k = 1}), cr::empty_like(like, f), cr::zeros_like(like, f),
        cr::ones_like(like, f), cr::full_like(like, 2, f), cr::fft::fftfreq(4, f),
        cr::fft::rfftfreq(4, f), cr::to_device({1, 2}, f), cr::to_device({{1, 2}, {3, 4}}, f)})
    EXPECT_EQ(made.dtype(), f);
  EXPECT_ITEMS(cr::to_device(Items{0.5, 2}, {2, 1}, cr::float32, queue_with("doubles=0")), 0.5, 2);
}

} // namespace
