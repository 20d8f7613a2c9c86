// Moving the entries of sparse matrices to other places, and joining matrices.

#include "ops/sparse/internals.hpp"

#include <cmath>

namespace claret::sparse {

using namespace ops;

namespace {

std::int64_t places_in(const Shape& shape) {
  check_matrix_shape(shape);
  if (shape[1] > 0 && shape[0] > INT64_MAX / shape[1])
    fail<ValueError>("sparse: shape {} has more than 2^63 places", shape);
  return shape[0] * shape[1];
}

Matrix from_places(const Array& values, const Array& places, const Shape& shape) {
  const std::vector<Array> both =
      coordinates(places, {shape[0], std::max<std::int64_t>(shape[1], 1)});
  return from_coordinates(values, both[0], both[1], shape);
}

/// Gathers the entries of matrices that lie at some places in a larger one.
class Assembly {
public:
  void add(const Matrix& block, std::int64_t top = 0, std::int64_t left = 0) {
    values_.push_back(block.data());
    rows_.push_back(block.rows().astype(int64) + top);
    columns_.push_back(block.columns().astype(int64) + left);
  }

  Matrix finish(const Shape& shape) const {
    if (values_.empty()) fail<ValueError>("sparse: needs at least one block");
    return Internals::make(shape, Format::Coo, concatenate(values_), concatenate(rows_),
                           concatenate(columns_));
  }

private:
  std::vector<Array> values_;
  std::vector<Array> rows_;
  std::vector<Array> columns_;
};

/// Where each row or column of blocks starts, and then where they end. One with no block is empty.
std::vector<std::int64_t> edges_of(const std::vector<std::optional<std::int64_t>>& extents) {
  std::vector<std::int64_t> edges{0};
  for (const auto& extent : extents) {
    if (extent.value_or(0) >= INT64_MAX - edges.back())
      fail<ValueError>("sparse: the blocks are too large");
    edges.push_back(edges.back() + extent.value_or(0));
  }
  return edges;
}

} // namespace

Matrix Matrix::reshape(const Shape& shape, Order order) const {
  const Caller caller("reshape");
  if (order == Order::F) return transpose().reshape(core::reversed(shape)).transpose();
  const std::int64_t count = places_in(shape_);
  Shape wanted = shape;
  for (std::size_t axis = 0; axis < 2 && shape.size() == 2; ++axis) {
    if (shape[axis] == -1 && shape[1 - axis] > 0) wanted[axis] = count / shape[1 - axis];
  }
  if (places_in(wanted) != count)
    fail<ValueError>("reshape: shape {} cannot become {}", shape_, shape);
  return from_places(data_.copy(), rows_.astype(int64) * shape_[1] + columns_, wanted);
}

Matrix Matrix::with_diagonal(const Array& values, Int k) const {
  const Caller caller("setdiag");
  if (values.ndim() > 1)
    fail<ValueError>("setdiag: needs a list of values, not shape {}", values.shape());
  if ((k.value > 0 && k.value >= shape_[1]) || (k.value < 0 && k.value <= -shape_[0]))
    fail<ValueError>("setdiag: diagonal {} lies outside shape {}", k.value, shape_);
  const std::int64_t top = std::max<std::int64_t>(-k.value, 0);
  const std::int64_t whole = std::min(shape_[0] - top, shape_[1] - top - k.value);
  const std::int64_t length = values.ndim() == 0 ? whole : std::min(whole, values.size());
  const Array line = arange(length, values.queue());
  const Array given = broadcast_to(atleast_nd(values, 1)(slice(length)), length);
  Assembly assembly;
  assembly.add(
      Internals::some(*this, true_positions(columns_ - rows_ != k.value || rows_ >= top + length)));
  assembly.add(Internals::make({length, length}, Format::Coo, as(given, data_.dtype()), line, line),
               top, top + k.value);
  return assembly.finish(shape_).to_format(format_);
}

Matrix random(const Shape& shape, double density, claret::random::Generator& generator,
              DType dtype) {
  const Caller caller("random");
  const std::int64_t places = places_in(shape);
  if (!(density >= 0 && density <= 1))
    fail<ValueError>("random: the density must be from 0 to 1, not {}", density);
  const std::int64_t count =
      std::min<std::int64_t>(std::llrint(density * static_cast<double>(places)), places);
  const Array chosen = generator.choice(places, count, false);
  if (core::is_integer(dtype.kind()))
    return from_places(generator.integers(iinfo(dtype).min, iinfo(dtype).max, count, dtype), chosen,
                       shape);
  const DType part = dtype == bool_ ? float32 : DType(core::real_part(dtype.scalar_type()));
  const Array values = generator.random(count, part);
  return from_places(dtype.kind() == Kind::Complex
                         ? complex_of(values, generator.random(count, part))
                         : as(values, dtype),
                     chosen, shape);
}

Matrix bmat(const std::vector<std::vector<std::optional<Matrix>>>& blocks) {
  const Caller caller("bmat");
  std::vector<std::optional<std::int64_t>> heights(blocks.size());
  std::vector<std::optional<std::int64_t>> widths(blocks.empty() ? 0 : blocks[0].size());
  const auto for_each_block = [&](const auto& visit) {
    for (std::size_t i = 0; i < heights.size(); ++i) {
      if (blocks[i].size() != widths.size())
        fail<ValueError>("bmat: the rows differ in their number of blocks");
      for (std::size_t j = 0; j < widths.size(); ++j) {
        if (const std::optional<Matrix>& block = blocks[i][j]) visit(*block, i, j);
      }
    }
  };
  for_each_block([&](const Matrix& block, std::size_t i, std::size_t j) {
    const Shape wanted{heights[i].value_or(block.shape()[0]), widths[j].value_or(block.shape()[1])};
    if (block.shape() != wanted)
      fail<ValueError>("bmat: block ({}, {}) has shape {}, but its row and column need {}", i, j,
                       block.shape(), wanted);
    heights[i] = wanted[0];
    widths[j] = wanted[1];
  });
  const std::vector<std::int64_t> tops = edges_of(heights);
  const std::vector<std::int64_t> lefts = edges_of(widths);
  Assembly assembly;
  for_each_block([&](const Matrix& block, std::size_t i, std::size_t j) {
    assembly.add(block, tops[i], lefts[j]);
  });
  return assembly.finish({tops.back(), lefts.back()});
}

Matrix block_diag(const std::vector<Matrix>& blocks) {
  const Caller caller("block_diag");
  Assembly assembly;
  Shape corner{0, 0};
  for (const Matrix& block : blocks) {
    assembly.add(block, corner[0], corner[1]);
    for (const int axis : {0, 1})
      corner[axis] = edges_of({corner[axis], block.shape()[axis]}).back();
  }
  return assembly.finish(corner);
}

Matrix tril(const Matrix& a, Int k) {
  const Caller caller("tril");
  return Internals::some(a, true_positions(a.columns() - a.rows() <= k.value));
}

Matrix triu(const Matrix& a, Int k) {
  const Caller caller("triu");
  return Internals::some(a, true_positions(a.columns() - a.rows() >= k.value));
}

} // namespace claret::sparse
