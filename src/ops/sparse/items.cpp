// Functions of the items of sparse matrices, which must first add up the entries of each place.

#include "ops/sparse/internals.hpp"

namespace claret::sparse {

using namespace ops;

namespace {

Matrix canonical(const Matrix& a) {
  return a.format() == Format::Csr ? a.sum_duplicates() : a.to_format(Format::Csr);
}

Array applied(const Ufunc& function, Operand a, Operand b) {
  std::array operands{std::move(a), std::move(b)};
  return function(operands);
}

Array zero_of(const Matrix& a) {
  return zeros({}, a.data().dtype(), a.data().queue());
}

Array extreme(const Matrix& a, Op op, OptionalInt axis, bool is_explicit) {
  if (axis && core::normalize_axis("axis", *axis, 2) == 0)
    return extreme(a.transpose(), op, 1, is_explicit);
  const std::int64_t width = a.shape()[1];
  if (width == 0 || (!axis && a.shape()[0] == 0))
    fail<ValueError>("max: a matrix of shape {} has no items there", a.shape());
  const Matrix single = canonical(a);
  const Array& values = single.data();
  if (values.size() == 0)
    return zeros(axis ? Shape(a.shape()[0]) : Shape(), values.dtype(), values.queue());
  const Ufunc join(core::info(op).name);
  if (!axis) {
    const bool is_full = values.size() / width == a.shape()[0];
    return is_full || is_explicit ? join.reduce(values)
                                  : applied(join, join.reduce(values), zero_of(a));
  }
  // A row starts from a zero if it has one, and else from its own first entry.
  const Array starts = single.starts();
  const Array first = pick(values, minimum(starts(slice(-1)), values.size() - 1));
  Array found = where(diff(starts) >= (is_explicit ? 1 : width), first, zero_of(a));
  scatter({found, {{0, single.rows(), true}}, 0}, values, op);
  return found;
}

} // namespace

Matrix apply(const Ufunc& function, const Matrix& a, const Matrix& b) {
  const Caller caller("apply");
  if (a.shape() != b.shape())
    fail<ValueError>("apply: shapes {} and {} differ", a.shape(), b.shape());
  if (applied(function, zero_of(a), zero_of(b)) != 0)
    return from_dense(applied(function, a.to_dense(), b.to_dense()));
  // Each gets a zero in the places of the other's entries, so that both have one structure.
  const Matrix both =
      Internals::make(a.shape(), Format::Coo, pad(a.data(), 0, b.data().size()),
                      concatenate({a.rows(), b.rows()}), concatenate({a.columns(), b.columns()}));
  const Matrix left = canonical(both);
  const Matrix right = canonical(both.with_data(pad(b.data(), a.data().size(), 0)));
  return left.with_data(applied(function, left.data(), right.data())).eliminate_zeros();
}

Matrix apply(const Ufunc& function, const Matrix& a, const Operand& number) {
  const Caller caller("apply");
  const Array background = applied(function, zero_of(a), number);
  require_rank(background, 0, "a number");
  if (background != 0) return from_dense(applied(function, a.to_dense(), number));
  const Matrix single = canonical(a);
  return single.with_data(applied(function, single.data(), number)).eliminate_zeros();
}

Matrix power(const Matrix& a, const Scalar& exponent) {
  const Caller caller("power");
  if (exponent.real() == 0 && exponent.imag() == 0)
    fail<ValueError>(
        "power: the power 0 would fill the matrix; call to_dense() or toarray() first");
  const Matrix single = a.sum_duplicates();
  return single.with_data(pow(single.data(), exponent));
}

Array max(const Matrix& a, OptionalInt axis, bool is_explicit) {
  const Caller caller("max");
  return extreme(a, Op::maximum, axis, is_explicit);
}

Array min(const Matrix& a, OptionalInt axis, bool is_explicit) {
  const Caller caller("min");
  return extreme(a, Op::minimum, axis, is_explicit);
}

} // namespace claret::sparse
