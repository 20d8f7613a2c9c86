// How an axis goes on past its ends.
#pragma once

#include "ops/compose.hpp"

namespace claret::ops {

/// The item that stands at position i, which may lie outside an axis of `extent`. The mode is one
/// of those that repeat items.
Array continued(const Array& i, std::int64_t extent, PadMode mode);

inline Array pad_last_axis(const Array& a, std::int64_t before, std::int64_t after,
                           const PadOptions& options = {}) {
  const Dims others = core::filled(rank_of(a) - 1, 0);
  return pad(a, core::joined(others, before), core::joined(others, after), options);
}

} // namespace claret::ops
