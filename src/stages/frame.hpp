// Places a launch on the grid. The planner has merged its axes, and has numbered its coordinates
// from the first item that it writes, and this undoes both.
#pragma once

#include "plan/fusion.hpp"
#include "stages/stage.hpp"

namespace claret::stages {

/// Those of a grid whose items lie in memory in order.
Point strides_of(const Point& extents);

class Frame {
public:
  /// The frame in which a store to a field of these extents has no shift. There is none unless it
  /// writes a rectangle.
  static std::optional<Frame> of(const core::Layout& store, const Point& extents);

  /// Where the launch lies.
  const Region& domain() const { return domain_; }
  /// Where one of its boxes lies, if that is a rectangle too.
  std::optional<Region> place(const plan::Box& box) const;
  /// The same walk through a buffer, by the grid's coordinates.
  Tap place(const core::Layout& walk, Id buffer) const;

  bool operator==(const Frame&) const = default;

private:
  /// The launch's axis that one of the grid's is a part of.
  struct Part {
    std::size_t axis;
    /// The steps along that axis which make one along the grid's.
    std::int64_t pitch;
    bool is_slowest;

    bool operator==(const Part&) const = default;
  };

  bool add_axis(const core::Layout& store, std::size_t axis, const Point& extents);

  Region domain_;
  std::array<std::optional<Part>, axes> parts_;
};

/// The shift at which a walk reads a field of these extents, if it is the same all over a box.
std::optional<Point> shift_of(const Tap& walk, const Region& box, const Point& extents);

} // namespace claret::stages
