// Arrays whose items follow from their positions.

#include "ops/compose.hpp"

#include <algorithm>
#include <cmath>

namespace claret {

using namespace ops;

namespace {

/// For each item of a matrix, how far above diagonal k it lies.
Array height_above(const Queue& queue, std::int64_t rows, std::int64_t columns, std::int64_t k) {
  core::check_shape("matrix", {rows, columns});
  const Array i = positions(queue, std::max(rows, columns));
  return i(slice(columns)) - (i(slice(rows), newaxis) + std::clamp(k, -rows, columns));
}

Array pattern(Int rows, const DiagonalOptions& options, Array (*compare)(Operand, Operand)) {
  const Queue queue = options.queue ? *options.queue : default_queue();
  const Array height =
      height_above(queue, rows.value, options.columns.value_or(rows.value), options.k.value);
  return compare(height, 0).astype(options.dtype.value_or(queue.default_float()));
}

Array triangle(Array a, Int k, Array (*compare)(Operand, Operand)) {
  if (a.ndim() == 0) fail<ValueError>("triangle: a 0-d array has no matrices");
  const Array keep =
      compare(height_above(a.queue(), a.shape(a.ndim() > 1 ? -2 : -1), a.shape(-1), k.value), 0);
  return where(keep, std::move(a), false);
}

} // namespace

Array linspace(Scalar start, Scalar stop, Int count, const SpaceOptions& options) {
  const Caller caller("linspace");
  core::check_shape("count", count.value);
  const Queue queue = options.queue ? *options.queue : default_queue();
  const Array i = arange(count.value, queue.default_float(), queue);
  const auto steps =
      static_cast<double>(std::max<std::int64_t>(count.value - (options.endpoint ? 1 : 0), 1));
  const auto spaced = [&](double from, double to) {
    // Dividing first keeps a range as wide as the dtype's from overflowing.
    const double step = std::isinf(to - from) ? to / steps - from / steps : (to - from) / steps;
    const Array items =
        where(i == 0, from, step != 0 ? i * step + from : i / steps * (to - from) + from);
    return options.endpoint ? where(i == steps, to, items) : items;
  };
  Array items = spaced(start.real(), stop.real());
  if (std::max(start.kind(), stop.kind()) == Kind::Complex) {
    items = items.astype(promote_types(items.dtype(), complex64));
    imag(items).assign(spaced(start.imag(), stop.imag()));
  }
  const DType dtype = options.dtype.value_or(items.dtype());
  return as(core::is_integer(dtype.kind()) ? floor(items) : items, dtype);
}

Array logspace(Scalar start, Scalar stop, Int count, double base, const SpaceOptions& options) {
  const Caller caller("logspace");
  const Array items = pow(
      base, linspace(start, stop, count, {.endpoint = options.endpoint, .queue = options.queue}));
  return as(items, options.dtype.value_or(items.dtype()));
}

Array eye(Int rows, const DiagonalOptions& options) {
  const Caller caller("eye");
  return pattern(rows, options, equal);
}

Array tri(Int rows, const DiagonalOptions& options) {
  const Caller caller("tri");
  return pattern(rows, options, less_equal);
}

Array tril(Array a, Int k) {
  const Caller caller("tril");
  return triangle(std::move(a), k, less_equal);
}

Array triu(Array a, Int k) {
  const Caller caller("triu");
  return triangle(std::move(a), k, greater_equal);
}

Array diag(const Array& a, Int k) {
  const Caller caller("diag");
  if (a.ndim() == 2) return diagonal(a, k);
  require_rank(a, 1, "a matrix or an array");
  const std::int64_t margin = std::abs(std::clamp(k.value, -INT64_MAX / 2, INT64_MAX / 2));
  const std::int64_t extent = a.size() + margin;
  const Array line = margin == 0 ? a : pad(a, 0, margin);
  return where(height_above(a.queue(), extent, extent, k.value) == 0,
               k.value > 0 ? Array(line(slice(), newaxis)) : line, false);
}

std::vector<Array> meshgrid(const std::vector<Array>& arrays, const GridOptions& options) {
  const Caller caller("meshgrid");
  std::vector<Array> grids;
  for (const Array& a : arrays) {
    Shape shape = core::filled(arrays.size(), 1);
    const bool swapped = options.cartesian && arrays.size() > 1 && grids.size() < 2;
    shape[swapped ? 1 - grids.size() : grids.size()] = a.size();
    grids.push_back(a.reshape(shape));
  }
  if (!options.sparse) grids = broadcast_arrays(grids);
  for (Array& grid : grids) grid = grid.copy();
  return grids;
}

} // namespace claret
