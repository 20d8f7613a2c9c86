// Plans the step of a primitive, with the maps before and after it fused into its kernels.
#pragma once

#include "plan/lowering.hpp"
#include "plan/progress.hpp"

namespace claret::plan {

/// Plans a step that stores the result of a primitive.
Attempt plan_primitive(const Progress& progress, const Need& result);

/// Whether all that a lowered group needs is the result of one primitive, which nothing else reads,
/// and which could compute the group as it writes each item.
bool fuses_into_primitive(const Progress& progress, const Lowering& lowering,
                          std::span<const Need> group);

/// Plans such a step.
Attempt plan_primitive_with_store(const Progress& progress, Lowering& lowering,
                                  std::span<const Need> group);

} // namespace claret::plan
