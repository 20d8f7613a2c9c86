// Rearranging and joining items.
#pragma once

#include <claret/array.hpp>

#include <optional>
#include <utility>
#include <vector>

namespace claret {

/// Returns a read-only view that repeats `a` to fill `shape`.
CLARET_API Array broadcast_to(const Array& a, const Shape& shape);

/// Returns the shape that arrays of these two shapes broadcast to.
CLARET_API Shape broadcast_shapes(const Shape& a, const Shape& b);

/// Returns whether a write to one array may show in the other. It can be wrongly true, but never
/// wrongly false.
CLARET_API bool may_share_memory(const Array& a, const Array& b);

/// The options of copyto().
struct CopyOptions {
  Casting casting = Casting::SameKind;
  /// Only the items where this is true are written.
  std::optional<Array> where{};
};

/// Writes `source` to `target` as assign() does, with a limit on the cast and optionally a mask.
/// Unlike NumPy, it needs a target on the device.
CLARET_API void copyto(const Array& target, Operand source, const CopyOptions& options = {});

/// Returns a view of an array of vectors as scalars, with the lanes as a new last axis.
CLARET_API Array lanes(const Array& vectors);

// Views.

/// Returns views of the arrays in the shape that they all broadcast to.
CLARET_API std::vector<Array> broadcast_arrays(const std::vector<Array>& arrays);
/// Returns a view with new axes of extent 1, at these places of the result.
CLARET_API Array expand_dims(const Array& a, const Dims& axes = 0);
/// Returns a view without these axes, which must have extent 1. By default it drops all that do.
CLARET_API Array squeeze(const Array& a, const Axes& axes = Axes::all());
/// Returns a view with axes of extent 1 added in front until there are `rank`.
CLARET_API Array atleast_nd(const Array& a, Int rank);
/// Returns a view in which these axes run backwards.
CLARET_API Array flip(const Array& a, const Axes& axes = Axes::all());
/// Returns a view that is turned by `times` quarter turns, from the first of the two axes towards
/// the second.
CLARET_API Array rot90(const Array& a, Int times = 1, const Dims& axes = {0, 1});
/// Returns a view with the `source` axes at the `destination` places, and the others in their
/// order.
CLARET_API Array moveaxis(const Array& a, const Dims& source, const Dims& destination);
/// Returns a view with two axes swapped.
CLARET_API Array swapaxes(const Array& a, Int first, Int second);
/// Returns a view whose axis i is axis axes[i] of `a`.
CLARET_API Array permute_dims(const Array& a, const Dims& axes);
/// Returns a view with the last two axes swapped.
CLARET_API Array matrix_transpose(const Array& a);
/// Returns a read-only view in which two axes are replaced by a last one along their diagonal
/// `offset`.
CLARET_API Array diagonal(const Array& a, Int offset = 0, Int first = 0, Int second = 1);
/// Returns a read-only view of every window of these extents along `axes`. The windows' own axes
/// come last.
CLARET_API Array sliding_window_view(const Array& a, const Shape& window,
                                     const Axes& axes = Axes::all());
/// Returns a view of the slice at each position of an axis.
/// Unlike NumPy, it makes at most 2^26 views.
CLARET_API std::vector<Array> unstack(const Array& a, Int axis = 0);
/// Returns views of equal parts along an axis.
/// Unlike NumPy, it makes at most 2^26 views.
CLARET_API std::vector<Array> split(const Array& a, Int parts, Int axis = 0);
/// Splits as split() does, but lets the first parts be longer by one.
/// Unlike NumPy, it makes at most 2^26 views.
CLARET_API std::vector<Array> array_split(const Array& a, Int parts, Int axis = 0);
/// Returns views of the parts before, between and after these positions, at most 2^26 of them.
CLARET_API std::vector<Array> split_at(const Array& a, const Dims& positions, Int axis = 0);

/// Returns a view with at least three axes: a vector becomes (1, n, 1), and a matrix (m, n, 1).
CLARET_API Array atleast_3d(const Array& a);
/// Returns a view with any strides, in bytes, from the first item of `a`.
/// Unlike NumPy, it checks that the view stays within the array that owns the items, and makes it
/// read-only if it repeats items.
CLARET_API Array as_strided(const Array& a, const Shape& shape, const Strides& strides,
                            bool writable = true);

// New arrays.

/// Joins along the third axis.
CLARET_API Array dstack(const std::vector<Array>& arrays);
/// Returns the items in row-major order, repeated or cut to fill a shape.
CLARET_API Array resize(const Array& a, const Shape& shape);
/// Returns a matrix with the flattened items on diagonal k.
CLARET_API Array diagflat(const Array& a, Int k = 0);

/// Returns a copy without one slice along an axis, or without one item of the flattened array. This
/// is NumPy's delete.
CLARET_API Array erase(const Array& a, Int position, OptionalInt axis = {});
/// Returns a copy without the slices at several positions, or where a mask holds.
/// It waits for the device if the positions are an array.
CLARET_API Array erase(const Array& a, const Array& positions, OptionalInt axis = {});
/// Returns a copy with the values put in before a position. Once they have the rank of `a`, their
/// first axis runs along `axis`.
CLARET_API Array insert(const Array& a, Int position, const Array& values, OptionalInt axis = {});
/// Returns a copy with one slice of the values put in before each of the positions.
/// It waits for the device if the positions are an array.
CLARET_API Array insert(const Array& a, const Array& positions, const Array& values,
                        OptionalInt axis = {});
/// Returns a view without the slices of zeros at the ends of these axes.
/// It waits for the device to find them.
CLARET_API Array trim_zeros(const Array& a, bool front = true, bool back = true,
                            const Axes& axes = Axes::all());

/// Whether the first item goes into the highest bit of a byte, or into the lowest.
enum class BitOrder : std::uint8_t { Big, Little };
/// Packs the truth of each item into the bits of uint8s, along an axis or in the flattened array.
CLARET_API Array packbits(const Array& a, OptionalInt axis = {}, BitOrder order = BitOrder::Big);
/// Unpacks the bits of uint8s into zeros and ones. It gives `count` bits, or leaves out that many
/// if the count is negative.
CLARET_API Array unpackbits(const Array& a, OptionalInt axis = {}, OptionalInt count = {},
                            BitOrder order = BitOrder::Big);
/// Returns the items with their bytes in reverse order.
CLARET_API Array byteswap(const Array& a);

/// Joins arrays along an axis that they already have.
CLARET_API Array concatenate(const std::vector<Array>& arrays, Int axis = 0);

/// Joins arrays as concatenate() does, under the Array API standard's name.
inline Array concat(const std::vector<Array>& arrays, Int axis = 0) {
  return concatenate(arrays, axis);
}

/// Joins arrays of one shape along a new axis.
CLARET_API Array stack(const std::vector<Array>& arrays, Int axis = 0);
/// Joins along the second axis, or along the only one.
CLARET_API Array hstack(const std::vector<Array>& arrays);
/// Joins along the first axis, taking 1-d arrays as rows.
CLARET_API Array vstack(const std::vector<Array>& arrays);
/// Joins along the second axis, taking 1-d arrays as columns.
CLARET_API Array column_stack(const std::vector<Array>& arrays);

/// Repeats the whole array this many times along each of the last axes.
CLARET_API Array tile(const Array& a, const Dims& repetitions);
/// Repeats each item this many times, along an axis or in the flattened array.
CLARET_API Array repeat(const Array& a, Int repeats, OptionalInt axis = {});
/// Repeats each item by a count of its own.
/// It waits for the device if the counts are an array.
CLARET_API Array repeat(const Array& a, const Array& repeats, OptionalInt axis = {});
/// Shifts the items along some axes, and those that fall off one end come back at the other.
/// Axes::all() rolls the flattened array.
CLARET_API Array roll(const Array& a, const Dims& shifts, const Axes& axes = Axes::all());

/// How an axis is extended. After the items 1 2 3, Constant adds a value, Edge adds 3 3, Reflect 2
/// 1, Symmetric 3 2, and Wrap 1 2. The next four add a statistic, and LinearRamp a slope to a
/// value.
enum class PadMode : std::uint8_t {
  Constant,
  Edge,
  Reflect,
  Symmetric,
  Wrap,
  Maximum,
  Minimum,
  Mean,
  Median,
  LinearRamp
};

/// The options of pad().
struct PadOptions {
  PadMode mode = PadMode::Constant;
  /// The number that PadMode::Constant pads with.
  Scalar value = 0;
  /// In place of `value`, a number before and one after each axis. A LinearRamp ends at them.
  std::vector<std::pair<Scalar, Scalar>> values{};
  /// For the four statistics, how many items at the start and at the end of each axis they cover.
  /// By default that is all.
  std::optional<std::pair<Dims, Dims>> stat_lengths{};
  /// Whether Reflect and Symmetric also turn the values about the one at the edge.
  bool odd = false;
};

/// Adds items before and after along each axis. A single width serves all axes.
CLARET_API Array pad(const Array& a, const Dims& before, const Dims& after,
                     const PadOptions& options = {});

/// The options of diff().
struct DiffOptions {
  /// Items to join to each end of the axis first.
  std::optional<Array> prepend{};
  std::optional<Array> append{};
};

/// Returns the differences a[i + 1] - a[i] along `axis`, taken n times. For bools it returns
/// whether they differ.
CLARET_API Array diff(Array a, Int n = 1, Int axis = -1, const DiffOptions& options = {});

} // namespace claret
