// Where a backward pass is cut. It has no arrays that could show the steps of a loop, but the whole
// log is known: within a step many values are alive, and between two steps only the state.
#pragma once

#include "transform/levels/history.hpp"

namespace claret::transform {

/// For each entry, whether the values with a derivative that are alive just before it take much
/// less room than those some way before and after.
Flags find_waists(const History& history, const std::vector<std::size_t>& last_uses);

} // namespace claret::transform
