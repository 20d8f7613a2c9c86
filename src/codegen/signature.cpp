#include "codegen/signature.hpp"

#include "codegen/generator.hpp"
#include "codegen/numbers.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace claret::codegen {
namespace {

constexpr std::size_t ops_in_name = 4;
/// How many variables a line of the generated source declares.
constexpr std::size_t names_per_line = 4;

std::string name_of(const Number& number) {
  switch (number.role) {
    case Role::Constant: return fmt::format("c{}", number.id);
    case Role::Offset: return fmt::format("o{}", number.id);
    case Role::Stride: return fmt::format("s{}_{}", number.id, number.axis);
    case Role::BoxFirst: return fmt::format("first{}_{}", number.id, number.axis);
    case Role::BoxLength: return fmt::format("length{}_{}", number.id, number.axis);
    case Role::Extent: return fmt::format("n{}", number.axis);
    case Role::Rows: return "rows";
    case Role::Steps: return "steps";
    case Role::PartSteps: return "part_steps";
    case Role::Span: return "span";
    case Role::TeamShift: return "team_shift";
    default: return "aligned";
  }
}

/// Declares the variables, a few to a line. Neighbours of one type share a declaration.
void declare(Writer& out, const std::vector<Parameter>& variables) {
  for (std::size_t next = 0; next < variables.size();) {
    const std::string& type = variables[next].type;
    std::vector<std::string_view> names;
    while (next < variables.size() && variables[next].type == type && names.size() < names_per_line)
      names.push_back(variables[next++].name);
    out.line("{} {};", type, fmt::join(names, ", "));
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

void define_numbers(Writer& out, Library& library, const KernelSpec& spec, std::string_view tag) {
  std::vector<Parameter> fields;
  for (const Number& number : numbers_of(spec)) {
    if (number.role == Role::Constant) {
      // A complex one is two scalars, so that no field needs more than the struct's alignment.
      const Type type = spec.instructions[number.id].type;
      fields.push_back(
          {library.expand("S", {type}), name_of(number) + (core::is_complex(type) ? "[2]" : "")});
    } else if (number.role == Role::Padding) {
      fields.push_back({"uchar", fmt::format("padding[{}]", number.bytes)});
    } else {
      fields.push_back({library.index_type(), name_of(number)});
    }
  }
  library.claim(tag);
  out.open("struct __attribute__((aligned({}))) {}", numbers_alignment, tag);
  declare(out, fields);
  out.close(";");
}

std::vector<Parameter> parameters_of(Library& library, const KernelSpec& spec,
                                     std::string_view tag) {
  std::vector<Parameter> list;
  for (const BufferSlot& buffer : spec.buffers) {
    list.push_back({fmt::format("global {}{}*", buffer.written ? "" : "const ",
                                library.expand("M", {buffer.type})),
                    fmt::format("b{}", list.size())});
  }
  if (has_checks(spec.instructions)) list.push_back({"global long*", "fault"});
  list.push_back({spec.numbers_in_memory ? fmt::format("constant struct {}*", tag)
                                         : fmt::format("struct {}", tag),
                  "numbers"});
  return list;
}

std::string declared(const std::vector<Parameter>& parameters, std::string_view prefix) {
  std::vector<std::string> list;
  list.reserve(parameters.size());
  for (const auto& [type, name] : parameters)
    list.push_back(fmt::format("{} {}{}", type, prefix, name));
  return fmt::format("{}", fmt::join(list, ", "));
}

void unpack_numbers(Writer& out, Library& library, const KernelSpec& spec) {
  std::vector<Parameter> variables;
  for (const Number& number : numbers_of(spec)) {
    if (number.role == Role::Constant || number.role == Role::Padding) continue;
    const std::string name = name_of(number);
    variables.push_back(
        {"const " + library.index_type(), fmt::format("{} = {}", name, number_named(spec, name))});
  }
  declare(out, variables);
}

std::string number_named(const KernelSpec& spec, std::string_view field) {
  return fmt::format("numbers{}{}", spec.numbers_in_memory ? "->" : ".", field);
}

void open_kernel(Writer& out, Library& library, const KernelSpec& spec) {
  constexpr std::string_view tag = "kernel_numbers";
  define_numbers(out, library, spec, tag);
  out.line("__attribute__((reqd_work_group_size({}, 1, 1)))", std::max(spec.schedule.group, 1));
  out.open("kernel void {}({})", kernel_name(spec), declared(parameters_of(library, spec, tag)));
}

PartFunction open_part(Writer& out, Library& library, const KernelSpec& spec, std::size_t number) {
  const std::string name = fmt::format("{}_{}", kernel_name(spec), number);
  const std::string tag = name + "_numbers";
  define_numbers(out, library, spec, tag);
  const std::vector<Parameter> parameters = parameters_of(library, spec, tag);
  out.open("static void {}({}, uint item)", name, declared(parameters));
  return {name, tag, parameters};
}

} // namespace claret::codegen
