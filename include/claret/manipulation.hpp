// Rearranging, picking and joining items.
#pragma once

#include <claret/array.hpp>

#include <optional>
#include <vector>

namespace claret {

/// A read-only view that repeats `a` to fill `shape`.
CLARET_API Array broadcast_to(const Array& a, const Shape& shape);

/// The shape that arrays of these two shapes broadcast to.
CLARET_API Shape broadcast_shapes(const Shape& a, const Shape& b);

/// Whether a write to one may show in the other. It errs only towards true.
CLARET_API bool may_share_memory(const Array& a, const Array& b);

struct CopyOptions {
  Casting casting = Casting::SameKind;
  /// Only the items where this is true are written.
  std::optional<Array> where{};
};

/// target.assign(source), with a limit on the cast and optionally a mask.
CLARET_API void copyto(const Array& target, Operand source, const CopyOptions& options = {});

/// A view of an array of vectors as scalars, with the lanes as a new last axis.
CLARET_API Array lanes(const Array& vectors);

/// The items at `indices` along `axis`, or in the flattened array if no axis is given. Negative
/// indices count from the end. One out of range raises IndexError when the result, or anything
/// computed from it, is downloaded or written into an array.
CLARET_API Array take(Array a, Array indices, OptionalInt axis = {});

/// Joins arrays along an axis that they already have.
CLARET_API Array concatenate(const std::vector<Array>& arrays, Int axis = 0);

/// The standard's name for concatenate.
inline Array concat(const std::vector<Array>& arrays, Int axis = 0) {
  return concatenate(arrays, axis);
}

/// a[i + 1] - a[i] along `axis`, taken n times. Bools give whether they differ.
CLARET_API Array diff(Array a, Int n = 1, Int axis = -1);

} // namespace claret
