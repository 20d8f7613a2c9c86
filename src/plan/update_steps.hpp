// Plans the storing of a chain of partial writes. There are two ways: one kernel can compute the
// whole array and select by coordinate, or the written regions alone can go into the base's buffer.
#pragma once

#include "plan/progress.hpp"

namespace claret::plan {

/// Whether an Update is written so widely that it may share a kernel with others of its shape.
bool can_share_kernel(const Dag& dag, NodeId id);

/// Plans a step that stores an Update by itself.
Attempt plan_update(const Progress& progress, const Need& update);

} // namespace claret::plan
