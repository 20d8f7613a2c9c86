// Strided views of a flat run of items, and the arithmetic on them.
#pragma once

#include "core/shape.hpp"

#include <claret/index.hpp>

#include <algorithm>
#include <optional>
#include <span>
#include <string_view>
#include <utility>

namespace claret::core {

/// Item (i, j, ...) is at offset + i * strides[0] + j * strides[1] + ..., counted in items.
struct Layout {
  Shape shape;
  Strides strides;
  std::int64_t offset = 0;

  static Layout dense(const Shape& shape, Order order = Order::C);

  std::size_t rank() const { return shape.size(); }
  std::int64_t size() const { return product(shape); }

  void push_axis(std::int64_t extent, std::int64_t stride) {
    shape.push_back(extent);
    strides.push_back(stride);
  }

  /// The positions of the lowest and highest item. The layout must not be empty.
  std::int64_t lowest() const;
  std::int64_t highest() const;

  /// The size without the repeats of broadcast axes.
  std::int64_t distinct_size() const;

  bool is_contiguous(Order order = Order::C) const;

  /// Whether it visits each of the first `count` items exactly once, in whatever order.
  bool covers(std::int64_t count) const;

  /// Whether both visit the same positions in the same order.
  bool operator==(const Layout& other) const;
};

inline Layout Layout::dense(const Shape& shape, Order order) {
  Layout layout{shape, shape};
  std::int64_t* const strides = layout.strides.begin();
  std::int64_t stride = 1;
  for (std::size_t step = 0, rank = shape.size(); step < rank; ++step) {
    const std::size_t axis = order == Order::C ? rank - 1 - step : step;
    stride *= std::max<std::int64_t>(std::exchange(strides[axis], stride), 1);
  }
  return layout;
}

inline bool Layout::is_contiguous(Order order) const {
  std::int64_t expected = 1;
  for (std::size_t step = 0; step < rank(); ++step) {
    const std::size_t axis = order == Order::C ? rank() - 1 - step : step;
    if (shape[axis] != 1 && strides[axis] != expected) return size() == 0;
    expected *= shape[axis];
  }
  return true;
}

/// Axis i of the result is axes[i].
Layout permuted(const Layout& layout, const Dims& axes);

/// The axes in reverse order.
Layout transposed(const Layout& layout);

/// The layout repeated to fill `shape`, if it broadcasts to that.
std::optional<Layout> broadcast(const Layout& layout, const Shape& shape);

/// The layout with its broadcast axes cut down to extent 1.
Layout without_repeats(Layout layout);

/// The layout without its axes of extent 1.
Layout squeezed(const Layout& layout);

/// The coordinates of a row-major position in a shape.
Dims unravel(std::int64_t position, const Shape& shape);

/// The same sequence of items under a shape of the same size, if strides can express that.
std::optional<Layout> reshaped(const Layout& layout, const Shape& shape);

/// NumPy's basic indexing.
Layout indexed(const Layout& layout, std::span<const Index> indices);

/// Items first to first + count along one axis.
Layout narrowed(Layout layout, std::size_t axis, std::int64_t first, std::int64_t count);

/// The layout in units `parts` times smaller, with those as a new last axis.
Layout split_items(Layout layout, std::int64_t parts);

/// `outer` picks from the row-major items of the view `inner`. The result picks the same items
/// from what `inner` views, if strides can express that.
std::optional<Layout> compose(const Layout& outer, const Layout& inner);

/// The axes from the largest stride to the smallest.
Dims memory_order(const Layout& layout);

} // namespace claret::core
