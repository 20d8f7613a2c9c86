#include "codegen/batch.hpp"

#include "codegen/generator.hpp"
#include "codegen/signature.hpp"

#include <fmt/ranges.h>

namespace claret::codegen {
namespace {

/// Defines a part's function, and returns the statements of its case in the kernel's switch.
std::vector<std::string> define_part(Writer& out, Library& library, const KernelSpec& spec,
                                     std::size_t number) {
  const auto [name, tag, parameters] = open_part(out, library, spec, number);
  // Across work-groups, all steps must give an item the same lanes, whatever their alignment.
  if (spec.schedule.placement == Placement::Either)
    out.line("if (get_num_groups(0) > 1) numbers.aligned = 0;");
  write_body(out, library, spec, "item");
  out.close();

  const std::size_t buffers = parameters.size() - 1;
  std::string call = name + '(';
  for (std::size_t k = 0; k < buffers; ++k)
    call += fmt::format("({})table[step[{}]], ", parameters[k].type, 2 + k);
  call += fmt::format("*(global const struct {}*)(step + {}), item);", tag, header_words(buffers));
  return {"for (uint item = first_item; item < step[1]; item += get_num_groups(0) * width)",
          "  " + call,
          fmt::format("at += {} + sizeof(struct {}) / 4;", header_words(buffers), tag)};
}

} // namespace

std::string generate_batch(std::span<const std::shared_ptr<const KernelSpec>> parts,
                           std::size_t buffers, std::int64_t group_size) {
  Library library(parts.front()->target, parts.front()->schedule);
  Writer out;
  std::vector<std::vector<std::string>> cases;
  for (const auto& part : parts) cases.push_back(define_part(out, library, *part, cases.size()));

  std::vector<std::string> names;
  while (names.size() < buffers) names.push_back(fmt::format("m{}", names.size()));
  out.line("__attribute__((reqd_work_group_size({}, 1, 1)))", group_size);
  out.open("kernel void {}(global const uint* list, global uchar* {}, uint length, uint width)",
           batch_kernel_name, fmt::join(names, ", global uchar* "));
  out.line("const uint self = get_local_id(0);");
  // A table for each work-item would fill a GPU's cache.
  out.line("global uchar* local table[{}];", buffers);
  out.open("if (self == 0)");
  for (std::size_t k = 0; k < buffers; ++k) out.line("table[{}] = {};", k, names[k]);
  out.close();
  if (group_size > 1) out.line("barrier(CLK_LOCAL_MEM_FENCE);");
  out.line("const uint first_item = self < width ? get_group_id(0) * width + self : UINT_MAX;");
  out.open("for (uint at = 0; at < length;)");
  out.line("global const uint* step = list + at;");
  out.open("switch (step[0])");
  for (std::size_t number = 0; number < cases.size(); ++number) {
    out.open("{}:", number + 1 < cases.size() ? fmt::format("case {}", number) : "default");
    for (const std::string& statement : cases[number]) out.line("{}", statement);
    out.line("break;");
    out.close();
  }
  out.close();
  if (group_size > 1) out.line("barrier(CLK_GLOBAL_MEM_FENCE);");
  out.close(2);
  return library.program(out.text());
}

} // namespace claret::codegen
