#include "support.hpp"

namespace {

using cr::random::Generator;

TEST(random, TheStreamIsPhilox) {
  EXPECT_ITEMS(Generator(0).bits({4}), 0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8);
}

TEST(random, DrawsContinueTheStream) {
  const Array all = Generator(7).bits({24});
  Generator generator(7);
  EXPECT_EQ(items(generator.bits({2, 4})), items(all(slice(8))));
  EXPECT_EQ(items(generator.bits({16})), items(all(slice(8, {}))));
  EXPECT_NE(items(Generator(8).bits({24})), items(all));
}

TEST(random, UniformNumbersFillTheirRangeEvenly) {
  for (const cr::DType dtype : {cr::float16, cr::float32, cr::default_queue().default_float()}) {
    std::array<int, 10> counts{};
    for (const double x : items(Generator(3).uniform(-1, 4, {200'000}, dtype))) {
      ASSERT_TRUE(x >= -1 && x < 4) << x;
      ++counts.at(static_cast<std::size_t>((x + 1) * 2));
    }
    for (const int count : counts) EXPECT_NEAR(count, 20'000, 700) << dtype; // five sigma
  }
}

TEST(random, ADrawFusesIntoItsReader) {
  const Meter meter;
  Generator generator(1);
  const Array x = generator.random({1 << 20}, cr::float32);
  const Array y = generator.random({1 << 20}, cr::float32);
  EXPECT_NEAR(4 * items(cr::mean(x * x + y * y < 1))[0], 3.1416, 0.01);
  EXPECT_LT(meter.peak(), 1U << 16);
}

} // namespace
