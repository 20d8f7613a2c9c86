#include "core/layout.hpp"

#include "core/error.hpp"

#include <algorithm>
#include <cstdlib>
#include <numeric>

namespace claret::core {
namespace {

/// The same sequence of items with as few axes as possible.
Layout collapsed(const Layout& layout) {
  Layout result{.shape = {}, .strides = {}, .offset = layout.offset};
  for (std::size_t axis = 0; axis < layout.rank(); ++axis) {
    const std::int64_t extent = layout.shape[axis];
    const std::int64_t stride = layout.strides[axis];
    if (extent == 1) continue;
    if (result.rank() > 0 && result.strides.back() == extent * stride) {
      result.shape.back() *= extent;
      result.strides.back() = stride;
    } else {
      result.push_axis(extent, stride);
    }
  }
  return result;
}

struct Range {
  std::int64_t start;
  std::int64_t count;
  std::int64_t step;
};

/// Python's slice.indices().
Range resolve(const Slice& slice, std::int64_t extent) {
  // A step past the extent picks one item at most; clamping it keeps strides from overflowing.
  const std::int64_t step = std::clamp(slice.step.value_or(1), -extent - 1, extent + 1);
  if (step == 0) fail<ValueError>("index: a slice's step cannot be zero");
  const std::int64_t low = step > 0 ? 0 : -1;
  const std::int64_t high = low + extent;
  const auto bound = [&](const OptionalInt& given, std::int64_t missing) {
    return given ? std::clamp(*given < 0 ? *given + extent : *given, low, high) : missing;
  };
  const std::int64_t start = bound(slice.start, step > 0 ? low : high);
  const std::int64_t stop = bound(slice.stop, step > 0 ? high : low);
  const std::int64_t distance = step > 0 ? stop - start : start - stop;
  if (distance <= 0) return {0, 0, 1};
  return {start, ceil_div(distance, std::abs(step)), step};
}

} // namespace

std::int64_t Layout::lowest() const {
  std::int64_t position = offset;
  for (std::size_t axis = 0; axis < rank(); ++axis) {
    if (strides[axis] < 0) position += strides[axis] * (shape[axis] - 1);
  }
  return position;
}

std::int64_t Layout::highest() const {
  std::int64_t position = offset;
  for (std::size_t axis = 0; axis < rank(); ++axis) {
    if (strides[axis] > 0) position += strides[axis] * (shape[axis] - 1);
  }
  return position;
}

std::int64_t Layout::distinct_size() const {
  std::int64_t count = 1;
  for (std::size_t axis = 0; axis < rank(); ++axis) {
    if (strides[axis] != 0 || shape[axis] == 0) count *= shape[axis];
  }
  return count;
}

bool Layout::covers(std::int64_t count) const {
  if (size() != count || lowest() != 0) return false;
  if (is_contiguous()) return true;
  Layout sorted = permuted(*this, memory_order(*this));
  for (std::int64_t& stride : sorted.strides) stride = std::abs(stride);
  return sorted.is_contiguous();
}

bool Layout::operator==(const Layout& other) const {
  if (offset != other.offset || shape != other.shape) return false;
  for (std::size_t axis = 0; axis < rank(); ++axis) {
    if (strides[axis] != other.strides[axis] && shape[axis] > 1) return false;
  }
  return true;
}

Layout permuted(const Layout& layout, const Dims& axes) {
  Layout result{.shape = {}, .strides = {}, .offset = layout.offset};
  for (const std::int64_t axis : axes) result.push_axis(layout.shape[axis], layout.strides[axis]);
  return result;
}

Layout transposed(const Layout& layout) {
  return {reversed(layout.shape), reversed(layout.strides), layout.offset};
}

std::optional<Layout> broadcast(const Layout& layout, const Shape& shape) {
  if (layout.rank() > shape.size()) return std::nullopt;
  Layout result{shape, filled(shape.size(), 0), layout.offset};
  const std::size_t lead = shape.size() - layout.rank();
  for (std::size_t axis = 0; axis < layout.rank(); ++axis) {
    if (layout.shape[axis] == shape[lead + axis]) {
      result.strides[lead + axis] = layout.strides[axis];
    } else if (layout.shape[axis] != 1) {
      return std::nullopt;
    }
  }
  return result;
}

Layout without_repeats(Layout layout) {
  for (std::size_t axis = 0; axis < layout.rank(); ++axis) {
    if (layout.strides[axis] == 0 && layout.shape[axis] > 1) layout.shape[axis] = 1;
  }
  return layout;
}

Layout squeezed(const Layout& layout) {
  Layout result{.shape = {}, .strides = {}, .offset = layout.offset};
  for (std::size_t axis = 0; axis < layout.rank(); ++axis) {
    if (layout.shape[axis] != 1) result.push_axis(layout.shape[axis], layout.strides[axis]);
  }
  return result;
}

Dims unravel(std::int64_t position, const Shape& shape) {
  Dims coordinates = shape;
  for (std::size_t axis = shape.size(); axis-- > 1;) {
    coordinates[axis] = position % shape[axis];
    position /= shape[axis];
  }
  if (!shape.empty()) coordinates[0] = position;
  return coordinates;
}

std::optional<Layout> reshaped(const Layout& layout, const Shape& shape) {
  return compose(Layout::dense(shape), layout);
}

Layout indexed(const Layout& layout, std::span<const Index> indices) {
  std::size_t named = 0;
  std::size_t ellipses = 0;
  for (const Index& index : indices) {
    if (std::holds_alternative<Ellipsis>(index)) {
      ++ellipses;
    } else if (!std::holds_alternative<NewAxis>(index)) {
      ++named;
    }
  }
  if (ellipses > 1) fail<IndexError>("index: only one ellipsis is allowed");
  if (named > layout.rank()) {
    fail<IndexError>("index: {} indices are too many for shape {}", named, layout.shape);
  }

  Layout result{.shape = {}, .strides = {}, .offset = layout.offset};
  std::size_t axis = 0;
  const auto keep_axes = [&](std::size_t count) {
    for (; count > 0; --count, ++axis) result.push_axis(layout.shape[axis], layout.strides[axis]);
  };
  for (const Index& index : indices) {
    if (const auto* integer = std::get_if<Int>(&index)) {
      const std::int64_t extent = layout.shape[axis];
      if (integer->value < -extent || integer->value >= extent) {
        fail<IndexError>("index: {} is out of range for axis {} of shape {}", integer->value, axis,
                         layout.shape);
      }
      result.offset +=
          (integer->value + (integer->value < 0 ? extent : 0)) * layout.strides[axis++];
    } else if (const auto* slice = std::get_if<Slice>(&index)) {
      const Range range = resolve(*slice, layout.shape[axis]);
      result.offset += range.start * layout.strides[axis];
      result.push_axis(range.count, (range.count > 1 ? range.step : 1) * layout.strides[axis++]);
    } else if (std::holds_alternative<NewAxis>(index)) {
      result.push_axis(1, 0);
    } else {
      keep_axes(layout.rank() - named);
    }
  }
  keep_axes(layout.rank() - axis);
  check_shape("index", result.shape);
  return result;
}

Layout narrowed(Layout layout, std::size_t axis, std::int64_t first, std::int64_t count) {
  if (count > 0) layout.offset += first * layout.strides[axis];
  layout.shape[axis] = count;
  return layout;
}

Layout split_items(Layout layout, std::int64_t parts) {
  layout.offset *= parts;
  for (std::int64_t& stride : layout.strides) stride *= parts;
  layout.push_axis(parts, 1);
  return layout;
}

std::optional<Layout> compose(const Layout& outer, const Layout& inner) {
  Layout result = outer;
  if (inner.is_contiguous()) {
    result.offset += inner.offset;
    return result;
  }

  // Find the inner coordinates of outer's first item, and how a step along each outer axis moves
  // them. The moves add up linearly as long as no coordinate leaves its axis and carries.
  const Layout view = collapsed(inner);
  const Dims origin = unravel(outer.offset, view.shape);
  Dims low = origin;
  Dims high = origin;
  result.offset =
      std::inner_product(origin.begin(), origin.end(), view.strides.begin(), view.offset);
  for (std::size_t axis = 0; axis < outer.rank(); ++axis) {
    result.strides[axis] = 0;
    if (outer.shape[axis] == 1 || outer.strides[axis] == 0) continue;
    const Dims next = unravel(outer.offset + outer.strides[axis], view.shape);
    for (std::size_t k = 0; k < view.rank(); ++k) {
      const std::int64_t move = next[k] - origin[k];
      if (std::abs(move) > view.shape[k] / (outer.shape[axis] - 1)) return std::nullopt;
      (move < 0 ? low : high)[k] += move * (outer.shape[axis] - 1);
      if (low[k] < 0 || high[k] >= view.shape[k]) return std::nullopt;
      result.strides[axis] += move * view.strides[k];
    }
  }
  return result;
}

Dims memory_order(const Layout& layout) {
  Dims axes = filled(layout.rank(), 0);
  std::iota(axes.begin(), axes.end(), 0);
  std::sort(axes.begin(), axes.end(), [&](std::int64_t a, std::int64_t b) {
    return std::pair(-std::abs(layout.strides[a]), a) < std::pair(-std::abs(layout.strides[b]), b);
  });
  return axes;
}

} // namespace claret::core
