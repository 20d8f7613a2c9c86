// Bad input is refused by the call that got it, by name, and changes nothing.

#include "support.hpp"

namespace {

TEST(errors, Shapes) {
  const Array m = cr::zeros({3, 4});
  const Array v = cr::zeros({5});
  EXPECT_ERROR(ValueError, "add: shapes (3, 4) and (5,) do not broadcast", m + v);
  EXPECT_ERROR(ValueError, "reshape", m.reshape({5, -1}));
  EXPECT_ERROR(ValueError, "reshape", m.reshape({-1, -1}));
  EXPECT_ERROR(ValueError, "zeros", cr::zeros({2, -3}));
  EXPECT_ERROR(ValueError, "zeros", cr::zeros({1LL << 40, 1LL << 40}));
  EXPECT_ERROR(ValueError, "zeros", cr::zeros(std::vector<int>(33, 1)));
  EXPECT_ERROR(ValueError, "dot: shapes (3, 4) and (5,) do not align", cr::dot(m, v));
  EXPECT_ERROR(ValueError, "concatenate: shapes (3, 4) and (5,)", cr::concatenate({m, v}));
  EXPECT_ERROR(ValueError, "broadcast_to: shape (5,)", cr::broadcast_to(v, {4}));
  EXPECT_ERROR(ValueError, "not contiguous", m.transpose().view(cr::uint8));
  EXPECT_ERROR(ValueError, "item: needs an array of one item", v.item<double>());
  EXPECT_ERROR(ValueError, "arange", cr::arange(0, 5, 0));
}

TEST(errors, AxesAndIndices) {
  const Array m = cr::zeros({3, 4});
  EXPECT_ERROR(AxisError, "sum: axis 2", cr::sum(m, 2));
  EXPECT_ERROR(ValueError, "sum", cr::sum(m, {1, -1}));
  EXPECT_ERROR(IndexError, "-5 is out of range for axis 1 of shape (3, 4)", m(0, -5));
  EXPECT_ERROR(IndexError, "out of range", m(SIZE_MAX));
  EXPECT_ERROR(IndexError, "3 indices are too many", m(0, 0, 0));
  EXPECT_ERROR(ValueError, "step cannot be zero", m(slice(0, 1, 0)));
}

TEST(errors, Dtypes) {
  const Array x = cr::zeros({2}, cr::float32);
  const Array bytes = cr::zeros({2}, cr::uint8);
  EXPECT_ERROR(TypeError, "get: the array holds float32, but the host items are int32",
               x.get<int>());
  EXPECT_ERROR(TypeError, "bitwise_and: not defined for float32 and uint8", x & bytes);
  EXPECT_ERROR(OverflowError, "add: 300 is out of range for uint8", bytes + 300);
  EXPECT_ERROR(ValueError, "negative power", cr::pow(bytes.astype(cr::int8), -1));
  EXPECT_ERROR(TypeError, "take: indices must be integers", cr::take(x, x));
  EXPECT_ERROR(TypeError, "different numbers of lanes",
               cr::zeros({2}, cr::vec::float2) + cr::zeros({2}, cr::vec::float4));
}

TEST(errors, ARefusedWriteChangesNothing) {
  Array a = stored({1, 2, 3}, cr::int32);
  EXPECT_ERROR(TypeError,
               "+=: the " + a.queue().default_float().name() + " result does not fit int32",
               a += 0.5);
  EXPECT_ERROR(ValueError, "+=: shape (2, 3)", a += cr::zeros({2, 3}, cr::int32));
  EXPECT_ERROR(ValueError, "assign: shape (2,)", a.assign(cr::zeros({2})));
  EXPECT_ERROR(OverflowError, "fill", a.fill(1e30));
  EXPECT_ERROR(ValueError, "set: the array has shape (3,)", a.set(std::vector<int>(4)));
  EXPECT_ERROR(IndexError, "index 3", a.assign(cr::take(a, cr::to_device({0, 3, 1}))));
  EXPECT_ITEMS(a, 1, 2, 3);
}

TEST(errors, ABadIndexOnTheDeviceReachesOnlyWhatWasComputedFromIt) {
  const Array a = stored({1, 2, 3});
  const Array bad = cr::take(a, cr::to_device({0, -4'000'000}));
  const Array good = cr::take(a, cr::to_device({2, -3}));
  cr::eval(bad, good);
  EXPECT_ITEMS(good, 3, 1);
  EXPECT_ERROR(IndexError, "take: index -4000000 is out of range for an axis of extent 3",
               cr::sum(bad * 2).item<float>());
  EXPECT_ERROR(IndexError, "take", bad.finish());
  EXPECT_ERROR(IndexError, "take", cr::take(a, cr::to_device({UINT64_MAX})).finish());
}

TEST(errors, ABadIndexIsRaisedEvenWhereItsItemDoesNotMatter) {
  const Array picked = cr::take(stored({1, 2}, cr::uint8), cr::to_device({9}));
  EXPECT_ERROR(IndexError, "index 9", items(picked >= -1));
  EXPECT_ERROR(IndexError, "index 9", items(cr::argmax(picked)));
}

TEST(errors, MixedQueues) {
  const Array other = cr::zeros({2}, cr::Queue(cr::default_device()));
  EXPECT_ERROR(ValueError, ".to(queue)", cr::zeros({2}) + other);
  EXPECT_ERROR(ValueError, ".to(queue)", cr::zeros({2}).assign(other));
}

TEST(errors, AHandleToNothing) {
  EXPECT_ERROR(ValueError, "has no array", Array() + 1);
}

} // namespace
