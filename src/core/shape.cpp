#include "core/shape.hpp"

#include "core/error.hpp"

#include <algorithm>
#include <numeric>
#include <ostream>

namespace claret {
namespace core {
namespace {

/// With items of up to 128 bytes, any byte count or offset then fits in 63 bits.
constexpr std::int64_t max_items = std::int64_t{1} << 55;

} // namespace

std::string to_text(const Dims& dims) {
  std::string text;
  for (const std::int64_t extent : dims)
    text += (text.empty() ? "" : ", ") + std::to_string(extent);
  return "(" + text + (dims.size() == 1 ? ",)" : ")");
}

Dims reversed(Dims dims) {
  std::reverse(dims.begin(), dims.end());
  return dims;
}

Dims part(const Dims& dims, std::size_t first, std::size_t last) {
  Dims result;
  for (std::size_t axis = first; axis < last; ++axis) result.push_back(dims[axis]);
  return result;
}

Dims joined(Dims a, const Dims& b) {
  for (const std::int64_t value : b) a.push_back(value);
  return a;
}

void check_shape(std::string_view name, const Shape& shape, std::size_t most_axes) {
  if (shape.size() > most_axes) {
    fail<ValueError>("{}: {} axes are more than the limit of {}", name, shape.size(), max_rank);
  }
  double size = 1; // an integer could overflow
  for (const std::int64_t extent : shape) {
    if (extent < 0) fail<ValueError>("{}: shape {} has a negative extent", name, shape);
    size *= static_cast<double>(std::max<std::int64_t>(extent, 1));
    if (size > static_cast<double>(max_items))
      fail<ValueError>("{}: shape {} is too large", name, shape);
  }
}

Shape infer_shape(std::string_view name, Shape shape, std::int64_t size) {
  const Shape asked = shape;
  std::int64_t* const unknown = std::find(shape.begin(), shape.end(), -1);
  if (std::count(unknown, shape.end(), -1) > 1) {
    fail<ValueError>("{}: shape {} has more than one unknown extent", name, asked);
  }
  if (unknown != shape.end()) *unknown = 1;
  check_shape(name, shape);
  const std::int64_t known = product(shape);
  if (unknown != shape.end() && known != 0) *unknown = size / known;
  if (product(shape) != size || (unknown != shape.end() && known == 0)) {
    fail<ValueError>("{}: {} items do not fit shape {}", name, size, asked);
  }
  return shape;
}

Shape broadcast_shapes(std::string_view name, const Shape& a, const Shape& b) {
  const Shape& shorter = a.size() < b.size() ? a : b;
  Shape result = a.size() < b.size() ? b : a;
  const std::size_t lead = result.size() - shorter.size();
  for (std::size_t axis = 0; axis < shorter.size(); ++axis) {
    std::int64_t& extent = result[lead + axis];
    if (extent == 1) extent = shorter[axis];
    if (shorter[axis] != 1 && shorter[axis] != extent) {
      fail<ValueError>("{}: shapes {} and {} do not broadcast", name, a, b);
    }
  }
  check_shape(name, result, max_rank + 1); // a vector's lanes are an axis here
  return result;
}

std::size_t normalize_axis(std::string_view name, std::int64_t axis, std::size_t rank) {
  const auto count = static_cast<std::int64_t>(rank);
  if (axis < -count || axis >= count) {
    fail<AxisError>("{}: axis {} is out of range for a {}-d array", name, axis, rank);
  }
  return static_cast<std::size_t>(axis < 0 ? axis + count : axis);
}

Dims normalize_axes(std::string_view name, const Axes& axes, std::size_t rank) {
  Dims result = filled(axes.is_all() ? rank : 0, 0);
  std::iota(result.begin(), result.end(), 0);
  for (const std::int64_t given : axes.list()) {
    const auto axis = static_cast<std::int64_t>(normalize_axis(name, given, rank));
    if (std::count(result.begin(), result.end(), axis) != 0) {
      fail<ValueError>("{}: axis {} is repeated in {}", name, axis, axes.list());
    }
    result.push_back(axis);
  }
  return result;
}

} // namespace core

std::int64_t* Dims::copy_to_heap(std::size_t capacity) const {
  auto* const heap = new std::int64_t[capacity];
  std::copy(begin(), end(), heap);
  return heap;
}

void Dims::grow() {
  if (store_.capacity > UINT32_MAX / 2)
    core::fail<ValueError>("Dims: {} axes are too many", size());
  std::int64_t* const heap = copy_to_heap(2 * size());
  if (spilled()) delete[] store_.heap;
  store_.heap = heap;
  store_.capacity *= 2;
}

std::ostream& operator<<(std::ostream& out, const Dims& dims) {
  return out << core::to_text(dims);
}

} // namespace claret
