// Making arrays, viewing them and moving their items.

#include "support.hpp"

#include <iomanip>
#include <sstream>

namespace {

TEST(arrays, Attributes) {
  const Array c = cr::zeros({2, 3, 4}, cr::int16);
  EXPECT_EQ(c.strides(), (cr::Strides{24, 8, 2}));
  EXPECT_EQ(c.shape(-1), 4);
  const Array f = cr::zeros({2, 3, 4}, cr::int16, {.order = cr::Order::F});
  EXPECT_EQ(f.strides(), (cr::Strides{2, 4, 12}));
  EXPECT_TRUE(f.is_contiguous(cr::Order::F));
  EXPECT_FALSE(f.is_contiguous());
  EXPECT_EQ(c(1, slice({}, {}, -1)).offset(), 40);
  EXPECT_EQ(cr::zeros({}).dtype(), cr::default_queue().default_float());
  EXPECT_EQ(cr::full({2}, 7).dtype(), cr::int64);
}

TEST(arrays, FortranOrder) {
  const Array f = cr::to_device(std::vector{0, 3, 1, 4, 2, 5}, {2, 3}, {.order = cr::Order::F});
  EXPECT_EQ(items(f), ramp(6));
  EXPECT_ITEMS(f.ravel(cr::Order::F), 0, 3, 1, 4, 2, 5);
  EXPECT_ITEMS(f.reshape({3, 2}, cr::Order::F), 0, 4, 3, 2, 1, 5);

  const Array a = cr::arange(6).reshape(2, 3);
  const Array sum = a + a.copy(cr::Order::F);
  EXPECT_TRUE(sum.is_contiguous());
  EXPECT_EQ(items(sum), ramp(6, 0, 2));
  EXPECT_ITEMS(cr::full({2, 3}, cr::arange(3), {.order = cr::Order::F}), 0, 1, 2, 0, 1, 2);
}

TEST(arrays, BasicIndexing) {
  const Array a = stored(ramp(24), cr::int32, {2, 3, 4});
  EXPECT_ITEMS(a(1, -1, 2), 22);
  EXPECT_EQ(a(1, -1, 2).ndim(), 0);
  EXPECT_ITEMS(a(cr::ellipsis, 1), 1, 5, 9, 13, 17, 21);
  EXPECT_ITEMS(a(0, slice({}, {}, -2), slice(-100, 100, 3)), 8, 11, 0, 3);
  EXPECT_SHAPE(a(cr::newaxis, slice(), cr::newaxis, slice(5, 2)), 1, 2, 1, 0, 4);
  EXPECT_ITEMS(a(std::size_t{1}, short{0}, slice(2)), 12, 13);
}

TEST(arrays, ViewsOfViewsKeepTheirOffsets) {
  for (const Array& a : {cr::arange(13), stored(ramp(13))}) {
    EXPECT_ITEMS(a(slice(1, {})).reshape(3, 4)(slice(1, {}), slice(2)), 5, 6, 9, 10);
  }
}

TEST(arrays, ReshapeIsAViewWhereStridesAllow) {
  const Array a = stored(ramp(12), cr::int32, {3, 4});
  a(slice(), slice({}, {}, 2)).reshape(-1)(5) = -1;
  a.transpose().reshape(12)(0) = -2; // a copy
  EXPECT_ITEMS(a, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, -1, 11);
  EXPECT_ITEMS((a + 1).transpose().reshape(2, 6)(0), 1, 5, 9, 2, 6, 10);
}

TEST(arrays, APendingValueCanBeViewedAsAnotherDtype) {
  EXPECT_ITEMS((cr::ones({1}, cr::float32) * 2).view(cr::uint8), 0, 0, 0, 64);
}

TEST(arrays, OneValueThroughTwoLayouts) {
  const Array c = (cr::arange(3) + 1).reshape(3, 1);
  EXPECT_ITEMS(c.transpose() * 10 + c, 11, 21, 31, 12, 22, 32, 13, 23, 33);
}

TEST(arrays, EveryLengthAndOffset) {
  const Array a = stored(ramp(100));
  for (int first = 0; first < 5; ++first) {
    for (int count = 0; count < 70; ++count) {
      ASSERT_TRUE(same(items(a(slice(first, first + count)) * 2), ramp(count, 2 * first, 2)));
    }
  }
}

TEST(arrays, WidenedIntegersKeepTheirSigns) {
  const Array wide = stored({3, -1, 0, -9}, cr::int32).astype(cr::int64);
  EXPECT_ITEMS(cr::abs(wide), 3, 1, 0, 9);
  EXPECT_ITEMS(cr::take(cr::arange(20), wide), 3, 19, 0, 11);
}

TEST(arrays, EmptyAndZeroDimensional) {
  const Array none = cr::zeros({0, 3}) + cr::ones({3});
  EXPECT_SHAPE(none, 0, 3);
  EXPECT_TRUE(items(none).empty());
  none.transpose()(1) = 5;
  none.finish();
  EXPECT_ITEMS(cr::concatenate({none, cr::ones({1, 3})}), 1, 1, 1);
  EXPECT_SHAPE(cr::take(none, cr::to_device({2}), 1), 0, 1);

  Array one = cr::full({}, 2.5);
  one *= 2;
  EXPECT_EQ(one.astype(cr::float32).item<float>(), 5);
  EXPECT_TRUE(static_cast<bool>(one > 4));
}

TEST(arrays, ThirtyTwoAxes) {
  std::vector<int> shape(32, 1);
  shape[0] = shape[15] = shape[31] = 2;
  EXPECT_ITEMS(cr::arange(8).reshape(shape).transpose() + 1, 1, 5, 3, 7, 2, 6, 4, 8);
}

TEST(arrays, Arange) {
  EXPECT_ITEMS(cr::arange(5, 0, -2), 5, 3, 1);
  EXPECT_ITEMS(cr::arange(0, 1, 0.25), 0, 0.25, 0.5, 0.75);
  EXPECT_EQ(cr::arange(3, 1).size(), 0);
  EXPECT_EQ(cr::arange(INT64_MAX - 2, INT64_MAX).get<std::int64_t>(),
            (std::vector<std::int64_t>{INT64_MAX - 2, INT64_MAX - 1}));
}

TEST(arrays, WeakScalars) {
  EXPECT_EQ((cr::ones({1}, cr::float32) * 0.5).dtype(), cr::float32);
  EXPECT_EQ((cr::ones({1}, cr::float32) * cr::Item(0.5)).dtype(),
            cr::default_queue().default_float());
  EXPECT_EQ((cr::ones({1}, cr::uint8) + 1).dtype(), cr::uint8);
  EXPECT_EQ((cr::ones({1}, cr::int8) + 0.5).dtype(), cr::default_queue().default_float());
  EXPECT_EQ((cr::ones({1}, cr::float16) * std::complex(0.0, 1.0)).dtype(), cr::complex64);
  EXPECT_ITEMS(cr::to_device({2, 6, 9}) / 4, 0.5, 1.5, 2.25);
}

TEST(arrays, Promotion) {
  EXPECT_EQ(cr::promote_types(cr::uint8, cr::int8), cr::int16);
  EXPECT_EQ(cr::promote_types(cr::uint64, cr::int8), cr::float64);
  EXPECT_EQ(cr::promote_types(cr::int16, cr::float16), cr::float32);
  EXPECT_EQ(cr::promote_types(cr::int32, cr::complex64), cr::complex128);
  EXPECT_EQ(cr::promote_types(cr::vec::int4, cr::float32), cr::vec::double4);
}

TEST(arrays, Casts) {
  const Array x =
      stored({0, -1.75, 2.5, 200, 65519, 65520, 1e-8}, cr::default_queue().default_float());
  const std::vector<Array> cast{x.astype(cr::bool_), x.astype(cr::int32), x.astype(cr::uint8),
                                x.astype(cr::float16), x.astype(cr::complex64).astype(cr::int64)};
  cr::eval(cast);
  EXPECT_ITEMS(cast[0], 0, 1, 1, 1, 1, 1, 1);
  EXPECT_ITEMS(cast[1], 0, -1, 2, 200, 65519, 65520, 0);
  EXPECT_ITEMS(cast[2], 0, 255, 2, 200, 239, 240, 0);
  EXPECT_ITEMS(cast[3], 0, -1.75, 2.5, 200, 65504, INFINITY, 0);
  EXPECT_EQ(items(cast[4]), items(cast[1]));
}

TEST(arrays, VectorsWorkLaneByLane) {
  using cr::vec::make_float3;
  const Array v = cr::to_device({make_float3(1, 2, 3), make_float3(4, 5, 6)});
  EXPECT_EQ(v.itemsize(), 16);
  EXPECT_SHAPE(cr::lanes(v), 2, 3);
  const Array w = v * stored({10, 100}) + make_float3(0, 1, 2);
  EXPECT_EQ(w.dtype(), cr::vec::float3);
  EXPECT_ITEMS(cr::lanes(w), 10, 21, 32, 400, 501, 602);
  EXPECT_EQ(cr::sum(v).item<cr::vec::Float3>(), make_float3(5, 7, 9));
  EXPECT_ITEMS(cr::lanes(cr::where(v > 2, v.reverse(), 0)), 0, 0, 6, 1, 2, 3);
  cr::lanes(v)(slice(), 1) = 0;
  EXPECT_ITEMS(cr::lanes(cr::take(v, cr::to_device({1})).astype(cr::vec::short3)), 4, 0, 6);
}

TEST(arrays, TakeAlongAnAxis) {
  const Array m = stored(ramp(6), cr::float32, {2, 3});
  const Array picked = cr::take(m.reverse(), cr::to_device({-1, 0}).reshape(2, 1), 1);
  EXPECT_SHAPE(picked, 2, 2, 1);
  EXPECT_ITEMS(picked, 5, 3, 2, 0);
  EXPECT_ITEMS(cr::take(m.transpose() + 1, stored({1, 4}, cr::uint8)), 4, 3);
}

TEST(arrays, ConcatenateAndDiffAlongAnAxis) {
  const Array m = stored({1, 4, 9, 16, 25, 36}, cr::int16, {2, 3});
  const Array joined = cr::concatenate({m, cr::zeros({2, 1}, cr::float32)}, -1);
  EXPECT_EQ(joined.dtype(), cr::float32);
  EXPECT_ITEMS(joined, 1, 4, 9, 0, 16, 25, 36, 0);
  EXPECT_ITEMS(cr::diff(m, 2), 2, 2);
  EXPECT_ITEMS(cr::diff(m, 1, 0), 15, 21, 27);
}

TEST(arrays, AsyncTransfers) {
  const std::vector<float> source{1, 2, 3};
  std::vector<float> target(6);
  const Array a = cr::zeros({6}, cr::float32);
  const cr::Event sent = a(slice({}, {}, -2)).set_async(source);
  const cr::Event fetched = (a * 2).get_async(target, {.wait_for = {sent}});
  fetched.wait();
  EXPECT_TRUE(sent.is_complete());
  EXPECT_EQ(target, (std::vector<float>{0, 6, 0, 4, 0, 2}));
}

TEST(arrays, LargeTransfersThroughPinnedMemory) {
  std::vector<std::int32_t> host((80 << 20) / 4 + 3);
  std::iota(host.begin(), host.end(), 0);
  const Array a = cr::to_device(host, queue_with("staged_transfers=1"));
  EXPECT_TRUE(a.get<std::int32_t>() == host);
  EXPECT_TRUE(std::ranges::equal(a(slice(5, {})).get<std::int32_t>(), std::span(host).subspan(5)));
}

TEST(arrays, MoveToAnotherQueue) {
  const cr::Queue other(cr::default_device());
  const Array moved = cr::arange(4).reverse().to(other);
  EXPECT_EQ(moved.queue(), other);
  EXPECT_ITEMS(moved, 3, 2, 1, 0);
}

} // namespace

TEST(arrays, FromRowsAndThroughThem) {
  const Array m = cr::to_device({{1, 2, 3}, {4, 5, 6}});
  const auto [rows, columns] = m.shape<2>();
  EXPECT_EQ(rows * 10 + columns, 23);
  EXPECT_ERROR(ValueError, "does not have 1 axes", m.shape<1>());
  for (Array row : m) row *= row.max();
  EXPECT_ITEMS(m.sum(0), 27, 36, 45);
  const Array is_even = m % 2 == 0;
  EXPECT_ITEMS(m.sum(1, {.where = &is_even}), 6, 90);
  EXPECT_SHAPE(cr::to_device(std::vector<std::array<float, 3>>(5)), 5, 3);
  EXPECT_ERROR(ValueError, "the rows differ in length", cr::to_device({{1, 2}, {3}}));
}

TEST(arrays, ItemConvertsButChangesNoValue) {
  const Array a = stored({300, 0.5});
  EXPECT_EQ(a(0).item<int>(), 300);
  EXPECT_EQ(a(1).item<double>(), 0.5);
  EXPECT_ERROR(ValueError, "item: 0.5 cannot be held as int32", a(1).item<int>());
  EXPECT_THROW(a(0).item<std::uint8_t>(), cr::OverflowError);
}

TEST(arrays, PrintWithTheStreamsPrecision) {
  std::ostringstream out;
  out << std::setprecision(2) << stored({0.125, 1.987}) << ' ' << stored({1.987})(0);
  EXPECT_EQ(out.str(), "[0.12 1.99] 1.99");
}
