#include "eval/scheduler.hpp"

#include "codegen/passes.hpp"
#include "eval/split.hpp"
#include "eval/tuning.hpp"

#include <algorithm>
#include <bit>

namespace claret::evaluation {
namespace {

using codegen::Code;
using codegen::Schedule;
using core::ceil_div;

/// Indices are unsigned, so this leaves loop counters room to overshoot.
constexpr std::int64_t narrow_index_limit = std::int64_t{1} << 31;
constexpr std::int64_t max_lanes = 16;

std::int64_t power_of_two_below(std::int64_t n) {
  return static_cast<std::int64_t>(
      std::bit_floor(static_cast<std::uint64_t>(std::max<std::int64_t>(n, 1))));
}

std::int64_t power_of_two_above(std::int64_t n) {
  return static_cast<std::int64_t>(std::bit_ceil(static_cast<std::uint64_t>(n)));
}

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
  for (std::size_t axis = 0; axis < fusion.extents.size(); ++axis) {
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
    const std::int64_t used = std::min(fusion.extents[axis], lanes);
    const double cost = static_cast<double>(traffic * lanes) / static_cast<double>(used);
    if (axis == 0 || cost <= best_cost) {
      best = axis;
      best_cost = cost;
    }
  }
  return best;
}

// The spec.

bool needs_wide_indices(const Fusion& fusion) {
  std::int64_t rows = 1;
  std::int64_t columns = 1;
  for (std::size_t axis = 0; axis < fusion.extents.size(); ++axis) {
    (fusion.is_column(axis) ? columns : rows) *= fusion.extents[axis];
  }
  return std::max(rows, columns) >= narrow_index_limit ||
         std::ranges::any_of(fusion.walks, [](const Walk& walk) {
           const bool anywhere = walk.use == Walk::Use::Gather;
           return (anywhere ? walk.node->bytes() / core::size_of(walk.type)
                            : walk.layout.highest()) >= narrow_index_limit;
         });
}

codegen::Id buffer_slot(Launch& launch, const Walk& walk) {
  std::vector<codegen::BufferSlot>& slots = launch.spec.buffers;
  const codegen::BufferSlot wanted{walk.type, walk.use == Walk::Use::Store};
  std::size_t id = 0;
  while (id < slots.size() && (launch.buffers[id] != walk.node || slots[id] != wanted)) ++id;
  if (id == slots.size()) {
    slots.push_back(wanted);
    launch.buffers.push_back(walk.node);
  }
  return static_cast<codegen::Id>(id);
}

/// Sorts a fusion into structure and numbers. The rest of the geometry is left to the caller.
Launch describe(const Fusion& fusion, const Traits& traits, std::size_t vector_axis, int lanes) {
  Launch launch;
  launch.extents = fusion.extents;
  launch.walks = fusion.walks;
  launch.constants = fusion.constants;
  launch.spec.instructions = fusion.instructions;
  launch.spec.stores = fusion.stores;
  launch.spec.target = traits.target;

  Schedule& schedule = launch.spec.schedule;
  schedule.column_axes = static_cast<std::size_t>(std::popcount(fusion.columns));
  schedule.row_axes = fusion.extents.size() - schedule.column_axes;
  schedule.vector_axis = vector_axis;
  schedule.lanes = lanes;
  schedule.wide = traits.wide_indices || needs_wide_indices(fusion);
  for (std::size_t axis = 0; axis < schedule.rank(); ++axis) {
    const std::int64_t count = ceil_div(fusion.extents[axis], axis == vector_axis ? lanes : 1);
    (fusion.is_column(axis) ? launch.geometry.steps : launch.geometry.rows) *= count;
  }

  bool any_runs = false;
  bool all_aligned = true;
  launch.spec.accesses.reserve(fusion.walks.size());
  launch.spec.buffers.reserve(fusion.walks.size());
  launch.buffers.reserve(fusion.walks.size());
  for (const Walk& walk : fusion.walks) {
    codegen::Access access{.unit = walk.layout.strides[vector_axis] == 1};
    if (walk.node != nullptr) access.buffer = buffer_slot(launch, walk);
    bool aligned = walk.layout.offset % lanes == 0 &&
                   (walk.node == nullptr || !walk.node->buffer || walk.node->buffer->aligned);
    for (std::size_t axis = 0; axis < schedule.rank(); ++axis) {
      if (walk.layout.strides[axis] != 0) access.axes |= std::uint64_t{1} << axis;
      aligned = aligned && (axis == vector_axis || walk.layout.strides[axis] % lanes == 0);
    }
    if (access.unit && (walk.use == Walk::Use::Load || walk.use == Walk::Use::Store)) {
      any_runs = true;
      all_aligned = all_aligned && aligned;
    }
    launch.spec.accesses.push_back(access);
  }
  launch.geometry.aligned = any_runs && all_aligned;
  return launch;
}

/// Bytes that a work-item would carry from one pass to the next, for each step that it takes.
std::int64_t kept_bytes_per_step(codegen::KernelSpec spec, bool at_once) {
  spec.schedule.resident_steps = 1;
  const codegen::Passes passes(spec);
  std::int64_t bytes = 0;
  for (std::size_t id = 0; id < spec.instructions.size(); ++id) {
    if (!passes.is_kept[id]) continue;
    bytes += core::size_of(core::computed_as(spec.instructions[id].type)) * spec.schedule.lanes;
  }
  // What one pass hands to the next is usually dead after it.
  const std::int64_t handovers = std::ranges::count_if(passes.list, &codegen::Pass::has_loop) - 1;
  return at_once ? bytes / std::max<std::int64_t>(handovers, 1) : bytes;
}

// Work-items. Each of the two functions returns how many parts the columns should be split into.

std::int64_t gpu_group(const codegen::KernelSpec& spec, const Traits& traits, std::int64_t wanted) {
  std::int64_t scratch = 1;
  for (const codegen::Instruction& instruction : spec.instructions) {
    if (instruction.code != Code::Reduce) continue;
    const std::int64_t position = core::finds_position(instruction.op) ? 8 : 0;
    scratch += (core::size_of(instruction.type) + position) *
               (spec.schedule.lanes_are_columns() ? 1 : spec.schedule.lanes);
  }
  const std::int64_t local = std::min(traits.local_memory_bytes, tuning::gpu::max_local_bytes);
  return power_of_two_below(std::min({wanted, traits.max_work_group_size, local / scratch}));
}

/// Keeps a row in registers between passes, if a team that is large enough can be had.
bool keep_in_registers(Launch& launch, const Traits& traits, std::int64_t largest_team) {
  namespace gpu = tuning::gpu;
  Schedule& schedule = launch.spec.schedule;
  const std::int64_t bytes = kept_bytes_per_step(launch.spec, true);
  if (schedule.lanes_are_columns())
    largest_team = gpu_group(launch.spec, traits, gpu::max_resident_group);
  for (std::int64_t steps = gpu::steps_per_member;
       bytes > 0 && steps <= gpu::max_resident_steps && steps * bytes <= gpu::max_resident_bytes;
       steps *= 2) {
    const std::int64_t team = power_of_two_above(ceil_div(launch.geometry.steps, steps));
    if (team > largest_team) continue;
    launch.geometry.team = team;
    schedule.group = std::max(schedule.group, static_cast<int>(team));
    schedule.resident_steps = static_cast<int>(steps);
    schedule.aligned = launch.geometry.aligned;
    return true;
  }
  return false;
}

std::int64_t spread_on_gpu(Launch& launch, const Traits& traits, bool several_passes) {
  namespace gpu = tuning::gpu;
  Schedule& schedule = launch.spec.schedule;
  Geometry& geometry = launch.geometry;
  const std::int64_t steps = schedule.split ? geometry.part_steps : geometry.steps;
  const std::int64_t full = traits.compute_units * gpu::items_per_unit;
  const std::int64_t group = gpu_group(launch.spec, traits, gpu::group);
  schedule.group = static_cast<int>(group);

  // Along the columns, a team's accesses coalesce, so it should be large. Across the rows they
  // coalesce between teams, which must leave room for that, and serve only to fill the device.
  std::int64_t largest_team = group;
  if (!schedule.lanes_are_columns()) {
    largest_team = group / std::min({group, gpu::warp, power_of_two_above(geometry.rows)});
  }
  if (!several_passes || !keep_in_registers(launch, traits, largest_team)) {
    geometry.team = std::min(largest_team, power_of_two_below(steps / gpu::steps_per_member));
    if (!schedule.lanes_are_columns()) {
      geometry.team = std::min(
          geometry.team, power_of_two_above(ceil_div(gpu::split_waves * full, geometry.rows)));
    }
  }
  schedule.teams = geometry.team > 1;
  const std::int64_t busy = geometry.rows * geometry.team;
  geometry.work_items = ceil_div(busy, schedule.group) * schedule.group;

  // Splitting a kernel of several passes costs a trip to memory for each, so it is a last resort.
  const std::int64_t enough = several_passes ? traits.compute_units * group : full / 2;
  if (busy >= enough || steps <= geometry.team * gpu::steps_worth_splitting) return 1;
  return std::min(ceil_div(gpu::split_waves * full, busy),
                  steps / (geometry.team * gpu::steps_per_member));
}

std::int64_t spread_on_cpu(Launch& launch, const Traits& traits, bool several_passes) {
  namespace cpu = tuning::cpu;
  Schedule& schedule = launch.spec.schedule;
  Geometry& geometry = launch.geometry;
  const std::int64_t steps = schedule.split ? geometry.part_steps : geometry.steps;
  const std::int64_t full = traits.compute_units * cpu::items_per_core;
  geometry.span = std::max(ceil_div(geometry.rows, full), ceil_div(cpu::least_steps, steps));
  geometry.work_items = ceil_div(geometry.rows, geometry.span);

  const std::int64_t parts = std::min(ceil_div(full, geometry.rows), steps / cpu::least_steps);
  if (several_passes) {
    const std::int64_t bytes = kept_bytes_per_step(launch.spec, false) * cpu::resident_steps;
    if (steps <= cpu::resident_steps && bytes > 0 && bytes <= cpu::max_resident_bytes) {
      schedule.resident_steps = cpu::resident_steps;
    }
    return geometry.rows < traits.compute_units ? parts : 1;
  }
  if (schedule.lanes_are_columns()) return parts;
  const std::int64_t band =
      std::max(cpu::band_rows, cpu::band_bytes / (geometry.rows * cpu::vector_bytes));
  return steps / band;
}

std::int64_t spread(Launch& launch, const Traits& traits, bool several_passes) {
  return (traits.gpu_schedule ? spread_on_gpu : spread_on_cpu)(launch, traits, several_passes);
}

Launch describe(Fusion& fusion, const Traits& traits) {
  fusion.simplify_axes();
  const int lanes = choose_lanes(fusion, traits);
  return describe(fusion, traits, choose_vector_axis(fusion, lanes), lanes);
}

} // namespace

bool Launch::fits(std::int64_t argument_bytes) const {
  const auto limit = static_cast<std::size_t>(argument_bytes);
  if (codegen::most_parameters(spec) * sizeof(core::ItemBytes) <= limit) return true;
  std::size_t bytes = 0;
  for (const codegen::Parameter& parameter : codegen::parameters_of(spec)) {
    const std::size_t size = codegen::size_of(parameter, spec);
    bytes = (bytes + size - 1) / size * size + size;
  }
  return bytes <= limit;
}

Launches schedule(Fusion fusion, const Traits& traits) {
  Launches result;
  Launch whole = describe(fusion, traits);
  const bool several_passes = has_several_passes(fusion);
  const std::int64_t wanted_parts = spread(whole, traits, several_passes);
  if (wanted_parts <= 1) {
    result.list.push_back(std::move(whole));
    return result;
  }
  if (several_passes) return result;

  const std::int64_t team = whole.geometry.team;
  const std::int64_t part_steps = ceil_div(whole.geometry.steps, wanted_parts * team) * team;
  Split halves = split(fusion, ceil_div(whole.geometry.steps, part_steps));

  const Schedule& schedule = whole.spec.schedule;
  Launch first = describe(halves.parts, traits, schedule.vector_axis + 1, schedule.lanes);
  first.spec.schedule.split = true;
  first.geometry.part_steps = part_steps;
  spread(first, traits, false);
  Launch second = describe(halves.total, traits);
  spread(second, traits, false);

  result.list.push_back(std::move(first));
  result.list.push_back(std::move(second));
  result.scratch = std::move(halves.scratch);
  return result;
}

} // namespace claret::evaluation
