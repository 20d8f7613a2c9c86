// Norms of matrices, and condition numbers.

#include "ops/linalg/stacks.hpp"
#include "ops/reduction/reduction.hpp"

#include <cmath>

namespace claret::linalg {

using namespace ops;

namespace {

/// The largest along the last axis for a positive order, and else the smallest.
Array extreme(const Array& sizes, double order) {
  return order > 0 ? max(sizes, -1, {.initial = 0}) : min(sizes, -1);
}

Array norm_of_last_axes(const Array& a, const NormOrder& order) {
  if (order.name == NamedNorm::Frobenius) return vector_norm(a, 2, {-2, -1});
  if (order.name == NamedNorm::Nuclear) return sum(svdvals(a), -1);
  const double size = std::abs(order.number);
  if (size == 2) return extreme(svdvals(a), order.number);
  if (size != 1 && size != HUGE_VAL) {
    fail<ValueError>("norm: the order of a matrix norm is 1, 2, infinity, one of their negatives, "
                     "Frobenius or nuclear, not {}",
                     order.number);
  }
  return extreme(vector_norm(a, 1, size == 1 ? -2 : -1), order.number);
}

} // namespace

Array matrix_norm(const Array& a, const NormOrder& order, const ReduceOptions& options) {
  const Caller caller("matrix_norm");
  require_matrices(a);
  return norm(a, order, {-2, -1}, options);
}

Array norm(const Array& a, const std::optional<NormOrder>& order, const Axes& axes,
           const ReduceOptions& options) {
  const Caller caller("norm");
  refuse_mask("norm", options);
  if (!order) return vector_norm(a, 2, axes, options);
  const Dims chosen = axes_of(a, axes);
  if (chosen.size() == 1 && !order->name) return vector_norm(a, order->number, axes, options);
  if (chosen.size() != 2) {
    fail<ValueError>("norm: this order needs {} axes, not {}", order->name ? "2" : "1 or 2",
                     chosen.size());
  }
  const Array result = norm_of_last_axes(moveaxis(a, chosen, {-2, -1}), *order);
  return options.keepdims ? expand_dims(result, chosen) : result;
}

Array cond(const Array& a, const NormOrder& order) {
  const Caller caller("cond");
  require_matrices(a);
  if (a.shape(-2) == 0 || a.shape(-1) == 0)
    fail<LinAlgError>("cond: not defined for the empty matrices of shape {}", a.shape());
  const Array x = as_decomposable(a);
  Array ratio;
  if (!order.name && std::abs(order.number) == 2) {
    const Array values = svdvals(x);
    ratio = extreme(values, order.number) / extreme(values, -order.number);
  } else {
    require_squares(x);
    const Array inverse = inverse_or_nan(x);
    const Array is_regular = all(isfinite(inverse), {-2, -1}, keepdims);
    ratio = norm_of_last_axes(x, order) * norm_of_last_axes(where(is_regular, inverse, 0), order);
    ratio = where(squeeze(is_regular, {-2, -1}), ratio, std::nan(""));
  }
  // Only a singular matrix makes a NaN where it had none.
  return where(isnan(ratio) && !any(isnan(x), {-2, -1}), HUGE_VAL, ratio);
}

} // namespace claret::linalg
