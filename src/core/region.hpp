// Which of the items that a strided view reads lie in a written region of the same array.
#pragma once

#include "core/layout.hpp"

namespace claret::core {

struct Intersection {
  enum class Form : std::uint8_t {
    Empty,    ///< the view reads no item of the region
    Box,      ///< the items in the region fill a rectangle of the view's coordinates
    Irregular ///< they do not, or that could not be worked out
  };

  Form form;
  /// The view's coordinates at the lowest corner of the box.
  Dims first{};
  /// Has the shape of the box, and gives each of its items' row-major position in the region.
  Layout items{};
};

/// `view` and `region` are layouts over an array of the shape `frame`. Neither is empty, and the
/// region visits no item twice.
Intersection intersect(const Layout& view, const Layout& region, const Shape& frame);

/// A shape of the same size as `shape`, of which the region is a slice. That is `shape` itself if
/// it serves, or if no other does.
Shape frame_for(const Layout& region, const Shape& shape);

} // namespace claret::core
