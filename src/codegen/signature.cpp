#include "codegen/signature.hpp"

#include "codegen/generator.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace claret::codegen {
namespace {

constexpr std::size_t ops_in_name = 4;
constexpr std::size_t line_length = 96;

std::string declaration(Library& library, const KernelSpec& spec, const Parameter& parameter) {
  const auto [role, id, axis] = parameter;
  const std::string index = library.index_type();
  switch (role) {
    case Role::Buffer:
      return fmt::format("global {}{}* b{}", spec.buffers[id].written ? "" : "const ",
                         library.expand("M", {spec.buffers[id].type}), id);
    case Role::Fault: return "global long* fault";
    case Role::Constant:
      return fmt::format("{} c{}",
                         library.expand("M", {core::computed_as(spec.instructions[id].type)}), id);
    case Role::Offset: return fmt::format("{} o{}", index, id);
    case Role::Stride: return fmt::format("{} s{}_{}", index, id, axis);
    case Role::Extent: return fmt::format("{} n{}", index, axis);
    case Role::Rows: return index + " rows";
    case Role::Steps: return index + " steps";
    case Role::PartSteps: return index + " part_steps";
    case Role::Span: return index + " span";
    case Role::TeamShift: return index + " team_shift";
    default: return index + " aligned";
  }
}

} // namespace

std::string kernel_name(const KernelSpec& spec) {
  std::vector<std::string_view> ops;
  for (const Instruction& instruction : spec.instructions) {
    const std::string_view name = op_name(spec, instruction);
    if (name.empty()) continue;
    if (ops.size() < ops_in_name && std::ranges::count(ops, name) == 0) ops.push_back(name);
  }
  if (ops.empty()) ops.emplace_back("copy");
  return fmt::format("{}_{}", spec.schedule.column_axes > 0 ? "reduce" : "map",
                     fmt::join(ops, "_"));
}

void open_kernel(Writer& out, Library& library, const KernelSpec& spec) {
  std::string list;
  std::size_t line_start = 0;
  for (const Parameter& parameter : parameters_of(spec)) {
    const std::string text = declaration(library, spec, parameter);
    const bool wrap = list.empty() || list.size() - line_start + text.size() > line_length;
    if (wrap) line_start = list.size();
    list += fmt::format("{}{}{}", list.empty() ? "" : ",", wrap ? "\n    " : " ", text);
  }
  out.line("__attribute__((reqd_work_group_size({}, 1, 1)))", std::max(spec.schedule.group, 1));
  out.open("kernel void {}({})", kernel_name(spec), list);
}

} // namespace claret::codegen
