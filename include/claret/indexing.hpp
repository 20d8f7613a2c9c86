// Picking and placing items by arrays of indices. Array::operator() takes those too.
//
// Negative indices count from the end. One out of range in a device array raises IndexError when
// anything computed from it is downloaded or written, and a write then changes nothing.
#pragma once

#include <claret/array.hpp>

#include <vector>

namespace claret {

/// Returns the items at `indices` along `axis`, or in the flattened array if no axis is given.
/// Unlike NumPy, it raises the error for an index that is out of range when the result is used, and
/// not at the call.
CLARET_API Array take(Array a, Array indices, OptionalInt axis = {});

/// Picks items along one axis, by indices of the same rank that broadcast along the other axes.
CLARET_API Array take_along_axis(const Array& a, const Array& indices, Int axis = -1);
/// Writes to the items that take_along_axis() would pick.
/// It waits for the device to check the indices, unless they are known to be in range.
CLARET_API void put_along_axis(const Array& a, const Array& indices, Operand values, Int axis = -1);
/// Writes to the items at row-major positions.
/// It waits for the device to check the positions, unless they are known to be in range.
/// Unlike NumPy, it needs a target on the device.
/// In C++, unlike NumPy, the values are broadcast and not repeated.
CLARET_API void put(const Array& a, const Array& positions, Operand values);

/// Returns the coordinates of row-major positions, one array for each axis.
/// Unlike NumPy, it takes a negative position, which counts from the end.
CLARET_API std::vector<Array> unravel_index(const Array& positions, const Shape& shape);
/// Returns the row-major positions of coordinates, given as one array for each axis.
/// Unlike NumPy, it takes a negative coordinate, which counts from the end.
CLARET_API Array ravel_multi_index(const std::vector<Array>& coordinates, const Shape& shape);

/// Returns the row-major positions of the nonzero items.
/// It waits for the device to count them.
CLARET_API Array flatnonzero(const Array& a);
/// Returns the coordinates of the nonzero items, as one array for each axis.
/// It waits for the device to count them.
CLARET_API std::vector<Array> nonzero(const Array& a);
/// Returns the coordinates of the nonzero items, as one row for each item.
/// It waits for the device to count them.
CLARET_API Array argwhere(const Array& a);

/// What becomes of an index that is out of range.
enum class IndexMode : std::uint8_t { Raise, Wrap, Clip };
/// Wraps or clips indices into an axis of this extent. With Raise it leaves them as they are, for
/// the function that uses them to check.
CLARET_API Array bound_indices(const Array& indices, Int extent, IndexMode mode);

// Choosing among values.

/// Returns, for each item, the choice whose condition is the first to hold, or else `otherwise`.
CLARET_API Array select(const std::vector<Array>& conditions, const std::vector<Operand>& choices,
                        const Operand& otherwise = 0);
/// Returns, for each item, the choice that its index names.
/// It waits for the device to check the indices, unless `mode` wraps or clips them.
CLARET_API Array choose(const Array& indices, const std::vector<Operand>& choices,
                        IndexMode mode = IndexMode::Raise);
/// Returns the slices along an axis, or the flattened items, for which a 1-d condition holds.
/// It waits for the device to count them.
CLARET_API Array compress(const Array& condition, const Array& a, OptionalInt axis = {});
/// Writes the values one after another where the mask holds, repeating them if they run out.
/// It runs as separate kernels.
CLARET_API void place(const Array& a, const Array& mask, const Array& values);
/// Writes to each item where the mask holds the value at the same row-major position. The values
/// are repeated if they run out.
CLARET_API void putmask(const Array& a, const Array& mask, const Array& values);
/// Writes to the items whose coordinates are all equal, repeating the values if they run out. With
/// `wraps`, the diagonal of a tall matrix starts again after each square and one more row.
CLARET_API void fill_diagonal(const Array& a, const Array& values, bool wraps = false);

// Patterns of indices.

/// Returns the coordinates along each axis of a grid, in shapes that broadcast with each other.
CLARET_API std::vector<Array> open_indices(const Shape& shape, DType dtype = int64,
                                           const Queue& queue = default_queue());
/// Returns the coordinates of every point of a grid, with a first axis that runs through the grid's
/// axes.
CLARET_API Array indices(const Shape& shape, DType dtype = int64,
                         const Queue& queue = default_queue());
/// Returns index arrays that select the block where these rows, columns and so on cross.
/// It waits for the device if one of the lists is a mask.
CLARET_API std::vector<Array> ix_(const std::vector<Array>& lists);
/// Returns the rows and the columns of the items on and below diagonal k.
/// It waits for the device.
CLARET_API std::vector<Array> tril_indices(Int rows, Int k = 0, OptionalInt columns = {},
                                           const Queue& queue = default_queue());
/// Returns the rows and the columns of the items on and above diagonal k.
/// It waits for the device.
CLARET_API std::vector<Array> triu_indices(Int rows, Int k = 0, OptionalInt columns = {},
                                           const Queue& queue = default_queue());

} // namespace claret
