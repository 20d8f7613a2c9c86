// Finds items by their rank, without sorting where that is quicker.
#pragma once

#include "ops/compose.hpp"

namespace claret::ops {

/// The real items that sorting each row would put at these places, which must be in range. The
/// ranks lie along a last axis, and their other axes broadcast to those of the rows.
Array items_of_rank(const Array& rows, const Array& ranks);

} // namespace claret::ops
