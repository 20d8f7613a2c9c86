// Picking and placing items by arrays of indices. Array::operator() takes those too.
//
// Negative indices count from the end. One out of range in a device array raises IndexError when
// anything computed from it is downloaded or written, and a write then changes nothing.
#pragma once

#include <claret/array.hpp>

#include <vector>

namespace claret {

/// The items at `indices` along `axis`, or in the flattened array if no axis is given.
CLARET_API Array take(Array a, Array indices, OptionalInt axis = {});

/// Picks along one axis with indices of the same rank, which broadcast along the others.
CLARET_API Array take_along_axis(const Array& a, const Array& indices, Int axis = -1);
/// Writes to the items that take_along_axis() would pick.
CLARET_API void put_along_axis(const Array& a, const Array& indices, Operand values, Int axis = -1);
/// Writes to the items at row-major positions.
CLARET_API void put(const Array& a, const Array& positions, Operand values);

/// The coordinates of row-major positions, one array for each axis.
CLARET_API std::vector<Array> unravel_index(const Array& positions, const Shape& shape);
/// The row-major positions of coordinates, given as one array for each axis.
CLARET_API Array ravel_multi_index(const std::vector<Array>& coordinates, const Shape& shape);

// These wait for the number of nonzero items.

/// Their row-major positions.
CLARET_API Array flatnonzero(const Array& a);
/// Their coordinates, one array for each axis.
CLARET_API std::vector<Array> nonzero(const Array& a);
/// Their coordinates, one row for each item.
CLARET_API Array argwhere(const Array& a);

/// What becomes of an index that is out of range.
enum class IndexMode : std::uint8_t { Raise, Wrap, Clip };
/// The indices, brought into an axis of this extent. Raise leaves them for their user to check.
CLARET_API Array bound_indices(const Array& indices, Int extent, IndexMode mode);

// Choosing among values.

/// For each item, the choice whose condition is the first to hold, or else `otherwise`.
CLARET_API Array select(const std::vector<Array>& conditions, const std::vector<Operand>& choices,
                        const Operand& otherwise = 0);
/// For each item, the choice that its index names. With Raise it waits.
CLARET_API Array choose(const Array& indices, const std::vector<Operand>& choices,
                        IndexMode mode = IndexMode::Raise);
/// The slices along an axis, or the flattened items, for which a 1-d condition holds. It waits.
CLARET_API Array compress(const Array& condition, const Array& a, OptionalInt axis = {});
/// Writes the values one after another where the mask holds, repeating them if they run out.
CLARET_API void place(const Array& a, const Array& mask, const Array& values);
/// a(mask) = resize(values, a.shape())(mask).
CLARET_API void putmask(const Array& a, const Array& mask, const Array& values);
/// Writes to the items whose coordinates are all equal, repeating the values if they run out. With
/// `wraps`, the diagonal of a tall matrix starts again after each square and one more row.
CLARET_API void fill_diagonal(const Array& a, const Array& values, bool wraps = false);

// Patterns of indices.

/// For each axis of a grid, the coordinates along it, in a shape that broadcasts with the others.
CLARET_API std::vector<Array> open_indices(const Shape& shape, DType dtype = int64,
                                           const Queue& queue = default_queue());
/// The same, broadcast and stacked along a first axis.
CLARET_API Array indices(const Shape& shape, DType dtype = int64,
                         const Queue& queue = default_queue());
/// Index arrays that pick the block where these rows, columns and so on cross. A mask makes it
/// wait.
CLARET_API std::vector<Array> ix_(const std::vector<Array>& lists);
/// The rows and the columns of the items on and below diagonal k, or on and above it. They wait.
CLARET_API std::vector<Array> tril_indices(Int rows, Int k = 0, OptionalInt columns = {},
                                           const Queue& queue = default_queue());
CLARET_API std::vector<Array> triu_indices(Int rows, Int k = 0, OptionalInt columns = {},
                                           const Queue& queue = default_queue());

} // namespace claret
