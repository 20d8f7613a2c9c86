// Linear operators, from matrices and from each other.

#include "ops/sparse/iteration.hpp"

namespace claret::sparse {

using namespace ops;

namespace {

using Product = Operator::Product;

/// From the product with a matrix, that with its conjugate. Only vectors are conjugated.
Product conjugate_of(Product product) {
  return [product = std::move(product)](const Array& x) {
    return conjugated(product_with(product, conjugated(x)));
  };
}

Product sum_of(const Product& a, const Product& b) {
  return [a, b](const Array& x) { return product_with(a, x) + product_with(b, x); };
}

Product chain_of(const Product& outer, const Product& inner) {
  return [outer, inner](const Array& x) { return product_with(outer, product_with(inner, x)); };
}

} // namespace

Array product_with(const Product& product, const Array& x) {
  if (!product) fail<ValueError>("operator: the operator lacks a product that this method needs");
  return product(x);
}

void require_two_axes(const Operator& a) {
  if (a.shape.size() != 2) fail<ValueError>("operator: needs a matrix, not shape {}", a.shape);
}

Operator::Operator(const Matrix& a)
    : Operator(
          a.shape(), a.data().dtype(), [a](const Array& x) { return matmul(a, x); },
          conjugate_of([a](const Array& x) { return matmul(a.transpose(), x); })) {}

Operator::Operator(const Array& a)
    : Operator(
          a.shape(), a.dtype(), [a](const Array& x) { return claret::matmul(a, x); },
          conjugate_of([a](const Array& x) { return claret::matmul(a.transpose(), x); })) {}

Operator Operator::adjoint() const {
  return {core::reversed(shape), dtype, rmatvec, matvec};
}

Operator Operator::transpose() const {
  return {core::reversed(shape), dtype, conjugate_of(rmatvec), conjugate_of(matvec)};
}

Operator superpose(const Operator& a, const Operator& b) {
  if (a.shape != b.shape) fail<ValueError>("operator: shapes {} and {} differ", a.shape, b.shape);
  return {a.shape, promote_types(a.dtype, b.dtype), sum_of(a.matvec, b.matvec),
          sum_of(a.rmatvec, b.rmatvec)};
}

Operator compose(const Operator& a, const Operator& b) {
  require_two_axes(a);
  require_two_axes(b);
  if (a.shape[1] != b.shape[0])
    fail<ValueError>("operator: shapes {} and {} do not align", a.shape, b.shape);
  return {{a.shape[0], b.shape[1]},
          promote_types(a.dtype, b.dtype),
          chain_of(a.matvec, b.matvec),
          chain_of(b.rmatvec, a.rmatvec)};
}

Operator scale(const Operator& a, const Operand& factor) {
  if (!shape_of(factor).empty())
    fail<ValueError>("operator: the factor must be one number, not shape {}", shape_of(factor));
  const Scalar* const number = std::get_if<Scalar>(&Access::value(factor));
  const DType dtype = number != nullptr
                          ? DType(core::promote(a.dtype.scalar_type(), number->kind()))
                          : promote_types(a.dtype, strong_dtype(factor).value());
  const Product times = [factor](const Array& x) { return claret::multiply(factor, x); };
  return {a.shape, dtype, chain_of(times, a.matvec), chain_of(conjugate_of(times), a.rmatvec)};
}

} // namespace claret::sparse
