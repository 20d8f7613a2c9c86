// Bounds on the items of integer nodes. Indices that are known to be in range need no check, and
// so no wait for the device.
#pragma once

#include "graph/node.hpp"

namespace claret::graph {

/// What is known of a view's items, which is at least the range of their type. Nothing is known of
/// a float, nor of a uint64 that may exceed an int64.
Range range_of(const Value& value);

/// What follows for a pending node from the ranges of its operands.
Range infer_range(const Node& node);

} // namespace claret::graph
