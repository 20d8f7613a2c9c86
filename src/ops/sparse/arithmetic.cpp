// Sums and products of sparse matrices.

#include "ops/sparse/internals.hpp"

namespace claret::sparse {

using namespace ops;

namespace {

Matrix compressed(const Shape& shape, const Array& values, const Array& rows,
                  const Array& columns) {
  return Internals::make(shape, Format::Coo, values, rows, columns).to_format(Format::Csr);
}

/// The matrix in the dtype that it has in common with `other`. Only in that dtype does a negation
/// wrap round as the difference does.
Matrix promoted_with(const Matrix& a, const Array& other) {
  const DType common = promote_types(a.data().dtype(), other.dtype());
  return a.with_data(as(a.data(), available(a.data(), common.scalar_type())));
}

[[noreturn]] void refuse_product(const Shape& a, const Shape& b) {
  fail<ValueError>("matmul: shapes {} and {} do not align", a, b);
}

} // namespace

Matrix add(const Matrix& a, const Matrix& b) {
  const Caller caller("add");
  if (a.shape() != b.shape())
    fail<ValueError>("add: shapes {} and {} differ", a.shape(), b.shape());
  return compressed(a.shape(), concatenate({a.data(), b.data()}), concatenate({a.rows(), b.rows()}),
                    concatenate({a.columns(), b.columns()}))
      .eliminate_zeros();
}

Matrix subtract(const Matrix& a, const Matrix& b) {
  const Caller caller("subtract");
  return add(a, b.with_data(-promoted_with(b, a.data()).data()));
}

Array subtract(const Matrix& a, const Array& b) {
  const Caller caller("subtract");
  return promoted_with(a, b).to_dense() - b;
}

Array subtract(const Array& a, const Matrix& b) {
  const Caller caller("subtract");
  return a - promoted_with(b, a).to_dense();
}

Matrix kron(const Matrix& a, const Matrix& b) {
  const Caller caller("kron");
  const auto combined = [&](int axis, const Array& outer, const Array& inner) {
    core::check_shape("kron", {a.shape()[axis], b.shape()[axis]});
    return (expand_dims(outer.astype(int64), 1) * b.shape()[axis] + inner).ravel();
  };
  const Array rows = combined(0, a.rows(), b.rows());
  const Array columns = combined(1, a.columns(), b.columns());
  return compressed({a.shape()[0] * b.shape()[0], a.shape()[1] * b.shape()[1]},
                    outer(a.data(), b.data()).ravel(), rows, columns);
}

Matrix kronsum(const Matrix& a, const Matrix& b) {
  const Caller caller("kronsum");
  const auto identity_like = [](const Matrix& own) {
    if (own.shape()[0] != own.shape()[1])
      fail<ValueError>("kronsum: needs square matrices, not shape {}", own.shape());
    return eye(own.shape(), 0, own.data().dtype(), own.data().queue());
  };
  return add(kron(identity_like(b), a), kron(b, identity_like(a)));
}

Matrix matmul(const Matrix& a, const Matrix& b) {
  const Caller caller("matmul");
  if (a.shape()[1] != b.shape()[0]) refuse_product(a.shape(), b.shape());
  const Listed right(b, a.columns());
  return compressed({a.shape()[0], b.shape()[1]}, pick(a.data(), right.owners) * right.values,
                    pick(a.rows(), right.owners), right.columns)
      .eliminate_zeros();
}

Matrix matrix_power(const Matrix& a, Int exponent) {
  const Caller caller("matrix_power");
  if (a.shape()[0] != a.shape()[1] || exponent.value < 0)
    fail<ValueError>(
        "matrix_power: needs a square matrix and a power from 0 up, not shape {} and {}", a.shape(),
        exponent.value);
  if (exponent.value == 0) return eye(a.shape(), 0, a.data().dtype(), a.data().queue());
  if (exponent.value == 1) return a.with_data(a.data().copy());
  const Matrix root = matrix_power(a, exponent.value / 2);
  return exponent.value % 2 == 0 ? matmul(root, root) : matmul(a, matmul(root, root));
}

Array matmul(const Matrix& a, const Array& b) {
  const Caller caller("matmul");
  require_scalars(b);
  if (b.ndim() < 1 || b.ndim() > 2 || b.shape(0) != a.shape()[1])
    refuse_product(a.shape(), b.shape());
  const auto [rows, columns, values] = Internals::by_row(a);
  const Array lines = b.ndim() == 1 ? expand_dims(b, 0) : b.transpose().copy();
  const DType dtype = available(b, promote_types(values.dtype(), b.dtype()).scalar_type());
  const Array sums =
      sum_runs(as(values, computed_as(dtype)) * pick(lines, columns, 1), rows, a.shape()[0]);
  return as(b.ndim() == 1 ? sums.reshape(a.shape()[0]) : sums.transpose().copy(), dtype);
}

Array matmul(const Array& a, const Matrix& b) {
  const Caller caller("matmul");
  if (a.ndim() < 1 || a.ndim() > 2 || a.shape(-1) != b.shape()[0])
    refuse_product(a.shape(), b.shape());
  return matmul(b.transpose(), a.transpose()).transpose().copy();
}

Matrix multiply(const Matrix& a, const Array& factors) {
  const Caller caller("multiply");
  return a.with_data(
      a.data() *
      gather({broadcast_to(factors, a.shape()), {{0, a.rows(), true}, {1, a.columns(), true}}, 0}));
}

Array sum(const Matrix& a, OptionalInt axis) {
  const Caller caller("sum");
  if (!axis) return claret::sum(a.data());
  if (core::normalize_axis("sum", *axis, 2) == 0) return sum(a.transpose(), 1);
  const Internals::Entries entries = Internals::by_row(a);
  // A sum along no axes widens small integers as any sum does.
  return sum_runs(expand_dims(claret::sum(entries.values, Axes()), 0), entries.rows,
                  a.shape()[0])(0);
}

Array diagonal(const Matrix& a, Int k) {
  const Caller caller("diagonal");
  const std::int64_t offset = std::clamp(k.value, -a.shape()[0], a.shape()[1]);
  const Array on_diagonal = where(a.columns() - a.rows() == offset, a.data(), false);
  const Array sums = sum(a.with_data(on_diagonal), 1).astype(a.data().dtype());
  return sums(slice(std::max<std::int64_t>(-offset, 0), a.shape()[1] - offset));
}

} // namespace claret::sparse
