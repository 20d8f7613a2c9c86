#include "stages/frame.hpp"

#include <numeric>

namespace claret::stages {
namespace {

Point coordinates_of(std::int64_t position, const Point& extents) {
  return {position / (extents[1] * extents[2]), position / extents[2] % extents[1],
          position % extents[2]};
}

std::int64_t dot(const Point& a, const Point& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), std::int64_t{0});
}

} // namespace

Point strides_of(const Point& extents) {
  return {extents[1] * extents[2], extents[2], 1};
}

std::optional<Frame> Frame::of(const core::Layout& store, const Point& extents) {
  Frame frame;
  const Point first = coordinates_of(store.offset, extents);
  frame.domain_ = {first, {first[0] + 1, first[1] + 1, first[2] + 1}};
  for (std::size_t axis = 0; axis < store.rank(); ++axis) {
    if (store.shape[axis] > 1 && !frame.add_axis(store, axis, extents)) return std::nullopt;
  }
  return frame;
}

/// An axis of the launch runs through some of the grid's from end to end, and then along one more.
bool Frame::add_axis(const core::Layout& store, std::size_t axis, const Point& extents) {
  const Point strides = strides_of(extents);
  std::int64_t pitch = 1;
  for (std::size_t own = axes; own-- > 0;) {
    if (extents[own] == 1 || strides[own] != pitch * store.strides[axis]) continue;
    const std::int64_t left = store.shape[axis] / pitch;
    const bool ends = domain_.first[own] + left <= extents[own];
    if (parts_[own] || (!ends && (domain_.first[own] != 0 || left % extents[own] != 0)))
      return false;
    parts_[own] = {axis, pitch, ends};
    domain_.end[own] = ends ? domain_.first[own] + left : extents[own];
    if (ends) return true;
    pitch *= extents[own];
  }
  return false;
}

std::optional<Region> Frame::place(const plan::Box& box) const {
  Region region = domain_;
  for (std::size_t own = 0; own < axes; ++own) {
    const std::optional<Part>& part = parts_[own];
    if (!part || !part->is_slowest) continue;
    const std::int64_t first = box.first[part->axis];
    const std::int64_t length = box.shape[part->axis];
    if (first % part->pitch != 0 || length % part->pitch != 0) return std::nullopt;
    region.first[own] += first / part->pitch;
    region.end[own] = region.first[own] + length / part->pitch;
  }
  return region;
}

Tap Frame::place(const core::Layout& walk, Id buffer) const {
  Tap tap{.buffer = buffer};
  for (std::size_t own = 0; own < axes; ++own) {
    if (const std::optional<Part>& part = parts_[own])
      tap.strides[own] = part->pitch * walk.strides[part->axis];
  }
  tap.offset = walk.offset - dot(domain_.first, tap.strides);
  return tap;
}

std::optional<Point> shift_of(const Tap& walk, const Region& box, const Point& extents) {
  const Point strides = strides_of(extents);
  const Point lengths = box.extents();
  Point shift = coordinates_of(walk.offset + dot(box.first, walk.strides), extents);
  for (std::size_t axis = 0; axis < axes; ++axis) {
    if (shift[axis] + lengths[axis] > extents[axis]) return std::nullopt;
    if (lengths[axis] > 1 && walk.strides[axis] != strides[axis]) return std::nullopt;
    shift[axis] -= box.first[axis];
  }
  return shift;
}

} // namespace claret::stages
