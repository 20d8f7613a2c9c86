#include "core/region.hpp"

#include "core/overlap.hpp"

#include <vector>

namespace claret::core {
namespace {

using Form = Intersection::Form;

/// A layout in the coordinates of a frame: where it starts, and how far a step along each of its
/// axes moves each coordinate.
struct Motion {
  Dims origin;
  std::vector<Dims> moves;
};

/// Gives nothing if some coordinate would run off its axis and carry into the next.
std::optional<Motion> motion_in(const Shape& frame, const Layout& layout) {
  Motion motion{unravel(layout.offset, frame), std::vector(layout.rank(), filled(frame.size(), 0))};
  Dims low = motion.origin;
  Dims high = motion.origin;
  for (std::size_t axis = 0; axis < layout.rank(); ++axis) {
    const std::int64_t steps = layout.shape[axis] - 1;
    if (steps == 0 || layout.strides[axis] == 0) continue;
    const Dims next = unravel(layout.offset + layout.strides[axis], frame);
    for (std::size_t k = 0; k < frame.size(); ++k) {
      const std::int64_t move = next[k] - motion.origin[k];
      if (std::abs(move) > frame[k] / steps) return std::nullopt;
      (move < 0 ? low : high)[k] += move * steps;
      if (low[k] < 0 || high[k] >= frame[k]) return std::nullopt;
      motion.moves[axis][k] = move;
    }
  }
  return motion;
}

/// What a region takes of one axis of its frame.
struct Run {
  std::int64_t first;
  std::int64_t step = 1;
  std::int64_t count = 1;
  /// How far a step moves the row-major position in the region.
  std::int64_t weight = 0;
};

/// A run for each axis of the frame, if the region is a slice of it, perhaps transposed.
std::optional<std::vector<Run>> runs_in(const Shape& frame, const Layout& region) {
  const std::optional<Motion> motion = motion_in(frame, region);
  if (!motion) return std::nullopt;
  std::vector<Run> runs;
  for (const std::int64_t first : motion->origin) runs.push_back({first});
  const Strides weights = Layout::dense(region.shape).strides;
  for (std::size_t axis = 0; axis < region.rank(); ++axis) {
    int moved = 0;
    for (std::size_t k = 0; k < frame.size(); ++k) {
      const std::int64_t move = motion->moves[axis][k];
      if (move == 0) continue;
      if (++moved > 1 || runs[k].count > 1) return std::nullopt;
      runs[k] = {runs[k].first, move, region.shape[axis], weights[axis]};
    }
  }
  return runs;
}

/// A quick test for the usual region, which takes neighbouring items along some axes of its frame.
bool is_block_of(const Shape& frame, const Layout& region) {
  std::size_t axis = region.rank();
  std::int64_t stride = 1;
  for (std::size_t k = frame.size(); k-- > 0; stride *= frame[k]) {
    while (axis > 0 && region.shape[axis - 1] == 1) --axis;
    if (axis == 0 || region.strides[axis - 1] != stride || frame[k] == 1) continue;
    if (region.offset / stride % frame[k] + region.shape[--axis] > frame[k]) return false;
  }
  return std::all_of(region.shape.begin(), region.shape.begin() + axis,
                     [](std::int64_t extent) { return extent == 1; });
}

std::int64_t floor_div(std::int64_t a, std::int64_t positive) {
  return a / positive - (a % positive < 0 ? 1 : 0);
}

/// Narrows the coordinates i from `first` up to `end` to those with 0 <= start + i * move < count.
void narrow(std::int64_t& first, std::int64_t& end, std::int64_t start, std::int64_t move,
            std::int64_t count) {
  if (move < 0) start = count - 1 - start;
  first = std::max(first, -floor_div(start, std::abs(move)));
  end = std::min(end, floor_div(count - 1 - start, std::abs(move)) + 1);
}

Intersection intersect_in(const Shape& frame, const Layout& view, const Layout& region) {
  const std::optional<std::vector<Run>> runs = runs_in(frame, region);
  const std::optional<Motion> motion = runs ? motion_in(frame, view) : std::nullopt;
  if (!runs || !motion) return {Form::Irregular};

  Dims first = filled(view.rank(), 0);
  Dims end = view.shape;
  Layout items{view.shape, first};
  for (std::size_t k = 0; k < frame.size(); ++k) {
    // The view's place in this run is `start`, plus a whole number of steps for each of its axes.
    const Run& run = (*runs)[k];
    if ((motion->origin[k] - run.first) % run.step != 0) return {Form::Irregular};
    const std::int64_t start = (motion->origin[k] - run.first) / run.step;
    std::int64_t low = start;
    std::int64_t high = start;
    Dims moving;
    for (std::size_t axis = 0; axis < view.rank(); ++axis) {
      if (motion->moves[axis][k] % run.step != 0) return {Form::Irregular};
      const std::int64_t move = motion->moves[axis][k] / run.step;
      if (move != 0) moving.push_back(static_cast<std::int64_t>(axis));
      (move < 0 ? low : high) += move * (view.shape[axis] - 1);
      items.strides[axis] += move * run.weight;
    }
    items.offset += start * run.weight;
    if (high < 0 || low >= run.count) return {Form::Empty};
    if (low >= 0 && high < run.count) continue;
    if (moving.size() > 1) return {Form::Irregular};
    const auto axis = static_cast<std::size_t>(moving[0]);
    narrow(first[axis], end[axis], start, motion->moves[axis][k] / run.step, run.count);
    if (first[axis] >= end[axis]) return {Form::Empty};
  }
  for (std::size_t axis = 0; axis < view.rank(); ++axis)
    items = narrowed(std::move(items), axis, first[axis], end[axis] - first[axis]);
  return {Form::Box, first, std::move(items)};
}

} // namespace

Intersection intersect(const Layout& view, const Layout& region, const Shape& frame) {
  if (view.highest() < region.lowest() || region.highest() < view.lowest()) return {Form::Empty};
  if (squeezed(view) == squeezed(region))
    return {Form::Box, filled(view.rank(), 0), Layout::dense(view.shape)};
  Intersection found = intersect_in(frame, view, region);
  if (found.form != Form::Irregular) return found;
  if (region.is_contiguous()) { // then it is also a slice of the flattened array
    found = intersect_in(product(frame), view, {region.size(), 1, region.offset});
    if (found.form != Form::Irregular) return found;
  }
  return {may_overlap(view, 1, region, 1) ? Form::Irregular : Form::Empty};
}

Shape frame_for(const Layout& region, const Shape& shape) {
  if (is_block_of(shape, region) || runs_in(shape, region)) return shape;
  // The region belongs to a reshaped view, whose extents are the ratios of its strides.
  const Layout sorted = squeezed(permuted(region, memory_order(region)));
  Shape frame;
  std::int64_t rest = product(shape);
  for (const std::int64_t stride : sorted.strides) {
    if (rest % stride != 0) return shape;
    frame.push_back(rest / std::abs(stride));
    rest = std::abs(stride);
  }
  if (rest > 1) frame.push_back(rest);
  return runs_in(frame, region) ? frame : shape;
}

} // namespace claret::core
