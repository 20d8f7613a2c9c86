// Sums of products. All come down to matmul() or to one fused reduction.

#include "ops/linalg/stacks.hpp"
#include "ops/reduction/reduction.hpp"

#include <algorithm>
#include <cmath>

namespace claret {

using namespace ops;

namespace {

DType product_dtype(const Array& a, const Array& b) {
  check_queue("product", b, state(a).engine);
  const DType common = promote_types(a.dtype(), b.dtype());
  return DType(available(a, common.scalar_type()).scalar_type(), common.lanes());
}

/// The sum of a * b along `axes`, in the promoted dtype; float16 products are kept as float32.
Array sum_of_products(Array a, Array b, const Axes& axes) {
  const DType dtype = product_dtype(a, b);
  const DType working = computed_as(dtype);
  if (working != dtype) a = a.astype(working);
  return as(sum(multiply(std::move(a), std::move(b)), axes, {.dtype = working}), dtype);
}

/// Of two stacks of matrices, whose other axes broadcast to `stack_shape`. There is none if a fused
/// reduction should make it.
std::optional<Array> by_primitive(Array a, Array b, const Shape& stack_shape) {
  const DType dtype = product_dtype(a, b);
  const Shape shape = core::joined(stack_shape, {a.shape(-2), b.shape(-1)});
  core::check_shape("matmul", shape);
  const std::int64_t k = a.shape(-1);
  const std::int64_t n = b.shape(-1);
  // With one matrix on the right, all the rows on the left make one product.
  const bool folded = b.size() == k * n;
  const std::int64_t count = folded ? 1 : core::product(stack_shape);
  const std::int64_t m = a.shape(-2) * (folded ? core::product(stack_shape) : 1);
  Call call("matmul", a);
  if (dtype.lanes() > 1 ||
      !primitives::has_product_for(call.engine().traits(), dtype.scalar_type(), {count, m, n}, k)) {
    return std::nullopt;
  }
  a = broadcast_to(as(a, dtype), core::joined(stack_shape, {a.shape(-2), k})).reshape(count, m, k);
  b = (folded ? as(b, dtype) : broadcast_to(as(b, dtype), core::joined(stack_shape, {k, n})))
          .reshape(count, k, n);
  Array parts = call.result(primitives::multiply_matrices(site_of(call), call.capture(std::move(a)),
                                                          call.capture(std::move(b))));
  if (parts.shape(0) > 1) parts = sum(parts, 0, {.dtype = parts.dtype()});
  return as(parts.reshape(shape), dtype);
}

[[noreturn]] void refuse_shapes(const Array& a, const Array& b, std::int64_t left,
                                std::int64_t right) {
  fail<ValueError>("product: shapes {} and {} do not align: {} is not {}", a.shape(), b.shape(),
                   left, right);
}

Array picked_extreme(Array subset, Array a) {
  if (subset.size() == 0) fail<ValueError>("subset: the subset is empty");
  return take(std::move(a), std::move(subset));
}

} // namespace

Array matmul(const Array& a, const Array& b) {
  const Caller caller("matmul");
  if (is_logging()) return logged("matmul", claret::matmul, a, b);
  if (a.ndim() == 0 || b.ndim() == 0) {
    fail<ValueError>("matmul: shapes {} and {} must both have an axis; use * for scalars",
                     a.shape(), b.shape());
  }
  if (a.ndim() == 1 && b.ndim() == 1 && a.shape() == b.shape()) return sum_of_products(a, b, 0);
  const Array left = atleast_nd(a, 2);
  const Array right = b.ndim() == 1 ? expand_dims(b, 1) : b;
  if (left.shape(-1) != right.shape(-2)) refuse_shapes(a, b, left.shape(-1), right.shape(-2));
  const std::optional<Array> fast =
      by_primitive(left, right, broadcast_shapes(stack_shape_of(left), stack_shape_of(right)));
  Array result = fast ? *fast : sum_of_products(expand_dims(left, -1), expand_dims(right, -3), -2);
  if (a.ndim() == 1) result = squeeze(result, -2);
  return b.ndim() == 1 ? squeeze(result, -1) : result;
}

Array tensordot(const Array& a, const Array& b, const Dims& a_axes, const Dims& b_axes) {
  const Caller caller("tensordot");
  const Dims left = axes_of(a, a_axes);
  const Dims right = axes_of(b, b_axes);
  if (left.size() != right.size())
    fail<ValueError>("tensordot: axes {} and {} differ in number", a_axes, b_axes);
  for (std::size_t k = 0; k < left.size(); ++k) {
    if (a.shape(left[k]) != b.shape(right[k]))
      refuse_shapes(a, b, a.shape(left[k]), b.shape(right[k]));
  }
  const Dims rows = other_axes(a, left);
  const Dims columns = other_axes(b, right);
  const std::int64_t depth = count_along(a, left);
  return matmul(a.transpose(core::joined(rows, left)).reshape(count_along(a, rows), depth),
                b.transpose(core::joined(right, columns)).reshape(depth, count_along(b, columns)))
      .reshape(core::joined(core::permuted(state(a).layout, rows).shape,
                            core::permuted(state(b).layout, columns).shape));
}

Array tensordot(const Array& a, const Array& b, Int count) {
  if (count.value < 0 || count.value > std::min(a.ndim(), b.ndim())) {
    fail<ValueError>("tensordot: shapes {} and {} do not have {} axes to sum over", a.shape(),
                     b.shape(), count.value);
  }
  const auto summed = static_cast<std::size_t>(count.value);
  return tensordot(a, b, core::part(axes_of(a, Axes::all()), rank_of(a) - summed, rank_of(a)),
                   core::part(axes_of(b, Axes::all()), 0, summed));
}

Array dot(const Array& a, const Array& b) {
  const Caller caller("dot");
  if (a.ndim() == 0 || b.ndim() == 0) return a * b;
  return tensordot(a, b, -1, std::max(b.ndim() - 2, 0));
}

Array inner(const Array& a, const Array& b) {
  const Caller caller("inner");
  return a.ndim() == 0 || b.ndim() == 0 ? dot(a, b) : tensordot(a, b, -1, -1);
}

Array vecdot(const Array& a, const Array& b, Int axis) {
  const Caller caller("vecdot");
  if (a.shape(axis) != b.shape(axis)) refuse_shapes(a, b, a.shape(axis), b.shape(axis));
  return sum_of_products(conjugated(moveaxis(a, axis.value, -1)), moveaxis(b, axis.value, -1), -1);
}

Array matvec(const Array& matrices, const Array& vectors) {
  const Caller caller("matvec");
  require_matrices(matrices);
  return squeeze(matmul(matrices, expand_dims(vectors, -1)), -1);
}

Array vecmat(const Array& vectors, const Array& matrices) {
  const Caller caller("vecmat");
  require_matrices(matrices);
  return squeeze(matmul(expand_dims(conjugated(vectors), -2), matrices), -2);
}

Array vdot(Array a, Array b) {
  const Caller caller("vdot");
  if (a.size() != b.size())
    fail<ValueError>("vdot: shapes {} and {} have different sizes", a.shape(), b.shape());
  b = b.reshape(a.shape());
  a = conjugated(a);
  return sum_of_products(std::move(a), std::move(b), Axes::all());
}

Array outer(const Array& a, const Array& b) {
  const Caller caller("outer");
  return a.reshape(a.size(), 1) * b.reshape(b.size());
}

Array kron(const Array& a, const Array& b) {
  const Caller caller("kron");
  const Array left = atleast_nd(a, b.ndim());
  const Array right = atleast_nd(b, a.ndim());
  Dims odd;
  Dims even;
  for (std::int64_t axis = 0; axis < left.ndim(); ++axis) {
    even.push_back(2 * axis);
    odd.push_back(2 * axis + 1);
  }
  const Array products = expand_dims(left, odd) * expand_dims(right, even);
  Shape shape = left.shape();
  for (std::size_t axis = 0; axis < shape.size(); ++axis) shape[axis] *= right.shape(axis);
  return products.reshape(shape);
}

Array cross(const Array& a, const Array& b, Int axis) {
  const Caller caller("cross");
  if (a.shape(axis) != 3 || b.shape(axis) != 3) {
    fail<ValueError>("cross: axis {} of shapes {} and {} must have extent 3", axis.value, a.shape(),
                     b.shape());
  }
  const std::vector<Array> p = unstack(a, axis);
  const std::vector<Array> q = unstack(b, axis);
  return stack({p[1] * q[2] - p[2] * q[1], p[2] * q[0] - p[0] * q[2], p[0] * q[1] - p[1] * q[0]},
               axis);
}

Array trace(const Array& a, Int offset, Int first, Int second) {
  const Caller caller("trace");
  return sum(diagonal(a, offset, first, second), -1);
}

Array vector_norm(const Array& a, double order, const Axes& axes, const ReduceOptions& options) {
  const Caller caller("vector_norm");
  refuse_mask("vector_norm", options);
  const Array sizes = abs(as(a, inexact_dtype(a)));
  const ReduceOptions kept{options.keepdims};
  if (order == HUGE_VAL) return max(sizes, axes, {.keepdims = options.keepdims, .initial = 0});
  if (order == -HUGE_VAL) return min(sizes, axes, kept);
  if (order == 0) return count_nonzero(sizes, axes, kept).astype(sizes.dtype());
  if (order == 1) return sum(sizes, axes, kept);
  const Array wide = as(sizes, computed_as(sizes.dtype()));
  const Array total = sum(pow(wide, order), axes, kept);
  return as(length_from(total, order), sizes.dtype());
}

Array subset_min(Array subset, Array a) {
  const Caller caller("subset_min");
  return min(picked_extreme(std::move(subset), std::move(a)));
}

Array subset_max(Array subset, Array a) {
  const Caller caller("subset_max");
  return max(picked_extreme(std::move(subset), std::move(a)));
}

Array subset_sum(Array subset, Array a) {
  const Caller caller("subset_sum");
  return sum(take(std::move(a), std::move(subset)));
}

Array subset_dot(const Array& subset, Array a, Array b) {
  const Caller caller("subset_dot");
  return sum_of_products(take(std::move(a), subset), take(std::move(b), subset), Axes::all());
}

} // namespace claret
