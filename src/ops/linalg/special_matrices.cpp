// Matrices whose items follow a pattern.

#include "ops/linalg/stacks.hpp"

namespace claret::linalg {

using namespace ops;

namespace {

/// Row i has the items from i on of the line that is `head` and then `tail` without its first item.
Array sliding_rows(const Array& head, const Array& tail) {
  const auto leading = [](const Array& a) { return core::part(a.shape(), 0, rank_of(a) - 1); };
  const Shape stack_shape = broadcast_shapes(leading(head), leading(tail));
  const auto spread = [&](const Array& a) {
    return broadcast_to(a, core::joined(stack_shape, a.shape(-1)));
  };
  const Array line = concatenate({spread(head), spread(tail(ellipsis, slice(1, {})))}, -1);
  if (head.shape(-1) == 0 || tail.shape(-1) == 0)
    return empty(core::joined(stack_shape, {head.shape(-1), tail.shape(-1)}), line.dtype(),
                 line.queue());
  return sliding_window_view(line, tail.shape(-1), -1);
}

} // namespace

Array block_diag(const std::vector<Array>& blocks) {
  const Caller caller("block_diag");
  if (blocks.empty()) return zeros({1, 0});
  DType dtype = blocks.front().dtype();
  Shape stack_shape;
  std::int64_t rows = 0;
  std::int64_t columns = 0;
  for (const Array& given : blocks) {
    const Array block = atleast_nd(given, 2);
    dtype = promote_types(dtype, block.dtype());
    stack_shape = broadcast_shapes(stack_shape, stack_shape_of(block));
    rows += block.shape(-2);
    columns += block.shape(-1);
  }
  Array result = zeros(core::joined(stack_shape, {rows, columns}),
                       available(blocks.front(), dtype.scalar_type()), blocks.front().queue());
  rows = columns = 0;
  for (const Array& given : blocks) {
    const Array block = atleast_nd(given, 2);
    result(ellipsis, slice(rows, rows + block.shape(-2)),
           slice(columns, columns + block.shape(-1))) = block;
    rows += block.shape(-2);
    columns += block.shape(-1);
  }
  return result;
}

Array toeplitz(const Array& column, const std::optional<Array>& row) {
  const Caller caller("toeplitz");
  return flip(sliding_rows(flip(atleast_nd(column, 1), -1),
                           atleast_nd(row ? *row : conjugated(column), 1)),
              -2)
      .copy();
}

Array circulant(const Array& column) {
  const Caller caller("circulant");
  return toeplitz(column, roll(flip(atleast_nd(column, 1), -1), 1, -1));
}

Array hankel(const Array& column, const std::optional<Array>& row) {
  const Caller caller("hankel");
  return sliding_rows(atleast_nd(column, 1), atleast_nd(row ? *row : zeros_like(column), 1)).copy();
}

} // namespace claret::linalg
