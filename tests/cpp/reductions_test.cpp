// Reductions over every arrangement of axes, at sizes that reach each way of scheduling them.

#include "support.hpp"

namespace {

/// The items that each result of a reduction is made from, in row-major order.
std::vector<Items> groups(const Array& a, const std::vector<int>& axes) {
  const Items values = items(a);
  std::int64_t count = a.size();
  for (const int axis : axes) count /= a.shape(axis);
  std::vector<Items> all(static_cast<std::size_t>(count));
  for (std::int64_t k = 0; k < a.size(); ++k) {
    std::int64_t group = 0;
    std::int64_t below = a.size();
    for (int axis = 0; axis < a.ndim(); ++axis) {
      below /= a.shape(axis);
      if (std::ranges::count(axes, axis) == 0)
        group = group * a.shape(axis) + k / below % a.shape(axis);
    }
    all[static_cast<std::size_t>(group)].push_back(values[static_cast<std::size_t>(k)]);
  }
  return all;
}

void check_along(const Array& a, const std::vector<int>& axes) {
  SCOPED_TRACE(testing::Message() << a.shape() << " along " << cr::Dims(axes));
  const std::vector<Array> got{cr::sum(a, axes), cr::min(a, axes), cr::argmax(a, axes),
                               cr::all(a > -9, axes)};
  cr::eval(got);
  std::array<Items, 4> wanted;
  for (const Items& group : groups(a, axes)) {
    wanted[0].push_back(std::reduce(group.begin(), group.end()));
    wanted[1].push_back(std::ranges::min(group));
    wanted[2].push_back(static_cast<double>(std::ranges::max_element(group) - group.begin()));
    wanted[3].push_back(wanted[1].back() > -9 ? 1 : 0);
  }
  for (std::size_t k = 0; k < got.size(); ++k) EXPECT_TRUE(same(items(got[k]), wanted[k])) << k;
}

Array sample(const cr::Shape& shape) {
  return stored(
      scattered(std::reduce(shape.begin(), shape.end(), std::int64_t{1}, std::multiplies())),
      cr::float32, shape);
}

TEST(reductions, OfEverything) {
  for (const int count : {1, 2, 15, 16, 17, 255, 1025, 70'001, 1'000'003}) {
    check_along(sample(count), {0});
  }
}

TEST(reductions, OfRowsAndColumns) {
  for (const cr::Shape& shape :
       std::vector<cr::Shape>{{3, 100'001}, {100'001, 3}, {300, 1000}, {37, 41}, {2, 2}}) {
    const Array m = sample(shape);
    check_along(m, {0});
    check_along(m, {1});
  }
}

TEST(reductions, OfSeveralAxes) {
  const Array a = sample({13, 50, 21});
  check_along(a, {1});
  check_along(a, {0, 2});
  check_along(a, {});
}

TEST(reductions, OfViews) {
  const Array view = sample({64, 90})(slice({}, {}, -1), slice(1, {}, 2)).transpose();
  check_along(view, {0});
  check_along(view, {0, 1});
  check_along(cr::broadcast_to(sample(33), {40, 33}), {0});
}

TEST(reductions, ShapesAndDtypes) {
  const Array a = cr::ones({2, 3, 4}, cr::int8);
  EXPECT_SHAPE(cr::sum(a, {0, -1}), 3);
  EXPECT_SHAPE(cr::sum(a, 1, cr::keepdims), 2, 1, 4);
  EXPECT_SHAPE(cr::max(a, cr::keepdims), 1, 1, 1);
  EXPECT_SHAPE(cr::sum(a, {}), 2, 3, 4);
  EXPECT_EQ(cr::sum(a).dtype(), cr::int64);
  EXPECT_EQ(cr::prod(a.astype(cr::uint16)).dtype(), cr::uint64);
  EXPECT_EQ(cr::mean(a).dtype(), cr::default_queue().default_float());
  EXPECT_EQ(cr::argmin(a).dtype(), cr::int64);
  EXPECT_ITEMS(cr::sum(a * 100), 2400);
  EXPECT_ITEMS(cr::sum(a * 100, {.dtype = cr::int8}), 96);
}

TEST(reductions, ProductAndMean) {
  EXPECT_ITEMS(cr::prod(cr::arange(1, 19)), 6402373705728000);
  EXPECT_ITEMS(cr::mean(cr::arange(6).reshape(2, 3), 1), 1, 4);
  EXPECT_ITEMS(cr::mean(cr::full({100'000}, 1000, cr::float16)), 1000);
}

TEST(reductions, NaNWins) {
  const Array a = stored({4, 8, NAN, -2, 6});
  const std::vector<Array> got{cr::max(a), cr::min(a), cr::argmax(a), cr::argmin(a)};
  cr::eval(got);
  EXPECT_ITEMS(got[0], NAN);
  EXPECT_ITEMS(got[1], NAN);
  EXPECT_ITEMS(got[2], 2);
  EXPECT_ITEMS(got[3], 2);
  EXPECT_ITEMS(cr::argmax(cr::full({100}, -INFINITY, cr::float32)), 0);
  EXPECT_ITEMS(cr::sum(stored({1, INFINITY, 2})), INFINITY);
}

TEST(reductions, OfNothing) {
  EXPECT_SHAPE(cr::max(cr::zeros({0, 5}), 1), 0);
  EXPECT_ERROR(ValueError, "max: shape (5, 0) has no items", cr::max(cr::zeros({5, 0}), 1));
  EXPECT_ITEMS(cr::sum(cr::zeros({2, 0}), 1), 0, 0);
  EXPECT_ITEMS(cr::prod(cr::zeros({0})), 1);
  EXPECT_ITEMS(cr::all(cr::zeros({0})), 1);
  EXPECT_ITEMS(cr::mean(cr::zeros({0})), NAN);
  EXPECT_ITEMS(cr::dot(cr::zeros({2, 0}), cr::zeros({0, 3})), 0, 0, 0, 0, 0, 0);
}

TEST(reductions, LongSumsStayAccurate) {
  EXPECT_ITEMS(cr::sum(cr::ones({1 << 25}, cr::float32)), 33554432);
  constexpr int rows = 1 << 21;
  const Array tenths = cr::full({rows, 4}, 0.1, cr::float32);
  cr::eval(tenths);
  EXPECT_TRUE(same(items(cr::sum(tenths, 0)), Items(4, rows * double{0.1F}), rows * 0.1 * 4e-7));
}

TEST(reductions, GiveTheSameBitsEachTime) {
  const Array a = cr::random::Generator(1).random({1'000'001}, cr::float32);
  cr::eval(a);
  const auto first = cr::sum(a).item<float>();
  for (int run = 0; run < 20; ++run) EXPECT_EQ(cr::sum(a).item<float>(), first);
}

TEST(reductions, PastTwoToTheThirtyOne) {
  constexpr std::int64_t count = (std::int64_t{1} << 31) + 8;
  // Where the device has no buffer this large, the same items are computed instead.
  Array a = (cr::arange(count) == count - 1).astype(cr::uint8) * 5;
  if (std::cmp_greater_equal(a.queue().device().info().max_buffer_bytes, count)) {
    a = cr::zeros(count, cr::uint8);
    a(-1) = 5;
  }
  const std::vector<Array> got{cr::sum(a), cr::argmax(a)};
  cr::eval(got);
  EXPECT_ITEMS(got[0], 5);
  EXPECT_ITEMS(got[1], count - 1);
}

TEST(reductions, Products) {
  const Array m = stored(ramp(6), cr::float32, {2, 3});
  const Array subset = cr::to_device({5, 1});
  EXPECT_ITEMS(cr::dot(m, m.transpose()), 5, 14, 14, 50);
  EXPECT_ITEMS(cr::dot(m, m(0)), 5, 14);
  EXPECT_ITEMS(cr::vdot(m, m.transpose()), 50);
  EXPECT_ITEMS(cr::subset_sum(subset, m), 6);
  EXPECT_ITEMS(cr::subset_dot(subset, m, m + 1), 32);
}

} // namespace
