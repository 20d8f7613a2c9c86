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

/// The products of (batch, m, k) and (batch, k, n) floats by the device's BLAS; none if that is not
/// installed, or cannot take these sizes.
std::optional<Value> multiply_matrices(const Site& site, Value a, Value b);

/// The discrete Fourier transform of complex items along the last axis, which has at least two.
Value fourier_transform(const Site& site, Value items);

} // namespace claret::primitives
