// How an axis goes on past its ends.
#pragma once

#include "ops/compose.hpp"

namespace claret::ops {

/// The item that stands at position i, which may lie outside an axis of `extent`. The mode is one
/// of those that repeat items.
Array continued(const Array& i, std::int64_t extent, PadMode mode);

} // namespace claret::ops
