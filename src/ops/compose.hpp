// What the functions that are composed of other public ones share. Each of those starts with a
// Caller, so that errors carry its name.
#pragma once

#include "core/error.hpp"
#include "ops/call.hpp"
#include "ops/logged.hpp"
#include "primitives/primitives.hpp"

#include <claret/claret.hpp>

namespace claret::ops {

using core::Caller;
using core::fail;

inline std::size_t rank_of(const Array& a) {
  return a.shape().size();
}

inline std::size_t axis_of(const Array& a, Int axis) {
  return core::normalize_axis("axis", axis.value, rank_of(a));
}

inline Dims axes_of(const Array& a, const Axes& axes) {
  return core::normalize_axes("axes", axes, rank_of(a));
}

/// The number of items that these axes, which must be normalised, span.
inline std::int64_t count_along(const Array& a, const Dims& axes) {
  return core::permuted(state(a).layout, axes).size();
}

/// The axes of `a` that are not among these.
Dims other_axes(const Array& a, const Dims& axes);

/// A slice of one axis.
Array along(const Array& a, std::size_t axis, const Slice& slice);

/// The array itself if it has this dtype, else a cast.
inline Array as(const Array& a, DType dtype) {
  return a.dtype() == dtype ? a : a.astype(dtype);
}

/// The dtype that arithmetic on this one is done in, with the same lanes.
inline DType computed_as(DType dtype) {
  return DType(core::computed_as(dtype.scalar_type()), dtype.lanes());
}

/// `type` with the lanes of `a`, or its 32-bit stand-in on a device without doubles.
DType available(const Array& a, Type type);

/// The dtype of `a` if that is inexact, and else the queue's default float.
DType inexact_dtype(const Array& a);

/// 0, 1, ... along the first of `rank` axes, as int32 if that can hold four times the count.
Array positions(const Queue& queue, std::int64_t count, std::size_t rank = 1);

/// Both operands as arrays of their common dtype, on the queue of the first that is an array.
std::pair<Array, Array> promoted(Operand a, Operand b);

/// Complex items with these parts, which have one dtype. An infinity in one does not reach the
/// other.
Array complex_of(const Array& real, const Array& imaginary);

/// Numbers from the host as an array of an inexact dtype.
Array upload(const std::vector<double>& numbers, DType dtype, const Queue& queue);

/// Weights that have the shape of `a` or the extents of these axes, as a view that broadcasts to
/// `a`.
Array spread_weights(const Array& a, const Array& weights, const Axes& axes);

/// The array itself, or its items along one axis if no axis is given.
inline Array flat_unless(const OptionalInt& axis, const Array& a) {
  return axis ? a : a.reshape(a.size());
}

/// The root of a sum of powers. Its derivative at zero is zero, as that of abs() is.
inline Array length_from(const Array& total, double order) {
  const Array root = order == 2 ? sqrt(total) : pow(total, 1 / order);
  return derivative_order() > 0 && order > 0 ? where(total == 0, 0, root) : root;
}

/// A one-item array's value. It waits.
Scalar scalar_of(const Array& a);

/// Throws unless the array has this rank, or scalar items, or real ones, or integer ones.
void require_rank(const Array& a, std::size_t rank, const char* what = "an array");
void require_scalars(const Array& a);
void require_real(const Array& a);
void require_integers(const Array& a, const char* what);

inline primitives::Site site_of(const Call& call) {
  return {call.engine(), call.name()};
}

} // namespace claret::ops
