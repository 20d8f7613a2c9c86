#include "codegen/joint.hpp"

#include "codegen/generator.hpp"
#include "codegen/signature.hpp"

#include <fmt/ranges.h>

namespace claret::codegen {

std::size_t JointSpecHash::operator()(const JointSpec& spec) const {
  std::size_t hash = 0;
  for (const KernelSpec& part : spec.parts) hash = hash * 31 + KernelSpecHash()(part);
  return hash;
}

std::string generate(const JointSpec& spec) {
  Library library(spec.parts.front().target, spec.parts.front().schedule);
  Writer out;
  std::vector<std::string> declarations;
  std::vector<std::string> statements;
  for (std::size_t number = 0; number < spec.parts.size(); ++number) {
    const KernelSpec& part = spec.parts[number];
    const auto [name, tag, parameters] = open_part(out, library, part, number);
    write_body(out, library, part, "item");
    out.close();

    const std::string prefix = fmt::format("part{}_", number);
    declarations.push_back(declared(parameters, prefix));
    std::string arguments;
    for (const Parameter& parameter : parameters) arguments += prefix + parameter.name + ", ";
    // A part returns at once if the item is past its rows. For an item of an earlier part, the
    // unsigned subtraction wraps around to such a number.
    statements.push_back(fmt::format("{}({}item);", name, arguments));
    statements.push_back(fmt::format("item -= ({0}{1} + {2} - 1) / {2} * {2};", prefix,
                                     number_named(part, "rows"), spec.group_size));
  }
  statements.pop_back(); // nothing follows the last part

  out.line("__attribute__((reqd_work_group_size({}, 1, 1)))", spec.group_size);
  out.open("kernel void {}({})", joint_kernel_name, fmt::join(declarations, ", "));
  out.line("uint item = get_global_id(0);");
  for (const std::string& statement : statements) out.line("{}", statement);
  out.close();
  return library.program(out.text());
}

} // namespace claret::codegen
