// Refusing values that only the device knows. A kernel reports them in a fault record, as it does a
// bad index, so a check needs no wait and works in a compiled function.
#pragma once

#include "ops/call.hpp"

namespace claret::ops {

using graph::Failure;

/// `value`, but raising the failure when it is used if any item of `is_bad` is true. That
/// broadcasts to the value. With `lanes` above 1, the last axis of both holds them.
Value refusing(const Call& call, Value value, Value is_bad, Failure failure, int lanes = 1);
Array refusing(const Array& a, const Array& is_bad, Failure failure);

/// If a check behind the array has not been seen to pass, waits for it and raises its failure.
void raise_faults_behind(const Array& a);

/// Waits for the device, and raises the failure if any item of `is_bad` is true.
void refuse_now(const Array& is_bad, Failure failure);

} // namespace claret::ops
