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

} // namespace
