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

} // namespace claret
