// Counting items into numbered bins.
#pragma once

#include "ops/compose.hpp"

namespace claret::ops {

/// The sum of the weights in each bin below `count`, where the bin `count` stands for none. Without
/// weights, each item adds 1.
Array tally(const Array& bins, std::int64_t count, const std::optional<Array>& weights);

} // namespace claret::ops
