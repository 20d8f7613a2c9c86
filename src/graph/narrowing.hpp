// Reading a part of a value whose reductions are too large to store.
#pragma once

#include "graph/node.hpp"

namespace claret::graph {

/// The same items. The results of the reductions behind them may take `spare_bytes` in all. Each
/// further reduction is replaced by one of just the rows that they need, if only elementwise ops
/// and other such reductions lie between.
Value with_narrow_reductions(const Value& value, std::int64_t spare_bytes);

} // namespace claret::graph
