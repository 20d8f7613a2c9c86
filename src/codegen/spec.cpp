#include "codegen/spec.hpp"

#include <algorithm>
#include <functional>
#include <string_view>

namespace claret::codegen {

std::size_t KernelSpecHash::operator()(const KernelSpec& spec) const {
  static_assert(std::has_unique_object_representations_v<Instruction>);
  std::size_t hash =
      std::hash<std::string_view>()({reinterpret_cast<const char*>(spec.instructions.data()),
                                     spec.instructions.size() * sizeof(Instruction)});
  for (const Access& access : spec.accesses) hash = hash * 31 + access.axes;
  for (const core::SnippetPtr& snippet : spec.snippets) hash = hash * 31 + snippet->hash;
  return hash;
}

std::string_view op_name(const KernelSpec& spec, const Instruction& instruction) {
  if (instruction.has_snippet()) return spec.snippets[instruction.which]->name;
  const bool has_op = instruction.code == Code::Apply || instruction.code == Code::Reduce;
  return has_op ? core::info(instruction.op).name : "";
}

bool checks_indices(std::span<const Instruction> instructions) {
  return std::ranges::any_of(instructions, [](const Instruction& instruction) {
    return instruction.code == Code::Apply && instruction.op == core::Op::check_index;
  });
}

std::vector<int> stages_of(std::span<const Instruction> instructions) {
  std::vector<int> stages;
  stages.reserve(instructions.size());
  for (const Instruction& instruction : instructions) {
    int stage = 0;
    for (const Id input : instruction.inputs()) stage = std::max(stage, stages[input]);
    stages.push_back(stage + (instruction.code == Code::Reduce ? 1 : 0));
  }
  return stages;
}

std::size_t most_parameters(const KernelSpec& spec) {
  constexpr std::size_t single_roles = 8;
  return spec.instructions.size() + (spec.accesses.size() + 1) * (spec.schedule.rank() + 2) +
         single_roles;
}

std::vector<Parameter> parameters_of(const KernelSpec& spec) {
  const Schedule& schedule = spec.schedule;
  std::vector<Parameter> list;
  list.reserve(most_parameters(spec));
  for (std::size_t id = 0; id < spec.buffers.size(); ++id) list.push_back({Role::Buffer, id});
  if (checks_indices(spec.instructions)) list.push_back({Role::Fault});
  for (std::size_t id = 0; id < spec.instructions.size(); ++id) {
    if (spec.instructions[id].code == Code::Constant) list.push_back({Role::Constant, id});
  }
  for (std::size_t id = 0; id < spec.accesses.size(); ++id) {
    const Access& access = spec.accesses[id];
    list.push_back({Role::Offset, id});
    for (std::size_t axis = 0; axis < schedule.rank(); ++axis) {
      const bool known = !access.moves_along(axis) || (access.unit && axis == schedule.vector_axis);
      if (!known) list.push_back({Role::Stride, id, axis});
    }
  }
  for (std::size_t axis = 0; axis < schedule.rank(); ++axis) {
    const bool slowest = axis == 0 || axis == schedule.row_axes;
    const bool is_cut = axis == schedule.vector_axis || schedule.tile_side(axis) > 1;
    if (!slowest || is_cut) list.push_back({Role::Extent, 0, axis});
  }
  list.push_back({Role::Rows});
  if (schedule.column_axes > 0) list.push_back({Role::Steps});
  if (schedule.split) list.push_back({Role::PartSteps});
  if (schedule.teams) list.push_back({Role::TeamShift});
  if (!schedule.on_gpu()) list.push_back({Role::Span});
  if (schedule.placement == Placement::Either) list.push_back({Role::Aligned});
  return list;
}

std::size_t size_of(const Parameter& parameter, const KernelSpec& spec) {
  if (parameter.role == Role::Constant) {
    const Type type = core::computed_as(spec.instructions[parameter.id].type);
    return static_cast<std::size_t>(core::size_of(type));
  }
  return parameter.role < Role::Constant || spec.schedule.wide ? 8 : 4;
}

} // namespace claret::codegen
