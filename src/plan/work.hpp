// Estimates of how long launches take. A GPU that drives a display is reset if one takes seconds,
// so the traits bound the work of a launch, and that of each of its work-items.
//
// Work is counted in the op table's units. It depends on shapes and the device alone, never on
// items or on a clock, so a program is cut at the same places in every run.
#pragma once

#include "plan/traits.hpp"

namespace claret::plan {

/// How many times as long an op takes in this type as the op table says.
std::int64_t slowness_of(Type type, const Traits& traits);

/// The work of a kernel for each item. It is only a guess if the kernel has_open_loops().
std::int64_t work_per_item(const codegen::KernelSpec& spec, const Traits& traits);
/// The same for some instructions, of which no snippet is counted.
std::int64_t work_per_item(std::span<const codegen::Instruction> instructions,
                           const Traits& traits);

/// How many steps of this much work a work-item may take in one launch. It may always take one.
std::int64_t most_steps(std::int64_t step_work, const Traits& traits);

/// How many of a launch's work-groups may run at a time, if all of them together have this work.
std::int64_t groups_per_slice(std::int64_t groups, double work, const Traits& traits);

} // namespace claret::plan
