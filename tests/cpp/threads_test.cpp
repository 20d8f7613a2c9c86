// What threads may share. ThreadSanitizer runs these.

#include "support.hpp"

namespace {

TEST(threads, ShareAPendingArray) {
  for (int round = 0; round < 20; ++round) {
    const Array s = cr::arange(100) + 1;
    int k = 0;
    for (auto& total :
         eight_at_once([&](int own) { return cr::sum(s * own).item<std::int64_t>(); })) {
      EXPECT_EQ(total.get(), 5050 * k++);
    }
  }
}

TEST(threads, ShareAKernel) {
  const cr::Kernel add =
      cr::Program("kernel void f(global int* p, int n) { *p += n; }").kernel("f");
  const auto count_in_steps_of = [&](int step) {
    const Array total = cr::to_device({0});
    for (int round = 0; round < 200; ++round) add.task(total, step);
    return total.item<int>();
  };
  int k = 0;
  for (auto& total : eight_at_once(count_in_steps_of)) EXPECT_EQ(total.get(), 200 * k++);
}

TEST(threads, ShareFunctionsAndAProfileAcrossQueues) {
  const cr::Function twice("T a", "T b", "2 * a", {.name = "twice"});
  const std::array queues{cr::default_queue(), queue_with("")};
  const cr::Profile profile;
  const auto work = [&](int own) {
    const cr::Queue& queue = queues[static_cast<std::size_t>(own % 2)];
    const Array doubled =
        twice(stored({1, 2, 3}, own % 4 < 2 ? cr::int32 : cr::float32, -1, queue));
    profile.table();
    queue.trim();
    return items(doubled.to(queues[0]));
  };
  for (auto& result : eight_at_once(work)) EXPECT_EQ(result.get(), (Items{2, 4, 6}));
  std::size_t calls = 0;
  for (const cr::ProfileEntry& entry : profile.entries())
    calls += entry.ops == "twice" ? entry.calls : 0;
  EXPECT_EQ(calls, 8U);
}

TEST(threads, WriteTheirOwnRowsWhileOthersRead) {
  const Array m = cr::zeros({8, 20'000}, cr::int32);
  const auto work = [&](int own) {
    for (int round = 0; round < 30; ++round) {
      const Array before = m(own) + 0;
      m(own) += 1;
      if (cr::sum(m(own) - before).item<std::int64_t>() != 20'000) return false;
    }
    return true;
  };
  for (auto& result : eight_at_once(work)) EXPECT_TRUE(result.get());
  EXPECT_EQ(items(m), Items(160'000, 30));
}

TEST(threads, GoOnWhileKernelsAreBuilt) {
  for (const cr::Builds builds : {cr::Builds::Background, cr::Builds::Wait}) {
    const cr::Queue queue = queue_with("all_hot=1", builds);
    const Array shared = stored(ramp(2000), cr::int32, -1, queue) + 1;
    const auto work = [&](int own) {
      bool is_right = true;
      for (int round = 0; round < 40; ++round) {
        const Array result = own % 2 == 0 ? shared * own : shared - (shared - 1) * (1 - own);
        is_right &= items(result) == ramp(2000, own % 2 == 0 ? own : 1, own);
        if (round == 5 * own) queue.finish_builds();
      }
      return is_right;
    };
    for (auto& result : eight_at_once(work)) EXPECT_TRUE(result.get());
  }
}

TEST(threads, ShareStagedTransfers) {
  const cr::Queue queue = queue_with("staged_transfers=1");
  const auto work = [&](int own) {
    const std::vector<int> host(3'000'000, own);
    return cr::to_device(host, queue).get<int>() == host;
  };
  for (auto& result : eight_at_once(work)) EXPECT_TRUE(result.get());
}

} // namespace
