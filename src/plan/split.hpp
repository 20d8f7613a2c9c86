// Turns a reduction into two, so that parts of a long row can be reduced side by side.
#pragma once

#include "plan/fusion.hpp"

namespace claret::plan {

/// Whether some work along the columns has to wait for a reduction of them.
bool has_several_passes(const Fusion& fusion);

struct Split {
  /// Has a new first axis that numbers the parts, and stores each part's results.
  Fusion parts;
  /// Reduces those, and does whatever was to be done with the totals.
  Fusion total;
};

/// `fusion` must have one pass and ordered axes. The parts' results go through `scratch`.
Split split(const Fusion& fusion, std::int64_t parts, Scratch& scratch);

} // namespace claret::plan
