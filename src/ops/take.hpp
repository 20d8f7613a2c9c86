// Picking items by an array of indices.
#pragma once

#include <claret/array.hpp>

namespace claret::ops {

/// claret::take, with errors reported against the call `name`.
Array take(const char* name, Array a, Array indices, OptionalInt axis);

} // namespace claret::ops
