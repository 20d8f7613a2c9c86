// Reductions. Each is called as f(a), f(a, axes), f(a, options) or f(a, axes, options).
#pragma once

#include <claret/array.hpp>

#include <optional>
#include <utility>

namespace claret {

struct ReduceOptions {
  /// Keeps the reduced axes with extent 1, so that the result broadcasts against the input.
  bool keepdims = false;
  /// For sums, products, means and variances: the dtype that the items are cast to.
  std::optional<DType> dtype{};
  /// For sums, products and extremes: one more item, which an empty axis then gives.
  std::optional<Scalar> initial{};
  /// For variances: what to take from the count before dividing by it, NumPy's ddof.
  double correction = 0;
  /// Points at a mask of the items that count, which broadcasts. An extreme then needs `initial`.
  const Array* where = nullptr;
  /// For variances: points at the mean, if that is known already, with the reduced axes kept.
  const Array* mean = nullptr;
};

inline constexpr ReduceOptions keepdims{.keepdims = true};

// The overload without axes is a template only so that it loses a tie: f(a, {}) means no axes.
// GCC 12 also takes f(a, {.initial = 0}) for a list of axes, so give Axes::all() before those
// options.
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
CLARET_REDUCTION(count_nonzero)
/// max - min.
CLARET_REDUCTION(ptp)
CLARET_REDUCTION(var)
CLARET_REDUCTION(std)
/// The middle item, or the mean of the two. NaN if any item is.
CLARET_REDUCTION(median)

// These leave NaNs out. With nothing else, a sum is 0, a product 1, and the others NaN.

CLARET_REDUCTION(nansum)
CLARET_REDUCTION(nanprod)
CLARET_REDUCTION(nanmean)
CLARET_REDUCTION(nanmin)
CLARET_REDUCTION(nanmax)
CLARET_REDUCTION(nanvar)
CLARET_REDUCTION(nanstd)
CLARET_REDUCTION(nanmedian)
/// With nothing but NaNs these throw, so they wait for their input.
CLARET_REDUCTION(nanargmin)
CLARET_REDUCTION(nanargmax)

#undef CLARET_REDUCTION

struct ScanOptions {
  /// The dtype to compute in. By default, integers and bools widen to 64 bits.
  std::optional<DType> dtype{};
  /// Whether the result starts with the 0 or 1 that stands before the first item.
  bool include_initial = false;
};

// Running sums and products. Without an axis, the first two need a 1-d array, and the others
// flatten.

CLARET_API Array cumulative_sum(const Array& a, OptionalInt axis = {},
                                const ScanOptions& options = {});
CLARET_API Array cumulative_prod(const Array& a, OptionalInt axis = {},
                                 const ScanOptions& options = {});
CLARET_API Array cumsum(const Array& a, OptionalInt axis = {}, const ScanOptions& options = {});
CLARET_API Array cumprod(const Array& a, OptionalInt axis = {}, const ScanOptions& options = {});
CLARET_API Array nancumsum(const Array& a, OptionalInt axis = {}, const ScanOptions& options = {});
CLARET_API Array nancumprod(const Array& a, OptionalInt axis = {}, const ScanOptions& options = {});

// Reductions of the items that the integer array `subset` picks from the flattened inputs.

CLARET_API Array subset_min(Array subset, Array a);
CLARET_API Array subset_max(Array subset, Array a);
CLARET_API Array subset_sum(Array subset, Array a);
CLARET_API Array subset_dot(const Array& subset, Array a, Array b);

} // namespace claret
