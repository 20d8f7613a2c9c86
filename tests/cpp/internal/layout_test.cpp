// The arithmetic on strided views, against plain enumeration of random ones.

#include "core/layout.hpp"
#include "core/overlap.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>
#include <set>

namespace claret::core {
namespace {

using Positions = std::vector<std::int64_t>;

Positions positions(const Layout& layout) {
  Positions all{layout.offset};
  for (std::size_t axis = 0; axis < layout.rank(); ++axis) {
    Positions next;
    for (const std::int64_t start : all) {
      for (std::int64_t i = 0; i < layout.shape[axis]; ++i)
        next.push_back(start + i * layout.strides[axis]);
    }
    all = next;
  }
  return all;
}

class layouts : public testing::Test {
protected:
  std::int64_t pick(std::int64_t low, std::int64_t high) {
    return std::uniform_int_distribution(low, high)(random_);
  }

  /// Some slices of some reshape of `size` items, transposed at random.
  Layout view_of(std::int64_t size) {
    Shape shape;
    for (int tries = 0; tries < 3; ++tries) {
      const std::int64_t extent = pick(1, 6);
      if (size % extent != 0) continue;
      shape.push_back(extent);
      size /= extent;
    }
    shape.push_back(size);
    std::vector<Index> indices;
    for (const std::int64_t extent : shape) {
      const Slice part = slice(pick(0, extent - 1), {}, pick(1, 3) * (2 * pick(0, 1) - 1));
      indices.emplace_back(pick(0, 1) == 0 ? slice() : part);
    }
    const Layout view = indexed(Layout::dense(shape), indices);
    return pick(0, 1) == 0 ? view : transposed(view);
  }

private:
  std::mt19937 random_{1};
};

TEST_F(layouts, ComposeToTheSameItems) {
  int composed = 0;
  for (int round = 0; round < 20'000; ++round) {
    const Layout inner = view_of(120);
    const Layout outer = view_of(inner.size());
    const std::optional<Layout> both = compose(outer, inner);
    if (!both) continue;
    ++composed;
    const Positions inner_positions = positions(inner);
    Positions wanted = positions(outer);
    for (std::int64_t& at : wanted) at = inner_positions.at(static_cast<std::size_t>(at));
    ASSERT_EQ(positions(*both), wanted);
  }
  EXPECT_GT(composed, 10'000);
}

TEST_F(layouts, AnOverlapIsNeverMissed) {
  int apart = 0;
  for (int round = 0; round < 20'000; ++round) {
    const std::int64_t itemsize = std::int64_t{1} << pick(0, 2);
    const Layout a = view_of(240);
    const Layout b = view_of(240 / itemsize);
    if (may_overlap(a, 1, b, itemsize)) continue;
    ++apart;
    const Positions items = positions(b);
    for (const std::int64_t byte : positions(a))
      ASSERT_EQ(std::ranges::count(items, byte / itemsize), 0);
  }
  EXPECT_GT(apart, 2000);
}

TEST_F(layouts, CoverExactlyWhenTheyVisitEachItemOnce) {
  for (int round = 0; round < 5000; ++round) {
    const Layout view = view_of(24);
    const Positions all = positions(view);
    ASSERT_EQ(view.covers(24), std::set(all.begin(), all.end()).size() == 24);
    ASSERT_EQ(view.lowest(), std::ranges::min(all));
    ASSERT_EQ(view.highest(), std::ranges::max(all));
  }
}

} // namespace
} // namespace claret::core
