#include "plan/scheduler.hpp"

#include "core/assert.hpp"
#include "plan/distribution.hpp"
#include "plan/split.hpp"
#include "plan/tuning.hpp"
#include "plan/work.hpp"

#include <algorithm>
#include <bit>

namespace claret::plan {
namespace {

using codegen::Schedule;
using core::ceil_div;

/// Indices are unsigned, so this leaves loop counters room to overshoot.
constexpr std::int64_t narrow_index_limit = std::int64_t{1} << 31;
constexpr std::int64_t max_lanes = 16;

// Lanes.

int choose_lanes(const Fusion& fusion, const Traits& traits) {
  std::int64_t narrowest_item = 16;
  std::int64_t widest_item = 0;
  for (const Walk& walk : fusion.walks) {
    const bool streams = fusion.columns == 0
                             ? walk.layout.distinct_size() > 1 || walk.use == Walk::Use::Store
                             : fusion.moves_along_columns(walk.layout);
    if (walk.use == Walk::Use::Position || !streams) continue;
    narrowest_item = std::min(narrowest_item, core::size_of(walk.type));
    widest_item = std::max(widest_item, core::size_of(walk.type));
  }
  if (!traits.gpu_schedule) {
    return static_cast<int>(
        std::clamp(tuning::cpu::vector_bytes / narrowest_item, max_lanes / 2, max_lanes));
  }
  std::int64_t lanes = tuning::gpu::access_bytes / (widest_item > 0 ? widest_item : 4);
  for (const codegen::Instruction& instruction : fusion.instructions) {
    lanes = std::min(lanes, tuning::gpu::max_value_bytes / core::size_of(instruction.type));
  }
  return static_cast<int>(std::clamp<std::int64_t>(lanes, 2, max_lanes));
}

/// The axis along which the accesses are most nearly contiguous and the vectors most nearly full.
std::size_t choose_vector_axis(const Fusion& fusion, std::int64_t lanes) {
  std::size_t best = 0;
  double best_cost = 0;
  for (std::size_t axis = 0; axis < fusion.extents().size(); ++axis) {
    std::int64_t traffic = 1;
    for (const Walk& walk : fusion.walks) {
      const bool per_row = fusion.columns != 0 && !fusion.moves_along_columns(walk.layout);
      if (walk.use == Walk::Use::Position || per_row) continue;
      const std::int64_t stride = walk.layout.strides[axis];
      const std::int64_t cost = stride == 0 || stride == 1
                                    ? 1
                                    : std::min(std::abs(stride) + 1, tuning::worst_stride_cost);
      traffic += cost * core::size_of(walk.type) * (walk.use == Walk::Use::Store ? 2 : 1);
    }
    // Long axes count as full, so that the choice does not flip with every size.
    const std::int64_t used = std::min(fusion.extents()[axis], lanes);
    const double cost = static_cast<double>(traffic * lanes) / static_cast<double>(used);
    if (axis == 0 || cost <= best_cost) {
      best = axis;
      best_cost = cost;
    }
  }
  return best;
}

// Tiles.

/// A map goes in tiles if some access leaps along the vector axis, but runs along another.
std::optional<codegen::Tile> choose_tile(const Launch& launch, const Traits& traits) {
  const Schedule& schedule = launch.spec.schedule;
  const tuning::TileSize size = !traits.gpu_schedule      ? tuning::cpu::tile
                                : launch.geometry.aligned ? tuning::gpu::tile
                                                          : tuning::gpu::spread_tile;
  if (schedule.column_axes > 0 ||
      launch.extents[schedule.vector_axis] < std::int64_t{size.chunks} * schedule.lanes)
    return std::nullopt;
  for (const Walk& walk : launch.walks) {
    const Strides& strides = walk.layout.strides;
    if (walk.use == Walk::Use::Position ||
        std::abs(strides[schedule.vector_axis]) < tuning::worst_stride_cost)
      continue;
    for (std::size_t axis = 0; axis < strides.size(); ++axis) {
      if (std::abs(strides[axis]) == 1 && 2 * launch.extents[axis] >= size.length) {
        return codegen::Tile{axis, size.length, size.chunks};
      }
    }
  }
  return std::nullopt;
}

// The spec.

bool needs_wide_indices(const Fusion& fusion) {
  std::int64_t rows = 1;
  std::int64_t columns = 1;
  for (std::size_t axis = 0; axis < fusion.extents().size(); ++axis) {
    (fusion.is_column(axis) ? columns : rows) *= fusion.extents()[axis];
  }
  return std::max(rows, columns) >= narrow_index_limit ||
         std::ranges::any_of(fusion.walks, [&](const Walk& walk) {
           const bool anywhere = walk.use == Walk::Use::Gather;
           return (anywhere
                       ? walk.memory.bytes / core::size_of(walk.type)
                       : fusion.part_in(walk.layout, walk.box).highest()) >= narrow_index_limit;
         });
}

codegen::Id buffer_slot(Launch& launch, const Walk& walk) {
  std::vector<codegen::BufferSlot>& slots = launch.spec.buffers;
  const codegen::BufferSlot wanted{walk.type, walk.use == Walk::Use::Store};
  std::size_t id = 0;
  while (id < slots.size() && (launch.buffers[id] != walk.memory.slot || slots[id] != wanted)) ++id;
  if (id == slots.size()) {
    slots.push_back(wanted);
    launch.buffers.push_back(walk.memory.slot);
  }
  return static_cast<codegen::Id>(id);
}

/// Sorts a fusion into structure and numbers. The rest of the geometry is left to the caller.
Launch describe(const Fusion& fusion, const Traits& traits, std::size_t vector_axis, int lanes) {
  Launch launch;
  launch.extents = fusion.extents();
  launch.walks = fusion.walks;
  launch.boxes = fusion.boxes;
  launch.origins = fusion.origins;
  launch.spec.instructions = fusion.instructions;
  launch.spec.stores = fusion.stores;
  launch.spec.snippets = fusion.snippets;
  launch.spec.target = traits.target;
  for (const Box& box : std::span(fusion.boxes).subspan(1)) {
    std::uint64_t& axes = launch.spec.boxes.emplace_back();
    for (std::size_t axis = 0; axis < box.shape.size(); ++axis) {
      if (box.shape[axis] != fusion.boxes[box.parent].shape[axis]) axes |= std::uint64_t{1} << axis;
    }
  }

  Schedule& schedule = launch.spec.schedule;
  schedule.column_axes = static_cast<std::size_t>(std::popcount(fusion.columns));
  schedule.row_axes = fusion.extents().size() - schedule.column_axes;
  schedule.vector_axis = vector_axis;
  schedule.lanes = lanes;
  schedule.wide = traits.wide_indices || needs_wide_indices(fusion);

  bool any_runs = false;
  bool all_aligned = true;
  launch.spec.accesses.reserve(fusion.walks.size());
  launch.spec.buffers.reserve(fusion.walks.size());
  launch.buffers.reserve(fusion.walks.size());
  for (const Walk& walk : fusion.walks) {
    codegen::Access access{.unit = walk.layout.strides[vector_axis] == 1};
    if (walk.use != Walk::Use::Position) access.buffer = buffer_slot(launch, walk);
    bool aligned = walk.layout.offset % lanes == 0 && walk.memory.aligned;
    for (std::size_t axis = 0; axis < schedule.rank(); ++axis) {
      if (walk.layout.strides[axis] != 0) access.axes |= std::uint64_t{1} << axis;
      aligned = aligned && (axis == vector_axis || walk.layout.strides[axis] % lanes == 0);
    }
    if (access.unit && (walk.use == Walk::Use::Load || walk.use == Walk::Use::Store)) {
      any_runs = true;
      all_aligned = all_aligned && aligned;
    }
    // Stores of a short stride, such as a stack's, share sectors only if the lanes are spread.
    const std::int64_t step = std::abs(walk.layout.strides[vector_axis]);
    if (walk.use == Walk::Use::Store && step > 1 && step < tuning::worst_stride_cost)
      all_aligned = all_aligned && !traits.gpu_schedule;
    launch.spec.accesses.push_back(access);
  }
  launch.geometry.aligned = any_runs && all_aligned;

  schedule.tile = choose_tile(launch, traits);
  for (std::size_t axis = 0; axis < schedule.rank(); ++axis) {
    const std::int64_t count = ceil_div(fusion.extents()[axis], axis == vector_axis ? lanes : 1);
    const int side = schedule.tile_side(axis);
    (fusion.is_column(axis) ? launch.geometry.steps : launch.geometry.rows) *=
        ceil_div(count, side) * side;
  }
  launch.work = static_cast<double>(work_per_item(launch.spec, traits)) *
                static_cast<double>(core::product(launch.extents));
  return launch;
}

Launch describe(Fusion& fusion, const Traits& traits) {
  fusion.order_axes();
  fusion.merge_axes();
  const int lanes = choose_lanes(fusion, traits);
  return describe(fusion, traits, choose_vector_axis(fusion, lanes), lanes);
}

} // namespace

std::vector<Launch> schedule(Fusion fusion, const Traits& traits, Scratch& scratch) {
  std::vector<Launch> launches;
  Launch whole = describe(fusion, traits);
  const bool several_passes = has_several_passes(fusion);
  const std::int64_t wanted_parts = distribute(whole, traits, several_passes);
  if (wanted_parts <= 1) {
    launches.push_back(std::move(whole));
    return launches;
  }
  if (several_passes) return launches;

  const std::int64_t round = whole.geometry.team * whole.spec.schedule.burst;
  const std::int64_t part_steps = ceil_div(whole.geometry.steps, wanted_parts * round) * round;
  Split halves = split(fusion, ceil_div(whole.geometry.steps, part_steps), scratch);

  const Schedule& schedule = whole.spec.schedule;
  Launch& first = launches.emplace_back(
      describe(halves.parts, traits, schedule.vector_axis + 1, schedule.lanes));
  first.spec.schedule.split = true;
  first.geometry.part_steps = part_steps;
  first.work = whole.work; // each part takes only its share of the columns
  distribute(first, traits, false);
  distribute(launches.emplace_back(describe(halves.total, traits)), traits, false);
  return launches;
}

Launch schedule_as_function(Fusion fusion, const Traits& traits) {
  CLARET_ASSERT(fusion.columns == 0);
  fusion.merge_axes();
  Launch launch = describe(fusion, traits, fusion.extents().size() - 1, 1);
  launch.spec.schedule.tile.reset();
  return launch;
}

} // namespace claret::plan
