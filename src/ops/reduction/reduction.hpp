// Reducing and scanning by any op that has an identity.
#pragma once

#include "ops/call.hpp"
#include "primitives/primitives.hpp"

#include <claret/reduction.hpp>

#include <functional>

namespace claret::ops {

/// For the reductions that cannot leave items out.
void refuse_mask(const char* name, const ReduceOptions& options);

/// The type that a reduction or scan by `combine` works in unless it is given one.
Type accumulated_type(const Call& call, Op combine, Type items);

/// Reduces or scans items by an op, along axes that the caller has chosen.
using Combination = std::function<Value(const core::Combiner&, Value)>;

/// combination(combine, items). A product of floats is kept from overflowing on the way, since
/// kernels multiply the items in another order than NumPy does.
Value combine_safely(const Call& call, const core::Combiner& combine, Value items,
                     const Combination& combination);

Array reduce(const char* name, Op combine, Array a, const Axes& axes, const ReduceOptions& options);

/// By a user's snippet, for the dtype in the options.
Array reduce(const char* name, const core::SnippetPtr& combine, Array a, const Axes& axes,
             const ReduceOptions& options);

Array scan(const char* name, const core::Combiner& combine, const Array& a, Int axis,
           std::optional<DType> dtype,
           primitives::Coverage coverage = primitives::Coverage::Inclusive);

} // namespace claret::ops
