#include "plan/distribution.hpp"

#include "codegen/passes.hpp"
#include "plan/tuning.hpp"
#include "plan/work.hpp"

#include <algorithm>
#include <bit>

namespace claret::plan {
namespace {

using codegen::Code;
using codegen::Placement;
using codegen::Schedule;
using core::ceil_div;

std::int64_t power_of_two_below(std::int64_t n) {
  return static_cast<std::int64_t>(
      std::bit_floor(static_cast<std::uint64_t>(std::max<std::int64_t>(n, 1))));
}

std::int64_t power_of_two_above(std::int64_t n) {
  return static_cast<std::int64_t>(std::bit_ceil(static_cast<std::uint64_t>(n)));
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

std::int64_t gpu_group(const codegen::KernelSpec& spec, const Traits& traits) {
  std::int64_t scratch = 1;
  for (const codegen::Instruction& instruction : spec.instructions) {
    if (instruction.code != Code::Reduce) continue;
    const std::int64_t position = core::finds_position(instruction.op) ? 8 : 0;
    scratch += (core::size_of(instruction.type) + position) *
               (spec.schedule.lanes_are_columns() ? 1 : spec.schedule.lanes);
  }
  const std::int64_t local = std::min(traits.local_memory_bytes, tuning::gpu::max_local_bytes);
  return power_of_two_below(
      std::min({tuning::gpu::group, traits.max_work_group_size, local / scratch}));
}

/// As many steps as it takes to keep the bus busy, unless their loads or code would be too large.
int gpu_burst(const codegen::KernelSpec& spec, std::int64_t steps) {
  namespace gpu = tuning::gpu;
  std::int64_t bytes = 0;
  for (const codegen::Instruction& instruction : spec.instructions) {
    if (instruction.code != Code::Load ||
        spec.accesses[instruction.access].axes >> spec.schedule.row_axes == 0)
      continue;
    bytes += core::size_of(core::computed_as(instruction.type)) * spec.schedule.lanes;
  }
  return static_cast<int>(
      power_of_two_below(std::min({gpu::max_burst, power_of_two_above(steps),
                                   gpu::max_burst_bytes / std::max<std::int64_t>(bytes, 1),
                                   gpu::max_burst_instructions / std::ssize(spec.instructions)})));
}

/// The teams that must stand side by side for their accesses across the rows to cover `bytes`.
std::int64_t teams_across(const Launch& launch, std::int64_t bytes) {
  const Schedule& schedule = launch.spec.schedule;
  if (schedule.lanes_are_columns()) return 1;
  const std::int64_t access =
      tuning::gpu::access_bytes / (launch.geometry.aligned ? 1 : schedule.lanes);
  const std::int64_t chunks = ceil_div(launch.extents[schedule.vector_axis], schedule.lanes);
  return std::min({ceil_div(bytes, access), power_of_two_above(chunks), tuning::gpu::warp});
}

/// Keeps a row in registers between passes, if a team that is large enough can be had.
bool keep_in_registers(Launch& launch) {
  namespace gpu = tuning::gpu;
  Schedule& schedule = launch.spec.schedule;
  Geometry& geometry = launch.geometry;
  const std::int64_t bytes = kept_bytes_per_step(launch.spec, true);
  const std::int64_t across = teams_across(launch, gpu::line_bytes);
  for (std::int64_t steps = gpu::least_resident_steps;
       bytes > 0 && steps <= gpu::max_resident_steps && steps * bytes <= gpu::max_resident_bytes;
       steps *= 2) {
    const std::int64_t team = power_of_two_above(ceil_div(geometry.steps, steps));
    if (team > 1 && team * across > schedule.group) continue;
    geometry.team = team;
    schedule.burst = schedule.resident_steps = static_cast<int>(steps);
    // There are no registers to spare for both ways of placing the lanes.
    const bool whole =
        geometry.aligned && launch.extents[schedule.vector_axis] % schedule.lanes == 0;
    schedule.placement = whole ? Placement::Whole : Placement::Spread;
    return true;
  }
  return false;
}

/// The smallest team that fills the device and has at least `least` members, as long as each has a
/// burst of steps.
std::int64_t gpu_team(const Launch& launch, std::int64_t steps, std::int64_t full,
                      std::int64_t least) {
  namespace gpu = tuning::gpu;
  const Schedule& schedule = launch.spec.schedule;
  const std::int64_t rows = launch.geometry.rows;
  const std::int64_t filling =
      power_of_two_above(std::max(ceil_div(gpu::waves * full, rows), least));
  const std::int64_t worthwhile = power_of_two_below(steps / schedule.burst);
  if (schedule.lanes_are_columns()) {
    return std::min({std::max(filling, gpu::warp), worthwhile, std::int64_t{schedule.group}});
  }
  // Accesses coalesce between teams, which must leave room for that, unless there is so little
  // work that only its latency counts.
  const bool little = rows * steps <= full * schedule.burst;
  const std::int64_t across = teams_across(launch, little ? gpu::sector_bytes : gpu::line_bytes);
  return std::min({filling, worthwhile, ceil_div(schedule.group, across)});
}

std::int64_t distribute_on_gpu(Launch& launch, const Traits& traits, bool several_passes) {
  namespace gpu = tuning::gpu;
  Schedule& schedule = launch.spec.schedule;
  Geometry& geometry = launch.geometry;
  const std::int64_t steps = schedule.split ? geometry.part_steps : geometry.steps;
  const std::int64_t full = traits.compute_units * gpu::items_per_unit;
  const std::int64_t group = gpu_group(launch.spec, traits);
  // A row needs this many work-items, if none of them is to run for too long.
  const std::int64_t sharers =
      ceil_div(steps, most_steps(work_per_item(launch.spec, traits) * schedule.lanes, traits));
  schedule.group = static_cast<int>(group);
  schedule.placement = Placement::Either;
  if (schedule.column_axes > 0 && !(several_passes && keep_in_registers(launch))) {
    // A lone short row has only its latency to save, so each member takes one step.
    const bool is_lone =
        geometry.rows == 1 && !schedule.split && steps <= std::min(group, gpu::lone_steps);
    schedule.burst = is_lone ? 1 : gpu_burst(launch.spec, steps);
    geometry.team = gpu_team(launch, steps, full, sharers);
  }
  schedule.teams = geometry.team > 1;
  const std::int64_t busy = geometry.rows * geometry.team;
  geometry.work_items = ceil_div(busy, schedule.group) * schedule.group;

  // Splitting a kernel of several passes costs a trip to memory for each, so it is a last resort.
  const std::int64_t enough = several_passes ? traits.compute_units * group
                                             : traits.compute_units * gpu::least_items_per_unit;
  if (steps <= geometry.team * gpu::steps_worth_splitting) return 1;
  const std::int64_t filling = busy >= enough ? 1 : gpu::waves * full / busy;
  return std::min(std::max(filling, ceil_div(sharers, geometry.team)),
                  steps / (geometry.team * gpu::least_part_steps));
}

std::int64_t distribute_on_cpu(Launch& launch, const Traits& traits, bool several_passes) {
  namespace cpu = tuning::cpu;
  Schedule& schedule = launch.spec.schedule;
  Geometry& geometry = launch.geometry;
  const std::int64_t steps = schedule.split ? geometry.part_steps : geometry.steps;
  const std::int64_t full = traits.compute_units * cpu::items_per_core;
  const bool in_bands = !schedule.lanes_are_columns() && steps > cpu::burst;
  const std::int64_t width = in_bands ? std::min(cpu::band, geometry.rows) : 1;
  const std::int64_t tasks = ceil_div(geometry.rows, width);
  if (schedule.column_axes > 0)
    schedule.burst = static_cast<int>(in_bands ? cpu::band_burst : cpu::burst);
  schedule.band = in_bands ? static_cast<int>(cpu::band) : 0;
  geometry.span = std::max({ceil_div(geometry.rows, full), ceil_div(cpu::least_steps, steps),
                            schedule.split ? 1 : width});
  geometry.work_items = ceil_div(geometry.rows, geometry.span);

  // A GPU that is given this schedule would set such a stack aside for every work-item it can hold.
  if (several_passes && !in_bands && traits.target.cpu) {
    const std::int64_t bytes = kept_bytes_per_step(launch.spec, false) * cpu::resident_steps;
    if (steps <= cpu::resident_steps && bytes > 0 && bytes <= cpu::max_resident_bytes) {
      schedule.resident_steps = static_cast<int>(cpu::resident_steps);
    }
  }
  if (several_passes && tasks >= traits.compute_units) return 1;
  return std::min(
      {ceil_div(full, tasks), steps * width / cpu::least_steps, steps / cpu::least_part_steps});
}

} // namespace

std::int64_t distribute(Launch& launch, const Traits& traits, bool several_passes) {
  return (traits.gpu_schedule ? distribute_on_gpu : distribute_on_cpu)(launch, traits,
                                                                       several_passes);
}

} // namespace claret::plan
