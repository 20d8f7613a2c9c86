// Norms of sparse matrices.

#include "ops/sparse/internals.hpp"

#include <claret/solvers.hpp>

#include <cmath>

namespace claret::sparse {

using namespace ops;

namespace {

/// One entry for each place, with its magnitude as a float.
Matrix magnitudes(const Matrix& a) {
  const Matrix single = a.sum_duplicates();
  return single.with_data(abs(as(single.data(), inexact_dtype(single.data()))));
}

} // namespace

Array norm(const Matrix& a, const linalg::NormOrder& order) {
  const Caller caller("norm");
  if (order.name == linalg::NamedNorm::Frobenius) return claret::vector_norm(magnitudes(a).data());
  const double size = std::abs(order.number);
  if (size != 1 && size != HUGE_VAL)
    fail<ValueError>("norm: the ord of a sparse matrix must be Frobenius, 1, infinity or one of "
                     "their negatives");
  const Array sums = sum(magnitudes(a), size == 1 ? 0 : 1);
  return order.number > 0 ? max(sums) : min(sums);
}

Array vector_norm(const Matrix& a, double order, Int axis) {
  const Caller caller("norm");
  if (!(order >= 0))
    fail<ValueError>("norm: the ord along an axis of a sparse matrix must be from 0 up, not {}",
                     order);
  if (core::normalize_axis("norm", axis.value, 2) == 0) return vector_norm(a.transpose(), order, 1);
  const Matrix sizes = magnitudes(a);
  if (order == 0) return sum(sizes.with_data(sizes.data() != 0), 1);
  if (order != HUGE_VAL) return pow(sum(sizes.with_data(pow(sizes.data(), order)), 1), 1 / order);
  Array largest = zeros(a.shape()[0], sizes.data().dtype(), sizes.data().queue());
  scatter({largest, {{0, sizes.rows(), true}}, 0}, sizes.data(), Op::maximum);
  return largest;
}

} // namespace claret::sparse
