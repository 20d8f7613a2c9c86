// Sums and products of sparse matrices.

#include "ops/sparse/internals.hpp"

namespace claret::sparse {

using namespace ops;

namespace {

Matrix compressed(const Shape& shape, const Array& values, const Array& rows,
                  const Array& columns) {
  return Internals::make(shape, Format::Coo, values, rows, columns).to_format(Format::Csr);
}

/// The entries of some rows, one row after another.
struct Listed {
  Listed(const Matrix& a, const Array& wanted) {
    const Internals::Entries entries = Internals::by_row(a);
    const Array starts = starts_of(entries.rows, a.shape()[0]).astype(int64);
    const Array lengths = pick(diff(starts), wanted);
    owners = repeat(arange(wanted.size(), wanted.queue()), lengths);
    const Array shifts = pick(starts, wanted) + lengths - cumsum(lengths);
    const Array places = arange(owners.size(), wanted.queue()) + pick(shifts, owners);
    columns = pick(entries.columns, places);
    values = pick(entries.values, places);
  }

  /// For each entry, which of the wanted rows it is from.
  Array owners;
  Array columns;
  Array values;
};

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

Matrix matmul(const Matrix& a, const Matrix& b) {
  const Caller caller("matmul");
  if (a.shape()[1] != b.shape()[0]) refuse_product(a.shape(), b.shape());
  const Listed right(b, a.columns());
  return compressed({a.shape()[0], b.shape()[1]}, pick(a.data(), right.owners) * right.values,
                    pick(a.rows(), right.owners), right.columns)
      .eliminate_zeros();
}

Matrix take_rows(const Matrix& a, const Array& positions) {
  const Caller caller("take_rows");
  require_rank(positions, 1, "positions");
  const Listed listed(a, take(arange(a.shape()[0], positions.queue()), positions));
  return Internals::make({positions.size(), a.shape()[1]}, Format::Csr, listed.values,
                         listed.owners, listed.columns);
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
