#include "codegen/numbers.hpp"

#include <algorithm>
#include <functional>

namespace claret::codegen {

std::vector<Number> numbers_of(const KernelSpec& spec) {
  const Schedule& schedule = spec.schedule;
  std::vector<Number> list;
  const auto add_index = [&](Role role, std::size_t id = 0, std::size_t axis = 0) {
    list.push_back({role, id, axis, schedule.wide ? 8U : 4U});
  };
  for (std::size_t id = 0; id < spec.instructions.size(); ++id) {
    if (spec.instructions[id].code != Code::Constant) continue;
    const std::int64_t bytes = core::size_of(core::computed_as(spec.instructions[id].type));
    list.push_back({Role::Constant, id, 0, static_cast<std::size_t>(bytes)});
  }
  for (std::size_t id = 0; id < spec.accesses.size(); ++id) {
    const Access& access = spec.accesses[id];
    add_index(Role::Offset, id);
    for (std::size_t axis = 0; axis < schedule.rank(); ++axis) {
      const bool known = !access.moves_along(axis) || (access.unit && axis == schedule.vector_axis);
      if (!known) add_index(Role::Stride, id, axis);
    }
  }
  for (std::size_t axis = 0; axis < schedule.rank(); ++axis) {
    for (std::size_t box = 0; box < spec.boxes.size(); ++box) {
      if ((spec.boxes[box] >> axis & 1) == 0) continue;
      add_index(Role::BoxFirst, box, axis);
      add_index(Role::BoxLength, box, axis);
    }
    const bool slowest = axis == 0 || axis == schedule.row_axes;
    const bool is_cut = axis == schedule.vector_axis || schedule.tile_side(axis) > 1;
    if (!slowest || is_cut) add_index(Role::Extent, 0, axis);
  }
  add_index(Role::Rows);
  if (schedule.column_axes > 0) add_index(Role::Steps);
  if (schedule.split) add_index(Role::PartSteps);
  if (schedule.teams) add_index(Role::TeamShift);
  if (!schedule.on_gpu()) add_index(Role::Span);
  if (schedule.placement == Placement::Either) add_index(Role::Aligned);
  std::ranges::stable_sort(list, std::greater(), &Number::bytes);

  std::size_t size = 0;
  for (const Number& number : list) size += number.bytes;
  if (const std::size_t rest = size % numbers_alignment; rest != 0)
    list.push_back({.role = Role::Padding, .bytes = numbers_alignment - rest});
  return list;
}

} // namespace claret::codegen
