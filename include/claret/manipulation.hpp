// Rearranging and joining items.
#pragma once

#include <claret/array.hpp>

#include <optional>
#include <utility>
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

// More views.

/// broadcast_to(), for each, to their common shape.
CLARET_API std::vector<Array> broadcast_arrays(const std::vector<Array>& arrays);
/// New axes of extent 1, at these places of the result.
CLARET_API Array expand_dims(const Array& a, const Dims& axes = 0);
/// Drops these axes, which must have extent 1; by default all that do.
CLARET_API Array squeeze(const Array& a, const Axes& axes = Axes::all());
/// Adds axes of extent 1 in front until there are `rank`.
CLARET_API Array atleast_nd(const Array& a, Int rank);
CLARET_API Array flip(const Array& a, const Axes& axes = Axes::all());
/// Turns `times` quarters, from the first of the two axes towards the second.
CLARET_API Array rot90(const Array& a, Int times = 1, const Dims& axes = {0, 1});
CLARET_API Array moveaxis(const Array& a, const Dims& source, const Dims& destination);
CLARET_API Array swapaxes(const Array& a, Int first, Int second);
CLARET_API Array permute_dims(const Array& a, const Dims& axes);
/// Swaps the last two axes.
CLARET_API Array matrix_transpose(const Array& a);
/// Replaces two axes by a last one along their diagonal `offset`. It is read-only.
CLARET_API Array diagonal(const Array& a, Int offset = 0, Int first = 0, Int second = 1);
/// Every window of these extents along `axes`, with the windows' own axes last. It is read-only.
CLARET_API Array sliding_window_view(const Array& a, const Shape& window,
                                     const Axes& axes = Axes::all());
/// The slices at each position of an axis. This and the splits make at most 2^26 views.
CLARET_API std::vector<Array> unstack(const Array& a, Int axis = 0);
/// Equal parts along an axis; array_split also allows the first ones to be longer by one.
CLARET_API std::vector<Array> split(const Array& a, Int parts, Int axis = 0);
CLARET_API std::vector<Array> array_split(const Array& a, Int parts, Int axis = 0);
/// The parts before, between and after these positions.
CLARET_API std::vector<Array> split_at(const Array& a, const Dims& positions, Int axis = 0);

/// A view with at least three axes: a vector becomes (1, n, 1), and a matrix (m, n, 1).
CLARET_API Array atleast_3d(const Array& a);
/// A view at any strides, in bytes, from the first item of `a`. It must stay within the array that
/// `a` is a view of, and is read-only if it repeats items.
CLARET_API Array as_strided(const Array& a, const Shape& shape, const Strides& strides,
                            bool writable = true);

// New arrays.

/// Joins along the third axis.
CLARET_API Array dstack(const std::vector<Array>& arrays);
/// The items in row-major order, repeated or cut to fill a shape.
CLARET_API Array resize(const Array& a, const Shape& shape);
/// A matrix with the flattened items on diagonal k.
CLARET_API Array diagflat(const Array& a, Int k = 0);

/// NumPy's delete: all but one slice along an axis, or of the flattened array.
CLARET_API Array erase(const Array& a, Int position, OptionalInt axis = {});
/// The same for several positions, or a mask of them. It waits.
CLARET_API Array erase(const Array& a, const Array& positions, OptionalInt axis = {});
/// Puts the values before a position. Their first axis, once they have the rank of `a`, runs along
/// `axis`.
CLARET_API Array insert(const Array& a, Int position, const Array& values, OptionalInt axis = {});
/// Puts one slice of the values before each of the positions. It waits.
CLARET_API Array insert(const Array& a, const Array& positions, const Array& values,
                        OptionalInt axis = {});
/// A view without the slices of zeros at the ends of these axes. It waits.
CLARET_API Array trim_zeros(const Array& a, bool front = true, bool back = true,
                            const Axes& axes = Axes::all());

enum class BitOrder : std::uint8_t { Big, Little };
/// Whether each item is nonzero, as the bits of uint8s along an axis or of the flattened array.
CLARET_API Array packbits(const Array& a, OptionalInt axis = {}, BitOrder order = BitOrder::Big);
/// The reverse. It gives `count` bits, or leaves out that many if the count is negative.
CLARET_API Array unpackbits(const Array& a, OptionalInt axis = {}, OptionalInt count = {},
                            BitOrder order = BitOrder::Big);
/// The items with their bytes in reverse order.
CLARET_API Array byteswap(const Array& a);

/// Joins arrays along an axis that they already have.
CLARET_API Array concatenate(const std::vector<Array>& arrays, Int axis = 0);

/// The standard's name for concatenate.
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

/// The whole array, this many times along each of the last axes.
CLARET_API Array tile(const Array& a, const Dims& repetitions);
/// Each item this many times, along an axis or in the flattened array.
CLARET_API Array repeat(const Array& a, Int repeats, OptionalInt axis = {});
/// With a count for each item. It waits for their sum.
CLARET_API Array repeat(const Array& a, const Array& repeats, OptionalInt axis = {});
/// Shifts along axes, bringing round what falls off the end. Axes::all() rolls the flattened array.
CLARET_API Array roll(const Array& a, const Dims& shifts, const Axes& axes = Axes::all());

/// What continues 1 2 3: a value, 3 3, 2 1, 3 2, or 1 2.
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

struct PadOptions {
  PadMode mode = PadMode::Constant;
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

struct DiffOptions {
  /// Items to join to each end of the axis first.
  std::optional<Array> prepend{};
  std::optional<Array> append{};
};

/// a[i + 1] - a[i] along `axis`, taken n times. Bools give whether they differ.
CLARET_API Array diff(Array a, Int n = 1, Int axis = -1, const DiffOptions& options = {});

} // namespace claret
