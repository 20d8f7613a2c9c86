// Algorithms that have kernels of their own. Each function makes a pending node, needs the queue's
// lock, and takes values that are not empty. Any bad index behind those values is raised at once.
// Positions come back as uint32, or as uint64 if they may need it.
#pragma once

#include "execute/write.hpp"

#include <optional>

namespace claret::primitives {

using graph::Value;

/// Where a primitive runs, and the call that its errors are reported against.
struct Site {
  detail::Engine& engine;
  const char* name;
};

/// The unsigned type in which kernels count up to `most`.
Type index_type(const plan::Traits& traits, std::int64_t most);

/// Whether each result of a scan covers its own item, or only those before it.
enum class Coverage : std::uint8_t { Inclusive, Exclusive };

/// The running combination along an axis, computed in the items' type.
Value scan(const Site& site, const core::Combiner& combine, Value items, std::size_t axis,
           Coverage coverage = Coverage::Inclusive);

struct SortRequest {
  bool descending = false;
  /// Whether the result is the place in its row that each item came from, instead of the item.
  bool gives_order = false;
};

/// Sorts real items along the last axis, stably, with NaN as the largest.
Value sort(const Site& site, Value items, const SortRequest& request);

/// Whether select() can find so many ranks in rows of this length, and sooner than a sort would.
bool should_select(const plan::Traits& traits, std::int64_t length, std::int64_t ranks);

/// The items that a sort would put at these places along the last axis. The other axes must agree,
/// and the ranks are of an index_type() that can count the items.
Value select(const Site& site, Value items, Value ranks);

/// For each wanted item, how many of the sorted ones are below it; or `from_right`, not above it.
Value search(const Site& site, Value sorted, Value wanted, bool from_right);

/// The row-major positions of the true items of a mask. It waits for their number, and gives
/// nothing if that is 0.
std::optional<Value> compact(const Site& site, Value mask);

/// As int64, how often each number below `bins` occurs among the integer items.
Value count(const Site& site, Value items, std::int64_t bins);

/// The number of parts in which tally() should take so many entries, or nothing if a scatter would
/// be quicker.
std::optional<std::int64_t> tally_parts(const plan::Traits& traits, std::int64_t length,
                                        std::int64_t bins);

/// For each part of the entries and each number below `bins`, the sum of the weights whose place is
/// that number. The places are of an index_type() that can count both the entries and the sums.
Value tally(const Site& site, Value places, Value weights, std::int64_t parts, std::int64_t bins);

struct Scatter {
  /// Value (k, j) goes to the item places[k] + columns[j] of the storage, where k and j count in
  /// row-major order. Both are of an index_type() that can count the storage's items and the
  /// values.
  Value places;
  Value columns;
  /// Its axes, with the first `row_axes` standing for k and the others for j.
  Value values;
  std::size_t row_axes;
  /// Joins the target's item with each of its values in turn.
  core::Op combine;
  /// Whether it is known that no place occurs twice.
  bool distinct;
};

/// `region` is a view that covers all the items written.
void scatter(const Site& site, graph::Storage& target, const core::Layout& region, Scatter work,
             execute::Urgency urgency);

/// Whether multiply_matrices() can make a result of shape (stack, m, n), and would do so sooner
/// than a fused reduction.
bool has_product_for(const plan::Traits& traits, Type type, const Shape& shape, std::int64_t inner);

/// The products of (stack, m, k) and (stack, k, n) items, in the type that those are computed as.
/// The result has the shape (parts, stack, m, n), and is still to be summed along its first axis.
Value multiply_matrices(const Site& site, Value a, Value b);

/// Whether correlate() can make `count` results from so many weights of this computed type, and
/// would do so sooner than a fused reduction.
bool has_correlation_for(const plan::Traits& traits, Type type, std::int64_t taps,
                         std::int64_t count);

/// Result k is the sum over j of items[k + j - lead] * weights[j], without the terms that have no
/// item.
Value correlate(const Site& site, Value items, Value weights, std::int64_t lead,
                std::int64_t count);

/// Whether filter_along() can give a result of this shape.
bool has_filter_for(const plan::Traits& traits, Type type, const Shape& result, std::size_t axis);

/// The weighted sum of each window along an axis that lies wholly in the image. With `skips_zeros`,
/// a weight of zero hides even an item that is not finite.
Value filter_along(const Site& site, Value padded, Value weights, std::size_t axis,
                   bool skips_zeros);

/// For each true item of a mask, as int32, the position of the first item of its connected region,
/// and -1 for the others. Items are neighbours if they lie one of the int32 distances apart, the
/// first of which is 0.
Value find_roots(const Site& site, Value mask, Value distances);

/// For each place i along an axis, as int32, the first j on its line for which costs[j] + weight *
/// (i - j)² is least. The costs are floats from 0 up, and the weight is one more.
Value find_cheapest(const Site& site, Value costs, Value weight, std::size_t axis);

/// For each line of a matrix of terms and each number below `runs`, the sum of the terms that have
/// it as their key. The keys are int32 or int64, and ascend.
Value sum_runs(const Site& site, Value terms, Value keys, std::int64_t runs);

/// Along each line of a matrix, y[i] = items[i] - factors[0] y[i - 1] - factors[1] y[i - 2] and so
/// on.
Value recur(const Site& site, Value items, Value factors);

/// Whether a length has only the small prime factors that transforms are made of.
bool is_smooth(std::int64_t length);
/// Whether the device can transform a length that is not smooth.
bool has_transform_for(const plan::Traits& traits, std::int64_t length);

/// A discrete Fourier transform along the last few axes.
struct Transform {
  static constexpr std::size_t most_axes = 3;

  /// The signal's length along each axis, which is at least 2. The lengths must be smooth, unless
  /// the transform is complex and has one axis.
  Shape lengths;
  bool inverse = false;
  /// Whether the signal is real, and its spectrum has only the first half of the last axis.
  bool real = false;
  /// Whether an inverse divides by the number of items.
  bool divides = false;
};

Value fourier_transform(const Site& site, Value items, const Transform& transform);

} // namespace claret::primitives
