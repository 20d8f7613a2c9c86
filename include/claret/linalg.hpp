// Products and norms.
//
// Products of matrices run in a tiled kernel, or on a CPU in OpenBLAS. Thin and tiny ones are plain
// reductions.
#pragma once

#include <claret/reduction.hpp>

#include <string_view>
#include <vector>

namespace claret {

/// Products of the matrices in the last two axes; the others broadcast. A 1-d array is a row on the
/// left and a column on the right.
CLARET_API Array matmul(const Array& a, const Array& b);
/// Sums products over the last axis of `a` and the only or second last axis of `b`.
CLARET_API Array dot(const Array& a, const Array& b);
/// Sums products over the last axes of both.
CLARET_API Array inner(const Array& a, const Array& b);
/// Sums products over the last `count` axes of `a` and the first of `b`, or over these pairs of
/// axes.
CLARET_API Array tensordot(const Array& a, const Array& b, Int count = 2);
CLARET_API Array tensordot(const Array& a, const Array& b, const Dims& a_axes, const Dims& b_axes);
/// The sum of conj(a) * b along an axis; the others broadcast.
CLARET_API Array vecdot(const Array& a, const Array& b, Int axis = -1);
/// The sum of conj(a) * b, with both flattened.
CLARET_API Array vdot(Array a, Array b);
/// Sums products by Einstein's convention, such as "ij,jk->ik". It chooses the order of the
/// products. With one operand and nothing to sum, the result is a view.
CLARET_API Array einsum(std::string_view subscripts, const std::vector<Array>& operands);

/// The products of all pairs, with both flattened.
CLARET_API Array outer(const Array& a, const Array& b);
CLARET_API Array kron(const Array& a, const Array& b);
/// Cross products of the vectors along an axis of extent 3.
CLARET_API Array cross(const Array& a, const Array& b, Int axis = -1);
/// The sums of diagonal(a, offset, first, second).
CLARET_API Array trace(const Array& a, Int offset = 0, Int first = 0, Int second = 1);

/// sum(abs(a) ** order) ** (1 / order). An infinite order gives an extreme, and 0 counts nonzeros.
CLARET_API Array vector_norm(const Array& a, double order = 2, const Axes& axes = Axes::all(),
                             const ReduceOptions& options = {});

} // namespace claret
