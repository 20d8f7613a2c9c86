// Arrays whose items follow from their positions.

#include "ops/compose.hpp"

#include <claret/inspection.hpp>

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

/// Evenly spaced numbers along a new first axis, between real ends of one shape and dtype.
Array spaced(const Array& from, const Array& to, std::int64_t count, bool endpoint) {
  const Array place = positions(from.queue(), count, rank_of(from) + 1);
  const Array i = place.astype(from.dtype());
  const std::int64_t steps = std::max<std::int64_t>(count - (endpoint ? 1 : 0), 1);
  // Dividing first keeps a range as wide as the dtype's from overflowing.
  const Array width = to - from;
  const Array step = where(isinf(width), to / steps - from / steps, width / steps);
  const Array items = where(place == 0, from, where(step != 0, i * step, i / steps * width) + from);
  return endpoint ? where(place == steps, to, items) : items;
}

/// A number as a 0-d array of the default float, or of its complex type.
Array end_point(const Scalar& number, const SpaceOptions& options) {
  const Queue queue = options.queue ? *options.queue : default_queue();
  return full({}, number, result_type({queue.default_float()}, {number}), queue);
}

} // namespace

Array linspace(const Array& start, const Array& stop, Int count, const SpaceOptions& options) {
  const Caller caller("linspace");
  core::check_shape("count", count.value);
  const auto [first, last] = promoted(start, stop);
  const DType working = inexact_dtype(first);
  const std::vector<Array> ends = broadcast_arrays({as(first, working), as(last, working)});

  Array items = as(spaced(real(ends[0]), real(ends[1]), count.value, options.endpoint), working);
  if (working.kind() == Kind::Complex)
    imag(items).assign(spaced(imag(ends[0]), imag(ends[1]), count.value, options.endpoint));
  const DType dtype = options.dtype.value_or(working);
  items = as(core::is_integer(dtype.kind()) ? floor(items) : items, dtype);
  return options.queue ? items.to(*options.queue) : items;
}

Array linspace(Scalar start, Scalar stop, Int count, const SpaceOptions& options) {
  const Caller caller("linspace");
  return linspace(end_point(start, options), end_point(stop, options), count, options);
}

Array logspace(const Array& start, const Array& stop, Int count, Operand base,
               const SpaceOptions& options) {
  const Caller caller("logspace");
  const Array items =
      pow(std::move(base),
          linspace(start, stop, count, {.endpoint = options.endpoint, .queue = options.queue}));
  return as(items, options.dtype.value_or(items.dtype()));
}

Array logspace(Scalar start, Scalar stop, Int count, double base, const SpaceOptions& options) {
  const Caller caller("logspace");
  return logspace(end_point(start, options), end_point(stop, options), count, base, options);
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

Grids<2> meshgrid(const Array& x, const Array& y, const GridOptions& options) {
  return meshgrid({x, y}, options);
}

Grids<3> meshgrid(const Array& x, const Array& y, const Array& z, const GridOptions& options) {
  return meshgrid({x, y, z}, options);
}

Array diagflat(const Array& a, Int k) {
  const Caller caller("diagflat");
  return diag(a.reshape(a.size()), k);
}

Array geomspace(const Array& start, const Array& stop, Int count, const SpaceOptions& options) {
  const Caller caller("geomspace");
  if (any(start == 0 || stop == 0)) fail<ValueError>("geomspace: an end is zero");
  const DType dtype =
      promote_types(promote_types(start.dtype(), stop.dtype()),
                    promote_types(options.dtype.value_or(bool_), start.queue().default_float()));
  const Array first = as(start, dtype);
  const Array last = as(stop, dtype);
  // Turning the start onto the positive axis keeps real results real, whatever their sign.
  const Array turn = sign(first);
  const Array points =
      turn * logspace(log10(first / turn), log10(last / turn), count, 10.0, {options.endpoint});
  if (count.value > 1 && options.endpoint) points(-1) = last;
  if (count.value > 0) points(0) = first;
  return as(points, options.dtype.value_or(dtype));
}

Array geomspace(Scalar start, Scalar stop, Int count, const SpaceOptions& options) {
  const Caller caller("geomspace");
  return geomspace(end_point(start, options), end_point(stop, options), count, options);
}

} // namespace claret
