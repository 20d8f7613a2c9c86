// Reading the neighbours of each item of an image, past its edges too. A small window is
// written out term by term, which makes a vectorised map, unless it is a line. A large one is a
// reduction of a gather.
#pragma once

#include "ops/compose.hpp"

#include <claret/ndimage.hpp>

namespace claret::ops {

using ndimage::Mode;

/// A list with one entry, or one for each axis, as the latter.
template <class List>
List for_each_axis(List list, const Array& a, const char* what) {
  if (list.size() == 1) {
    const auto only = list[0];
    list.resize(rank_of(a), only);
  }
  if (list.size() != rank_of(a))
    fail<ValueError>("list: {} has {} entries, but the input has {} axes", what, list.size(),
                     a.ndim());
  return list;
}

inline bool is_constant(Mode mode) {
  return mode == Mode::Constant || mode == Mode::GridConstant;
}

/// The mode that continues an image as this padding does, which must be a constant or repeat items.
Mode mode_of(const PadOptions& padding);

/// The item that stands at position i, which is at most `reach` outside the axis. For a constant
/// mode it is the nearest.
Array folded(const Array& i, std::int64_t extent, Mode mode, std::int64_t reach = INT64_MAX);

/// Where the window of each result lies. Each list has an entry for each axis.
struct Window {
  /// A window that is centred as SciPy's filters centre theirs. Its result has the image's shape.
  static Window centred(const Array& a, const Dims& size, const ndimage::FilterOptions& options);
  /// The same window along one axis alone.
  Window along(std::size_t axis) const;
  /// Whether it has so few items that they should be written out.
  bool is_small() const;
  /// A centred window that is far longer than the image meets the same items again and again. This
  /// cuts it to twice the image's extents, and returns how many of the old places each new one
  /// stands for. It returns nothing if the window is left as it was.
  std::optional<Array> shorten(const Array& a);

  Dims size;
  /// How many of its items lie before the result's own position.
  Dims lead;
  Shape result;
  std::vector<Mode> modes;
  Scalar cval = 0;
};

/// The options with the origin that a reversed window of this size needs.
ndimage::FilterOptions mirrored(const Array& a, const Dims& size, ndimage::FilterOptions options);

/// The neighbour at one place in each window, as `dtype`. It needs no padded copy of the image.
Array neighbour(const Array& a, const Window& window, const Dims& place, DType dtype);

/// The neighbours at each place in row-major order, as views of one padded copy.
std::vector<Array> listed_neighbours(const Array& a, const Window& window, DType dtype);

/// All the neighbours, ready to be reduced.
struct Neighbours {
  Neighbours(const Array& a, const Window& window, DType dtype);

  /// An array of the window's size as a view that broadcasts with the items.
  Array spread(const Array& per_place) const;

  Array items;
  /// The axes of the items that run through the window. The others are those of the result.
  Dims axes;
};

/// The sum over each window of its items times weights of its size, whose dtype it is computed in.
/// With `skips_zeros`, a weight of zero hides even an item that is not finite.
Array weighted_sums(const Array& a, const Window& window, const Array& weights,
                    bool skips_zeros = false);

/// A cast that truncates floats for bools too, as SciPy's filters do.
Array truncated(const Array& values, DType dtype);

/// The float that a filter computes in, for an image and a result of these dtypes.
DType filtered_as(const Array& a, DType result);

} // namespace claret::ops
