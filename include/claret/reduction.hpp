// Reductions. Each is called as f(a), f(a, axes), f(a, options) or f(a, axes, options).
#pragma once

#include <claret/array.hpp>

#include <optional>
#include <utility>

namespace claret {

/// The options of a reduction.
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

/// The options that only keep the reduced axes, as in `sum(a, 1, keepdims)`.
inline constexpr ReduceOptions keepdims{.keepdims = true};

// The overload without axes is a template only so that it loses a tie: f(a, {}) means no axes.
#define CLARET_REDUCTION(name)                                                                     \
  CLARET_API Array name(Array a, const Axes& axes = Axes::all(),                                   \
                        const ReduceOptions& options = {});                                        \
  template <class = void>                                                                          \
  Array name(Array a, const ReduceOptions& options) {                                              \
    return name(std::move(a), Axes::all(), options);                                               \
  }

/// Returns the sum of the items. Integers and bools add up in 64 bits.
/// Unlike NumPy, it adds floats in blocks, at least as accurately as pairwise, and adds float16 as
/// float32.
CLARET_REDUCTION(sum)
/// Returns the product of the items.
/// Unlike NumPy, it multiplies floats in another order, and only the result can overflow or
/// underflow, never a step on the way to it.
CLARET_REDUCTION(prod)
/// Returns the mean of the items. Integers and bools give a float.
/// Unlike NumPy, it adds floats in blocks, and adds float16 as float32.
CLARET_REDUCTION(mean)
/// Returns the least item, or NaN if any item is NaN. An empty axis is an error.
CLARET_REDUCTION(min)
/// Returns the greatest item, or NaN if any item is NaN. An empty axis is an error.
CLARET_REDUCTION(max)
/// Returns the int64 position of the first NaN, or else of the first least item. Over several axes
/// it counts through them in row-major order.
CLARET_REDUCTION(argmin)
/// Returns the int64 position of the first NaN, or else of the first greatest item. Over several
/// axes it counts through them in row-major order.
CLARET_REDUCTION(argmax)
/// Returns whether any item is nonzero.
CLARET_REDUCTION(any)
/// Returns whether all items are nonzero.
CLARET_REDUCTION(all)
/// Returns the number of nonzero items.
CLARET_REDUCTION(count_nonzero)
/// Returns the range of the items, which is their maximum minus their minimum.
CLARET_REDUCTION(ptp)
/// Returns the variance: the sum of the squared deviations from the mean, divided by the count
/// minus options.correction.
CLARET_REDUCTION(var)
/// Returns the standard deviation, which is the square root of var().
CLARET_REDUCTION(std)
/// Returns the middle item, or the mean of the middle two. It is NaN if any item is.
/// It runs as separate kernels.
CLARET_REDUCTION(median)

/// Returns the sum of the items that are not NaN, which is 0 if there are none.
CLARET_REDUCTION(nansum)
/// Returns the product of the items that are not NaN, which is 1 if there are none.
CLARET_REDUCTION(nanprod)
/// Returns the mean of the items that are not NaN, or NaN if there are none.
CLARET_REDUCTION(nanmean)
/// Returns the least item that is not NaN, or NaN if there is none.
CLARET_REDUCTION(nanmin)
/// Returns the greatest item that is not NaN, or NaN if there is none.
CLARET_REDUCTION(nanmax)
/// Returns the variance of the items that are not NaN, or NaN if there are none.
CLARET_REDUCTION(nanvar)
/// Returns the standard deviation of the items that are not NaN, or NaN if there are none.
CLARET_REDUCTION(nanstd)
/// Returns the median of the items that are not NaN, or NaN if there are none.
/// It runs as separate kernels.
CLARET_REDUCTION(nanmedian)
/// Returns the position of the least item that is not NaN.
/// It waits for the device, since it is an error if all are NaN.
CLARET_REDUCTION(nanargmin)
/// Returns the position of the greatest item that is not NaN.
/// It waits for the device, since it is an error if all are NaN.
CLARET_REDUCTION(nanargmax)

#undef CLARET_REDUCTION

/// The options of running sums and products.
struct ScanOptions {
  /// The dtype to compute in. By default, integers and bools widen to 64 bits.
  std::optional<DType> dtype{};
  /// Whether the result starts with the 0 or 1 that stands before the first item.
  bool include_initial = false;
};

/// Returns the running sums along an axis, which may be left out only for a 1-d array.
/// It runs as separate kernels.
/// Unlike NumPy, it adds floats in blocks. That is more accurate, but a sum of positive terms may
/// dip by a rounding.
CLARET_API Array cumulative_sum(const Array& a, OptionalInt axis = {},
                                const ScanOptions& options = {});
/// Returns the running products along an axis, which may be left out only for a 1-d array.
/// It runs as separate kernels.
/// Unlike NumPy, it multiplies floats in blocks, and only a result can overflow or underflow, never
/// a step on the way to it.
CLARET_API Array cumulative_prod(const Array& a, OptionalInt axis = {},
                                 const ScanOptions& options = {});
/// Returns the running sums along an axis, or of the flattened array.
/// It runs as separate kernels.
/// Unlike NumPy, it adds floats in blocks. That is more accurate, but a sum of positive terms may
/// dip by a rounding.
CLARET_API Array cumsum(const Array& a, OptionalInt axis = {}, const ScanOptions& options = {});
/// Returns the running products along an axis, or of the flattened array.
/// It runs as separate kernels.
/// Unlike NumPy, it multiplies floats in blocks, and only a result can overflow or underflow, never
/// a step on the way to it.
CLARET_API Array cumprod(const Array& a, OptionalInt axis = {}, const ScanOptions& options = {});
/// Returns cumsum() with each NaN taken as 0.
/// It runs as separate kernels.
CLARET_API Array nancumsum(const Array& a, OptionalInt axis = {}, const ScanOptions& options = {});
/// Returns cumprod() with each NaN taken as 1.
/// It runs as separate kernels.
CLARET_API Array nancumprod(const Array& a, OptionalInt axis = {}, const ScanOptions& options = {});

/// Returns the least of the items at the row-major positions `subset`.
CLARET_API Array subset_min(Array subset, Array a);
/// Returns the greatest of the items at the row-major positions `subset`.
CLARET_API Array subset_max(Array subset, Array a);
/// Returns the sum of the items at the row-major positions `subset`.
CLARET_API Array subset_sum(Array subset, Array a);
/// Returns the sum of a * b over the row-major positions `subset`.
CLARET_API Array subset_dot(const Array& subset, Array a, Array b);

} // namespace claret
