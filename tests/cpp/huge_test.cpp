// Arrays of more than 2^32 items. They run on a GPU that has the memory.

#include "support.hpp"

namespace {

constexpr std::int64_t count = (std::int64_t{1} << 32) + 1000;

class huge : public testing::Test {
protected:
  void SetUp() override {
    const cr::DeviceInfo device = cr::default_device().info();
    if (device.type != cr::DeviceType::Gpu || device.max_buffer_bytes < 2 * count)
      GTEST_SKIP() << "it needs a GPU with buffers of 8 GiB";
    // 251 does not divide 2^32, so an index that wrapped would find another item.
    a = (cr::arange(count) % 251).astype(cr::uint8);
    cr::eval(a);
  }

  static std::int64_t sum_of_first(std::int64_t n) {
    return n / 251 * (250 * 251 / 2) + n % 251 * (n % 251 - 1) / 2;
  }

  static double item(std::int64_t place) { return static_cast<double>(place % 251); }

  Array a;
};

TEST_F(huge, Maps) {
  const Array b = a.reverse() + 1;
  cr::eval(b);
  EXPECT_ITEMS(a(slice(-2, {})), item(count - 2), item(count - 1));
  EXPECT_TRUE(static_cast<bool>(cr::all(b == (count - 1 - cr::arange(count)) % 251 + 1)));
}

TEST_F(huge, Reductions) {
  EXPECT_EQ(cr::sum(a).item<std::uint64_t>(), static_cast<std::uint64_t>(sum_of_first(count)));
  const std::int64_t rows = count / 251;
  const Array m = a(slice(rows * 251)).reshape({rows, 251});
  EXPECT_EQ(items(cr::sum(m, 0)), ramp(251, 0, static_cast<double>(rows)));
  EXPECT_TRUE(static_cast<bool>(cr::all(cr::sum(m, 1) == sum_of_first(251))));
  a(count - 3) = 255;
  EXPECT_EQ(cr::argmax(a).item<std::int64_t>(), count - 3);
}

TEST_F(huge, Scans) {
  const Array sums = cr::cumsum(a, {}, {.dtype = cr::uint8});
  const Array n = cr::arange(1, count + 1);
  EXPECT_TRUE(static_cast<bool>(cr::all(sums == (cr::floor_divide(n, 251) * sum_of_first(251) +
                                                 cr::floor_divide(n % 251 * (n % 251 - 1), 2)) %
                                                    256)));
}

TEST_F(huge, Indexing) {
  const Array places = cr::to_device(std::vector<std::int64_t>{count - 1, 7, -500, count - 1000});
  EXPECT_ITEMS(cr::take(a, places), item(count - 1), 7, item(count - 500), item(count - 1000));
  a(places) = 255;
  EXPECT_EQ(cr::sum(a == 255).item<std::int64_t>(), 4);
  EXPECT_ITEMS(a(slice(count - 1000, {}, 500)), 255, 255);
  EXPECT_ERROR(IndexError, "4294968296", cr::take(a, places + 1).finish());
  if (cr::default_device().info().max_buffer_bytes < 8 * count) return; // a mask is scanned
  EXPECT_ITEMS(cr::flatnonzero(a == 255), 7, count - 1000, count - 500, count - 1);
}

TEST(huge_share, OneArrayMayFillMostOfAnNvidiaGpu) {
  const cr::DeviceInfo device = cr::default_device().info();
  if (device.compute_capability == 0) GTEST_SKIP() << "only NVIDIA's driver passes its own limit";
  const std::int64_t rows = static_cast<std::int64_t>(device.memory_bytes) * 7 / 10 / 4 / 251;
  Array a = (cr::arange(rows * 251) % 251).astype(cr::int32);
  cr::eval(a);
  a = a * 2 + 1;
  cr::eval(a);
  EXPECT_EQ(cr::sum(a).item<std::int64_t>(), rows * 251 * 251);
  a(slice(1, {}, 251)) += 4;
  a(-1) = 1000;
  EXPECT_EQ(cr::argmax(a).item<std::int64_t>(), rows * 251 - 1);
  EXPECT_ITEMS(cr::sum(a.reshape(rows, 251), 0)(slice(3)) / rows, 1, 7, 5);
  a.assign(a == 7);
  a.assign(cr::cumsum(a, 0, {.dtype = cr::int32}));
  const Array place = cr::arange(a.size());
  const Array sevens = cr::floor_divide(place + 250, 251) + cr::floor_divide(place + 248, 251);
  EXPECT_TRUE(static_cast<bool>(cr::all(a == sevens)));
  EXPECT_ERROR(MemoryError, "all of the device's memory", cr::eval(a + 1));
}

} // namespace
