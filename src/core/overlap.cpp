#include "core/overlap.hpp"

#include <algorithm>
#include <cstdlib>
#include <functional>

#include <numeric>
#include <vector>

namespace claret::core {
namespace {

/// The problem is NP-hard, but views made by slicing are settled in a handful of steps.
constexpr int search_budget = 256;

/// Contributes stride * x to a sum, for any x from 0 to most.
struct Term {
  std::int64_t stride;
  std::int64_t most;
};

/// Whether the terms, largest stride first, can add up to `target`. True once the budget is spent.
bool reachable(std::span<const Term> terms, std::int64_t target, int& budget) {
  if (terms.empty()) return target == 0;
  const auto [stride, most] = terms.front();
  std::int64_t rest = 0;
  std::int64_t divisor = stride;
  for (const Term& term : terms.subspan(1)) {
    rest += term.stride * term.most;
    divisor = std::gcd(divisor, term.stride);
  }
  if (target % divisor != 0) return false;
  const std::int64_t least = ceil_div(std::max<std::int64_t>(target - rest, 0), stride);
  for (std::int64_t x = least; x <= std::min(most, target / stride); ++x) {
    if (--budget < 0 || reachable(terms.subspan(1), target - x * stride, budget)) return true;
  }
  return false;
}

} // namespace

bool may_overlap(const Layout& a, std::int64_t a_itemsize, const Layout& b,
                 std::int64_t b_itemsize) {
  if (a.size() == 0 || b.size() == 0) return false;
  const std::int64_t unit = std::gcd(a_itemsize, b_itemsize);
  const Layout up = split_items(a, a_itemsize / unit);
  const Layout down = split_items(b, b_itemsize / unit);
  if (up.highest() < down.lowest() || down.highest() < up.lowest()) return false;

  // They meet if steps up from the bottom of one and down from the top of the other span the gap.
  std::vector<Term> terms;
  terms.reserve(up.rank() + down.rank());
  for (const Layout* layout : {&up, &down}) {
    for (std::size_t axis = 0; axis < layout->rank(); ++axis) {
      const Term term{std::abs(layout->strides[axis]), layout->shape[axis] - 1};
      if (term.stride == 0 || term.most == 0) continue;
      const auto place =
          std::ranges::lower_bound(terms, term.stride, std::greater(), &Term::stride);
      if (place != terms.end() && place->stride == term.stride) {
        place->most += term.most;
      } else {
        terms.insert(place, term);
      }
    }
  }
  int budget = search_budget;
  return reachable(terms, down.highest() - up.lowest(), budget);
}

bool may_repeat_items(const Layout& layout) {
  if (layout.size() == 0) return false;
  std::int64_t reach = 0;
  for (const std::int64_t axis : reversed(memory_order(layout))) {
    const std::int64_t stride = std::abs(layout.strides[axis]);
    if (layout.shape[axis] > 1 && stride <= reach) return true;
    reach += stride * (layout.shape[axis] - 1);
  }
  return false;
}

} // namespace claret::core
