// The small containers and counters on the path of every op.

#include "core/recycler.hpp"
#include "runtime/backlog.hpp"

#include <claret/shape.hpp>

#include <gtest/gtest.h>

#include <numeric>
#include <thread>

namespace claret {
namespace {

std::vector<std::int64_t> ramp(std::size_t count) {
  std::vector<std::int64_t> values(count);
  std::iota(values.begin(), values.end(), count);
  return values;
}

TEST(dims, AreCopiedAndMovedBetweenAnyLengths) {
  for (const std::size_t from : {0U, 4U, 5U, 33U}) {
    for (const std::size_t to : {0U, 4U, 5U, 33U}) {
      Dims source = ramp(from);
      Dims copied = ramp(to);
      Dims moved = ramp(to);
      copied = source;
      source.push_back(-1);
      moved = std::move(source);
      EXPECT_EQ(std::vector(copied.begin(), copied.end()), ramp(from));
      EXPECT_EQ(moved.back(), -1);
      moved.pop_back();
      EXPECT_EQ(moved, copied);
    }
  }
}

TEST(recycler, TakesBlocksBackOnAnyThread) {
  const auto owner = std::make_shared<int>();
  std::vector<std::shared_ptr<std::shared_ptr<int>>> held(3000);
  const auto refill = [&] {
    for (auto& block : held) block = core::make_recycled<std::shared_ptr<int>>(owner);
  };
  refill();
  std::thread(refill).join();
  refill();
  EXPECT_EQ(owner.use_count(), 3001);
  held.clear();
  EXPECT_EQ(owner.use_count(), 1);
}

TEST(backlog, IsBriefOnlyWhileLittleIsKnownToBeQueued) {
  runtime::Backlog growing(1);
  growing.add(1e6);
  EXPECT_TRUE(growing.is_brief());
  for (int launch = 0; launch < 1000; ++launch) growing.add(1e6);
  EXPECT_FALSE(growing.is_brief());

  runtime::Backlog unknown(100);
  unknown.add(runtime::Backlog::unknown);
  EXPECT_FALSE(unknown.is_brief());

  runtime::Backlog shared(100);
  shared.lose_track();
  EXPECT_FALSE(shared.is_brief());
}

} // namespace
} // namespace claret
