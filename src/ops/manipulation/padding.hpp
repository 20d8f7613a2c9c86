// How an axis goes on past its ends.
#pragma once

#include "ops/compose.hpp"

namespace claret::ops {

/// The item that stands at position i, which may lie outside an axis of `extent`. The mode is one
/// of those that repeat items.
Array continued(const Array& i, std::int64_t extent, PadMode mode);

/// Pads one axis alone.
inline Array pad_along(const Array& a, Int axis, std::int64_t before, std::int64_t after,
                       const PadOptions& options = {}) {
  Dims first = core::filled(rank_of(a), 0);
  Dims last = first;
  first[axis_of(a, axis)] = before;
  last[axis_of(a, axis)] = after;
  return pad(a, first, last, options);
}

} // namespace claret::ops
