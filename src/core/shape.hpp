// Checking and combining shapes and axes. `name` is the call that errors are reported against.
#pragma once

#include <claret/shape.hpp>

#include <cstdint>
#include <string_view>

namespace claret::core {

inline std::int64_t product(const Dims& dims) {
  std::int64_t result = 1;
  for (const std::int64_t extent : dims) result *= extent;
  return result;
}

constexpr std::int64_t ceil_div(std::int64_t a, std::int64_t b) {
  return (a + b - 1) / b;
}

inline Dims filled(std::size_t count, std::int64_t value) {
  Dims dims;
  dims.resize(count, value);
  return dims;
}

Dims reversed(Dims dims);

/// dims[first:last].
Dims part(const Dims& dims, std::size_t first, std::size_t last);

Dims joined(Dims a, const Dims& b);

/// Refuses negative extents, too many axes, and sizes whose byte count could overflow.
void check_shape(std::string_view name, const Shape& shape, std::size_t most_axes = max_rank);

/// `shape` with its -1, if any, worked out so that it holds `size` items.
Shape infer_shape(std::string_view name, Shape shape, std::int64_t size);

Shape broadcast_shapes(std::string_view name, const Shape& a, const Shape& b);

std::size_t normalize_axis(std::string_view name, std::int64_t axis, std::size_t rank);

/// The axes counted from the first, in the order given. None may repeat.
Dims normalize_axes(std::string_view name, const Axes& axes, std::size_t rank);

} // namespace claret::core
