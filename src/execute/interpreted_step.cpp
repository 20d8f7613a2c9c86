#include "execute/interpreted_step.hpp"

#include "plan/work.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

namespace claret::execute {
namespace {

namespace costs = tuning::interpreter;
using core::ceil_div;

std::int64_t logarithm(std::int64_t power_of_two) {
  return std::countr_zero(static_cast<std::uint64_t>(power_of_two));
}

std::int64_t steps_of_member(const plan::Launch& launch) {
  const plan::Geometry& geometry = launch.geometry;
  return ceil_div(launch.spec.schedule.split ? geometry.part_steps : geometry.steps, geometry.team);
}

/// Rows can be taken in any order, and long tiles matter more than neighbouring items.
std::size_t vector_axis_of(const plan::Launch& launch, const bytecode::Routine& routine) {
  const codegen::Schedule& schedule = launch.spec.schedule;
  std::size_t best = schedule.vector_axis;
  if (schedule.lanes_are_columns() || routine.depth == 1) return best;
  for (std::size_t axis = schedule.row_axes;
       axis-- > (schedule.split ? 1 : 0) && launch.extents[best] < costs::least_tile_items;) {
    if (launch.extents[axis] > costs::tile_gain * launch.extents[best]) best = axis;
  }
  return best;
}

void append_constant(std::vector<std::int64_t>& numbers, const std::byte* bytes, Type type) {
  const Scalar value = core::decode(bytes, core::computed_as(type));
  if (!core::is_inexact(type)) return numbers.push_back(static_cast<std::int64_t>(value.bits()));
  numbers.push_back(bytecode::cell_bits(value.real(), type));
  if (core::is_complex(type)) numbers.push_back(bytecode::cell_bits(value.imag(), type));
}

} // namespace

std::size_t interpreter_buffers(const plan::Traits& traits) {
  // The list takes the room of one pointer.
  return std::min(static_cast<std::size_t>(traits.max_argument_bytes) / sizeof(cl_mem) - 1,
                  tuning::max_buffers);
}

std::optional<InterpretedStep> InterpretedStep::of(Kernel& kernel, const plan::Launch& launch,
                                                   const plan::Traits& traits) {
  if (!traits.interprets) return std::nullopt;
  const bytecode::Sharing sharing{static_cast<int>(launch.geometry.team),
                                  steps_of_member(launch) <= launch.spec.schedule.burst};
  auto found = kernel.routines.find(sharing);
  if (found == kernel.routines.end())
    found = kernel.routines.emplace(sharing, bytecode::assemble(launch.spec, sharing)).first;
  if (!found->second) return std::nullopt;
  const InterpretedStep step(*found->second, launch, traits);
  if (step.row_words_ * costs::word_work > static_cast<double>(traits.max_item_work))
    return std::nullopt;
  return step;
}

InterpretedStep::InterpretedStep(const bytecode::Routine& routine, const plan::Launch& launch,
                                 const plan::Traits& traits)
    : routine_(&routine), launch_(&launch), traits_(&traits),
      lanes_(bytecode::Machine(traits.target, traits.gpu_schedule).lanes),
      vector_axis_(vector_axis_of(launch, routine)) {
  const codegen::Schedule& schedule = launch.spec.schedule;
  for (std::size_t axis = 0; axis < schedule.row_axes; ++axis) rows_ *= steps_along(axis);
  row_words_ = static_cast<double>(routine.row_words) +
               static_cast<double>(routine.tile_words) *
                   static_cast<double>(steps_of_member(launch) * routine.pieces);
  if (traits.gpu_schedule) return;
  const double share = costs::cpu_tile_words;
  if (schedule.lanes_are_columns()) {
    const std::int64_t chunks =
        std::min<std::int64_t>(steps_along(across_axis()) * routine.pieces, routine.depth);
    row_words_ *= 1 + share / static_cast<double>(chunks);
  } else {
    row_words_ *= share + static_cast<double>(ceil_div(launch.extents[vector_axis_],
                                                       lanes_ * steps_along(vector_axis_)));
  }
}

std::int64_t InterpretedStep::steps_along(std::size_t axis) const {
  const codegen::Schedule& schedule = launch_->spec.schedule;
  if (axis != vector_axis_) return launch_->extents[axis];
  return ceil_div(launch_->extents[axis],
                  schedule.lanes_are_columns() ? schedule.lanes : lanes_ * routine_->depth);
}

std::size_t InterpretedStep::across_axis() const {
  const codegen::Schedule& schedule = launch_->spec.schedule;
  const std::size_t last = schedule.rank() - 1;
  return last > schedule.row_axes && steps_along(last) == 1 ? last - 1 : last;
}

double InterpretedStep::words() const {
  return row_words_ * static_cast<double>(rows_ * launch_->geometry.team);
}

double InterpretedStep::time() const {
  const auto units = static_cast<double>(traits_->compute_units);
  if (!traits_->gpu_schedule)
    return time_in_one_group(1) / std::min(units, static_cast<double>(groups(1)));
  return std::max(words() * costs::gpu_word_time / units, row_words_ * costs::gpu_word_latency);
}

double InterpretedStep::time_in_one_group(std::int64_t group_size) const {
  if (!traits_->gpu_schedule) return words() * costs::cpu_word_time;
  return item_work_in_one_group(group_size) / costs::word_work * costs::gpu_word_latency +
         static_cast<double>(launch_->traffic) * costs::gpu_byte_time;
}

double InterpretedStep::work() const {
  return launch_->work + words() * lanes_ * costs::word_work;
}

double InterpretedStep::item_work_in_one_group(std::int64_t group_size) const {
  const std::int64_t rounds = ceil_div(rows_ * launch_->geometry.team, group_size);
  return static_cast<double>(rounds) * row_words_ * costs::word_work;
}

std::int64_t InterpretedStep::groups(std::int64_t group_size) const {
  if (traits_->gpu_schedule) {
    const std::int64_t items = rows_ * launch_->geometry.team;
    const std::int64_t filling =
        traits_->compute_units * tuning::gpu::items_per_unit * tuning::gpu::waves;
    const std::int64_t allowed =
        plan::most_steps(static_cast<std::int64_t>(row_words_ * costs::word_work), *traits_);
    return ceil_div(items,
                    group_size * std::clamp<std::int64_t>(items / filling, 1,
                                                          std::min(allowed, costs::gpu_rounds)));
  }
  const auto worthwhile = static_cast<std::int64_t>(time_in_one_group(1) / costs::cpu_task_time);
  return std::clamp<std::int64_t>(std::min(worthwhile, rows_), 1,
                                  traits_->compute_units * tuning::cpu::items_per_core);
}

bytecode::StepHeader InterpretedStep::header(std::int64_t groups, std::int64_t group_size) const {
  const codegen::Schedule& schedule = launch_->spec.schedule;
  const plan::Geometry& geometry = launch_->geometry;
  const std::int64_t teams = group_size / geometry.team;
  bytecode::StepHeader header{};
  header.rank = Int(schedule.rank()).value;
  header.row_axes = Int(schedule.row_axes).value;
  header.vector_axis = Int(vector_axis_).value;
  header.vector_extent = launch_->extents[vector_axis_];
  header.across_axis = Int(across_axis()).value;
  header.rows = rows_;
  // A GPU's teams take the rows in turn, and each work-item of a CPU takes a run of them.
  header.span = schedule.on_gpu() ? 1 : ceil_div(rows_, groups);
  header.reach = schedule.on_gpu() ? rows_ : header.span;
  header.leap = schedule.on_gpu() ? groups * teams : 1;
  header.steps = geometry.steps;
  header.part_steps = geometry.part_steps;
  header.team_shift = logarithm(geometry.team);
  // Neighbouring work-items go along the vector axis, so that their accesses coalesce.
  header.member_shift = schedule.lanes_are_columns() ? 0 : logarithm(teams);
  header.step_pitch = std::int64_t{lanes_} * routine_->depth;
  header.piece_pitch = lanes_;
  if (!schedule.lanes_are_columns()) return header;
  const bool is_spread = schedule.placement == codegen::Placement::Spread ||
                         (schedule.placement == codegen::Placement::Either && !geometry.aligned);
  header.step_pitch = is_spread ? 1 : schedule.lanes;
  if (is_spread) header.piece_pitch = steps_along(vector_axis_);
  return header;
}

void InterpretedStep::append_numbers(std::vector<std::int64_t>& numbers, StepList& list,
                                     const Arguments& arguments, std::int64_t groups,
                                     std::int64_t group_size) const {
  const plan::Launch& launch = *launch_;
  const auto place_of = [&](std::size_t buffer) {
    return Int(list.place_of(*arguments.buffers[buffer])).value;
  };
  bytecode::StepHeader own = header(groups, group_size);
  if (launch.check) own.fault = place_of(launch.buffers.size());
  const auto fields =
      std::bit_cast<std::array<std::int64_t, sizeof own / sizeof(std::int64_t)>>(own);
  numbers.insert(numbers.end(), fields.begin(), fields.end());

  const std::size_t rank = launch.extents.size();
  for (std::size_t axis = 0; axis < rank; ++axis) numbers.push_back(steps_along(axis));
  for (const plan::Box& box : launch.boxes) {
    for (std::size_t axis = 0; axis < rank; ++axis) {
      numbers.push_back(box.first[axis]);
      numbers.push_back(box.shape[axis]);
    }
  }
  for (std::size_t id = 0; id < launch.walks.size(); ++id) {
    const plan::Walk& walk = launch.walks[id];
    const std::int64_t parts = core::is_complex(walk.type) ? 2 : 1;
    numbers.push_back(
        walk.use == plan::Walk::Use::Position ? 0 : place_of(launch.spec.accesses[id].buffer));
    numbers.push_back(walk.layout.offset * parts);
    for (const std::int64_t stride : walk.layout.strides) numbers.push_back(stride * parts);
  }
  for (const plan::Blank& blank : launch.blanks)
    append_constant(numbers, &arguments.numbers[blank.offset], blank.type);
}

} // namespace claret::execute
