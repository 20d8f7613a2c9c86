#include "ops/sparse/iteration.hpp"

namespace claret::sparse {

using namespace ops;

Array apply(const Operator::Product& product, const Array& x, std::int64_t length) {
  return as_vector(product_with(product, x.copy()), length, x.dtype(), "a product");
}

Array as_vector(const Array& given, std::int64_t length, DType dtype, const char* what) {
  if (given.shape() != Shape{length} && given.shape() != Shape{length, 1})
    fail<ValueError>("operator: {} must have {} items, not shape {}", what, length, given.shape());
  if (given.dtype().kind() > dtype.kind())
    fail<TypeError>("operator: {} is {}, but the problem is {}", what, given.dtype(), dtype);
  return given.reshape(length).astype(dtype);
}

DType solved_as(const Operator& a, const Array& b) {
  require_two_axes(a);
  const DType dtype = promote_types(a.dtype, b.dtype());
  return dtype.kind() < Kind::Real ? b.queue().default_float()
                                   : available(b, computed_as(dtype).scalar_type());
}

void require_square(const Operator& a) {
  if (a.shape.size() != 2 || a.shape[0] != a.shape[1])
    fail<ValueError>("operator: needs a square matrix, not shape {}", a.shape);
}

Orthogonalised::Orthogonalised(const Array& rows, const Array& vector) {
  const Array first = vecdot(rows, vector);
  const Array once = vector - claret::matmul(first, rows);
  eval(first, once);
  const Array second = vecdot(rows, once);
  const Array rest = once - claret::matmul(second, rows);
  const Array size = claret::vector_norm(rest);
  const Array length = where(size > finfo(size.dtype()).eps * claret::vector_norm(first), size, 0);
  eval(second, rest, length);
  parts = concatenate({first + second, expand_dims(length, 0)});
  direction = rest * quotient(ones_like(length), length);
}

} // namespace claret::sparse
