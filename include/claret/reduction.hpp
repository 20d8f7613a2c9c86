// Reductions. Each is called as f(a), f(a, axes), f(a, options) or f(a, axes, options).
#pragma once

#include <claret/array.hpp>

#include <optional>
#include <utility>

namespace claret {

struct ReduceOptions {
  /// Keeps the reduced axes with extent 1, so that the result broadcasts against the input.
  bool keepdims = false;
  /// For sum, prod and mean: the dtype that the items are cast to and the result has.
  std::optional<DType> dtype{};
};

inline constexpr ReduceOptions keepdims{.keepdims = true};

// The overload without axes is a template only so that it loses a tie: f(a, {}) means no axes.
#define CLARET_REDUCTION(name)                                                                     \
  CLARET_API Array name(Array a, const Axes& axes = Axes::all(),                                   \
                        const ReduceOptions& options = {});                                        \
  template <class = void>                                                                          \
  Array name(Array a, const ReduceOptions& options) {                                              \
    return name(std::move(a), Axes::all(), options);                                               \
  }

/// Integers and bools add up in 64 bits. Floats are summed at least as accurately as pairwise.
CLARET_REDUCTION(sum)
CLARET_REDUCTION(prod)
/// Integers and bools give a float.
CLARET_REDUCTION(mean)
/// NaN if any item is. An empty axis is an error.
CLARET_REDUCTION(min)
CLARET_REDUCTION(max)
/// The int64 position of the first NaN or else the first extreme item. Over several axes it counts
/// through them in row-major order.
CLARET_REDUCTION(argmin)
CLARET_REDUCTION(argmax)
CLARET_REDUCTION(any)
CLARET_REDUCTION(all)

#undef CLARET_REDUCTION

/// NumPy's dot: sums products over the last axis of `a` and the only or second last axis of `b`.
CLARET_API Array dot(Array a, Array b);
/// The sum of conj(a) * b, with both flattened.
CLARET_API Array vdot(Array a, Array b);

// Reductions of the items that the integer array `subset` picks from the flattened inputs.

CLARET_API Array subset_min(Array subset, Array a);
CLARET_API Array subset_max(Array subset, Array a);
CLARET_API Array subset_sum(Array subset, Array a);
CLARET_API Array subset_dot(const Array& subset, Array a, Array b);

} // namespace claret
