// Writes: they show in every view, and in no value that was computed before them.

#include "support.hpp"

#include <claret/opencl.hpp>

namespace {

TEST(assignment, NegativeStridesOnBothSides) {
  const Array x = stored(ramp(37));
  const Array y = cr::zeros({37}, cr::float32);
  y.reverse().assign(x.reverse() * 3);
  EXPECT_EQ(items(y), ramp(37, 0, 3));
}

TEST(assignment, BroadcastsAndCasts) {
  const Array m = cr::zeros({3, 3}, cr::int32);
  m(slice(1, 3), 0) = 7.9;
  m(slice(), slice(1, {})) = stored({1.5, -2.5}, cr::float32, {1, 1, 2});
  EXPECT_ITEMS(m, 0, 1, -2, 7, 1, -2, 7, 1, -2);
}

TEST(assignment, InPlaceOperators) {
  const Array whole = stored({0, 12, 0}, cr::int32);
  Array a = whole(slice(1, 2));
  ((((a += 5) -= 3) *= 6) %= 50) <<= 2;
  (((a >>= 1) |= 3) &= 0x7D) ^= 1;
  EXPECT_ITEMS(whole, 0, 68, 0);
  Array x = stored({1, 2});
  x /= 4;
  EXPECT_ITEMS(x, 0.25, 0.5);
}

TEST(assignment, AddsItsOwnTranspose) {
  constexpr int n = 256;
  Items wanted;
  for (int k = 0; k < n * n; ++k) {
    const int mirrored = k % n * n + k / n;
    wanted.push_back(k + mirrored);
  }
  for (const bool as_part : {false, true}) {
    Array x = stored(ramp(n * n + (as_part ? 1 : 0)))(slice(n * n)).reshape(n, n);
    x += x.transpose();
    EXPECT_TRUE(same(items(x), wanted));
  }
}

TEST(assignment, ShiftsOverItself) {
  const Array v = stored(ramp(50'000));
  v(slice(1, {})) = v(slice(-1));
  Items wanted = ramp(50'000, -1);
  wanted[0] = 0;
  EXPECT_TRUE(same(items(v), wanted));
}

TEST(assignment, GathersFromItself) {
  const Array v = stored(ramp(50'001));
  Array s = v(slice(1, {}));
  s.assign(cr::take(s, cr::arange(49'999, -1, -1)));
  EXPECT_TRUE(same(items(s), ramp(50'000, 50'000, -1)));
}

TEST(assignment, ReducesItself) {
  const Array m = stored(ramp(8), cr::float32, {4, 2});
  Array top = m(slice(3));
  top -= cr::sum(top, 0);
  EXPECT_ITEMS(m, -6, -8, -4, -6, -2, -4, 6, 7);
}

TEST(assignment, NoWayToWriteChangesAnEarlierResult) {
  const cr::Kernel put =
      cr::Program("kernel void put(global long* p, int at) { p[at] = 7; }").kernel("put");
  const std::vector<std::int64_t> seven{7};
  const std::vector<std::int64_t> all{0, 7, 2, 3};
  const auto write_raw = [&](const Array& a, cl_mem memory) {
    clEnqueueWriteBuffer(cr::opencl::command_queue(a.queue()), memory, CL_TRUE, 8, 8, seven.data(),
                         0, nullptr, nullptr);
  };
  const std::vector<std::function<void(Array)>> writes{
      [](const Array& a) { a(slice(1, 3))(0) = 7; },
      [](const Array& a) { a(1).fill(7); },
      [](const Array& a) { a(1) += 6; },
      [](const Array& a) { a.view(cr::uint8)(8) = 7; },
      [&](Array a) { a.assign(cr::to_device(all)); },
      [&](Array a) { a.set(all); },
      [&](Array a) { a.set_async(all).wait(); },
      [&](const Array& a) { a(slice(1, 2)).set(seven); },
      [&](const Array& a) { put.task(a, 1); },
      [&](const Array& a) { put.task(a.reverse(), 2); },
      [&](const Array& a) { write_raw(a, cr::opencl::data(a)); },
      [&](const Array& a) {
        write_raw(a, cr::opencl::Borrow(a, cr::opencl::Intent::Write).data());
      },
  };
  for (std::size_t way = 0; way < writes.size(); ++way) {
    for (const Array& a : {cr::arange(4), stored(ramp(4), cr::int64)}) {
      SCOPED_TRACE(way);
      const Array p = a * 10;
      writes[way](a);
      EXPECT_ITEMS(p, 0, 10, 20, 30);
      EXPECT_ITEMS(a, 0, 7, 2, 3);
    }
  }
}

TEST(assignment, ACopyIsNotAView) {
  const Array a = stored(ramp(4));
  Array assigned = cr::empty_like(a);
  assigned.assign(a);
  for (const Array& b : {assigned, a.copy(), a.astype(cr::float32), +a}) {
    b(0) = 7;
    EXPECT_ITEMS(b, 7, 1, 2, 3);
    EXPECT_ITEMS(a, 0, 1, 2, 3);
  }
  const Array later = a.copy();
  a(1) = 9;
  EXPECT_ITEMS(later, 0, 1, 2, 3);
}

TEST(assignment, ABroadcastViewIsReadOnly) {
  Array wide = cr::broadcast_to(cr::zeros({1}, cr::float32), {4096});
  EXPECT_ERROR(ValueError, "read-only", wide += 2);
  EXPECT_ERROR(ValueError, "read-only", wide(3) = 2);
  EXPECT_ERROR(ValueError, "read-only", wide.set(std::vector<float>(4096)));
  EXPECT_EQ(items(wide), Items(4096, 0));
}

TEST(assignment, ARowUpdateCostsARow) {
  constexpr int n = 200;
  const Array m = stored(Items(std::size_t{n} * n, 1), cr::float32, {n, n});
  const Meter meter;
  for (int row = 1; row < n; ++row) m(row) += m(row - 1);
  EXPECT_EQ(meter.launches(), n - 1U);
  EXPECT_LE(meter.bytes_written(), static_cast<std::size_t>(m.nbytes()));
  EXPECT_EQ(items(m(slice(), 5)), ramp(n, 1));
}

TEST(assignment, AHugeReaderOfASmallInputIsNotStored) {
  const Array v = stored(Items(4096, 1));
  const Array outer = v(slice(), cr::newaxis) * v;
  const Meter meter;
  v(0) = 100;
  EXPECT_ITEMS(cr::sum(outer), 4096 * 4096);
  EXPECT_LT(meter.peak(), 1U << 20);
}

TEST(assignment, ManyReadersAreLeftBehindAtOnce) {
  constexpr int n = 500;
  const Array a = stored(ramp(n));
  std::vector<Array> readers(n);
  for (int k = 0; k < n; ++k) readers[static_cast<std::size_t>(k)] = a(k) * 2;
  const Meter meter;
  for (int k = 0; k < n; ++k) a(k) = 0;
  EXPECT_LE(meter.launches(), n);
  EXPECT_ITEMS(readers[7], 14);
  EXPECT_ITEMS(cr::max(a), 0);
}

TEST(assignment, ASmallReaderOfAHugeInputCausesNoCopy) {
  const Array v = cr::ones({1 << 20}, cr::float32);
  cr::eval(v);
  const Array total = cr::sum(v);
  const Meter meter;
  v(0) = 100;
  EXPECT_ITEMS(total, 1 << 20);
  EXPECT_LT(meter.bytes_written(), 1U << 16);
}

} // namespace
