// The launches of a scatter that needs no sort, since its entries meet in a table.
#pragma once

#include "primitives/handwritten.hpp"

namespace claret::primitives {

/// The operands of the invocation are the target, the places, the columns and the values.
struct ScatterJob {
  core::Op combine;
  /// Whether the entries can be applied side by side.
  bool any_order;
  /// All items that are written are below this.
  std::int64_t bound;
  /// Those of the values.
  std::int64_t row_stride;
  std::int64_t column_stride;
};

/// Returns false, and adds nothing, if the op has no such way or the table would be too large.
bool try_atomic_scatter(Invocation& invocation, const ScatterJob& job);

} // namespace claret::primitives
