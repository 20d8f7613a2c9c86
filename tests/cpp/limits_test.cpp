// Graphs that outgrow a kernel, and devices that offer less than this one.

#include "support.hpp"

namespace {

TEST(limits, MoreArraysThanAKernelHasArguments) {
  for (const char* traits : {"", "max_argument_bytes=256"}) {
    const cr::Queue queue = queue_with(traits);
    Array total = cr::zeros({2}, cr::int32, queue);
    for (int i = 0; i < 600; ++i) {
      total = total + cr::to_device({i, i, i, i}, queue)(slice({}, {}, 2));
    }
    EXPECT_ITEMS(total, 179700, 179700);
  }
}

TEST(limits, DeepGraphs) {
  for (const bool read : {true, false}) {
    Array x = cr::zeros({4}, cr::int32);
    for (int step = 0; step < 200'000; ++step) x = x + 1;
    if (!read) continue;
    EXPECT_EQ(items(x), Items(4, 200'000));
  }
}

TEST(limits, MuchSharing) {
  NEEDS_DOUBLES();
  Array x = stored({1, 3}, cr::float64);
  for (int step = 0; step < 500; ++step) x = x + x;
  EXPECT_ITEMS(x, 0x1p500, 0x3p500);
}

TEST(limits, PendingResultsDoNotHoldAllTheirInputs) {
  const cr::Queue queue = queue_with("max_pinned_bytes=1000000");
  const Meter meter(queue);
  std::vector<Array> totals;
  totals.reserve(100);
  for (int k = 0; k < 100; ++k)
    totals.push_back(cr::sum(cr::to_device(std::vector(100'000, k), queue)));
  EXPECT_LT(meter.peak(), 3'000'000U);
  for (std::size_t k = 0; k < totals.size(); ++k) {
    EXPECT_ITEMS(totals[k], 1e5 * static_cast<double>(k));
  }
}

/// A bit of everything, on whole numbers.
Items medley(const cr::Queue& queue) {
  const Array m = stored(scattered(60L * 500), cr::float32, {60, 500}, queue);
  const Array shifted = m - cr::max(m, 1, cr::keepdims);
  m(slice({}, {}, -2), slice(1, {})) += shifted(slice(30), slice(-1));
  return items(cr::take(cr::sum(m, 0), cr::argmin(shifted, 1)) + cr::sum(m));
}

TEST(limits, OtherDevicesGiveTheSameResults) {
  const Items wanted = medley(cr::default_queue());
  for (const char* traits : {"wide_indices=1", "max_depth=1", "doubles=0,compute_units=200",
                             "max_work_group_size=8,local_memory_bytes=1024"}) {
    EXPECT_EQ(medley(queue_with(traits)), wanted) << traits;
  }
}

TEST(limits, WithoutDoubles) {
  const cr::Queue queue = queue_with("doubles=0");
  const Array i = cr::arange(1, 4, queue);
  const Array result = cr::sin(i / 2) + cr::mean(i) * 0.5 + cr::zeros({3}, queue);
  EXPECT_EQ(result.dtype(), cr::float32);
  EXPECT_EQ(cr::explain(result).find("double"), std::string::npos);
  EXPECT_TRUE(same(items(result), {1.479426, 1.841471, 1.997495}, 1e-6));
  EXPECT_ERROR(TypeError, "has no doubles", i.astype(cr::float64));
  EXPECT_ERROR(TypeError, "has no doubles", cr::to_device({1.0}, queue));
}

TEST(limits, LackOfMemoryLeavesTheValueToTryAgain) {
  const cr::Queue queue = queue_with("memory_bytes=3000000");
  Array ballast = cr::to_device(std::vector<float>(500'000), queue);
  const Array late = cr::arange(500'000, cr::float32, queue) + 1;
  EXPECT_ERROR(MemoryError, "add: cannot store float32 (500000,)", late.finish());
  ballast = Array();
  EXPECT_EQ(items(late), ramp(500'000, 1));
  EXPECT_ERROR(MemoryError, "in one buffer", cr::zeros({std::int64_t{1} << 50}).finish());
}

TEST(limits, AMemoryLimitTrimsThePoolBeforeItRefuses) {
  const cr::Queue queue(cr::default_device());
  const auto mebibytes = [&](int count) {
    return cr::to_device(std::vector<float>(std::size_t(count) << 18, 1), queue);
  };
  queue.set_memory_limit(4 << 20);
  EXPECT_EQ(queue.memory_limit(), 4U << 20);
  mebibytes(3);
  EXPECT_EQ(queue.stats().bytes_cached, 3U << 20);
  Array kept = mebibytes(2);
  EXPECT_EQ(queue.stats().bytes_cached, 0U);
  EXPECT_ERROR(MemoryError, "with 2097152 of 4194304 in use", mebibytes(3));

  queue.set_memory_limit(1 << 20);
  EXPECT_EQ(items(kept), Items(2 << 18, 1));
  kept = Array();
  EXPECT_EQ(queue.stats().bytes_cached, 0U);
}

TEST(limits, ThePoolReusesAndTrims) {
  const cr::Queue queue(cr::default_device());
  for (int k = 0; k < 10; ++k) cr::to_device(std::vector<float>(1 << 18), queue);
  EXPECT_EQ(queue.stats().bytes_in_use, 0U);
  EXPECT_EQ(queue.stats().bytes_cached, 1U << 20);
  EXPECT_EQ(queue.stats().peak_bytes, 1U << 20);
  queue.trim();
  EXPECT_EQ(queue.stats().bytes_cached, 0U);
}

TEST(limits, OneArrayMayFillMostOfTheMemory) {
  const cr::Queue queue = queue_with("");
  queue.set_memory_limit(4 << 20);
  constexpr std::int64_t count = 750'000;
  Array a = cr::cumsum(cr::arange(count, cr::int32, queue) % 2, 0, {.dtype = cr::int32});
  EXPECT_ITEMS(a(-1), count / 2.0);
  a.assign(a % 3);
  a(a > 1) = 1;
  EXPECT_ITEMS(a.max(), 1);
  EXPECT_ITEMS((a + 1).sum(), count + count * 2.0 / 3);
  a.assign(cr::cumsum(a, 0, {.dtype = cr::int32}));
  EXPECT_ITEMS(a(slice(6)), 0, 1, 2, 3, 4, 4);
  EXPECT_ERROR(MemoryError, "CLARET_MEMORY_LIMIT does, and can be raised", cr::eval(a + 1));
}

TEST(limits, HostArraysThatHaveNoRoomAreMappedInParts) {
  const cr::Queue queue = queue_with("");
  queue.set_memory_limit(1 << 20);
  Items values = ramp(300'000);
  const std::vector<int> twos(values.size(), 2);
  std::vector<int> whole(values.begin(), values.end());
  cr::map_parts([](const std::vector<Array>& parts) { return parts[0] * parts[1]; }, {whole, twos},
                whole, {.queue = queue});
  EXPECT_TRUE(same(Items(whole.begin(), whole.end()), ramp(300'000, 0, 2)));

  const auto highest = [](const Array& part) { return cr::max(part); };
  std::vector<int> peaks(2);
  cr::map_parts(highest, whole, peaks, {.rows = 200'000});
  EXPECT_EQ(peaks, (std::vector{399'998, 599'998}));
  EXPECT_ERROR(ValueError, "more items than out's 2",
               cr::map_parts(highest, whole, peaks, {.rows = 100'000}));
  EXPECT_ERROR(ValueError, "have 1 items, but out has 2", cr::map_parts(highest, whole, peaks));
  EXPECT_ERROR(TypeError, "the array holds int32", cr::map_parts(highest, whole, values));
  EXPECT_ERROR(ValueError, "would overwrite later rows",
               cr::map_parts(highest, whole, std::span(whole).last(3), {.rows = 100'000}));
}

TEST(limits, AnArrayThatHasNoRoomIsReadInParts) {
  const cr::Queue queue = queue_with("");
  queue.set_memory_limit(1 << 20);
  const Array a = cr::arange(900'000, cr::int32, queue).reshape(3, -1) * 2;
  EXPECT_TRUE(same(items(a), ramp(900'000, 0, 2)));
  const Scratch scratch;
  cr::save(scratch / "a.npy", a(slice(), slice({}, {}, -1)));
  EXPECT_TRUE(same(items(cr::load(scratch / "a.npy")(2)), ramp(300'000, 1'799'998, -2)));

  const Array endless = cr::zeros(std::int64_t{1} << 50, cr::int32, queue);
  EXPECT_ERROR(MemoryError, "the host's memory has", endless.get<int>());
  EXPECT_ERROR(FileError, "the disk has", cr::save(scratch / "a.npy", endless));
  EXPECT_ERROR(MemoryError, "cannot store", cr::save(scratch / "a.npy", cr::sort(a)));
  EXPECT_SHAPE(cr::NpyFile(scratch / "a.npy"), 3, 300'000);
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(scratch / ""), {}), 1);
}

} // namespace
