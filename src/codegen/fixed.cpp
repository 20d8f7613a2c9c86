#include "codegen/fixed.hpp"

#include "codegen/expressions.hpp"
#include "codegen/writer.hpp"

namespace claret::codegen {
namespace {

/// Prose would be taken for placeholders.
std::string without_comments(std::string_view source) {
  std::string text;
  while (!source.empty()) {
    const std::size_t comment = std::min(source.find("//"), source.size());
    text += source.substr(0, comment);
    source.remove_prefix(std::min(source.find('\n', comment), source.size()));
  }
  return text;
}

} // namespace

std::string instantiate(std::string_view source, const FixedSpec& spec, const Target& target) {
  Library library(target, {.wide = spec.wide});
  const ValueType of{spec.type};
  const std::string type = library.expand("T", of);
  Writer out;
  for (const auto& [name, value] : spec.constants) out.line("#define {} {}", name, value);
  out.line("#define PTX {:d}", target.ptx);
  out.line("#define UNROLLED {}", target.cpu ? "" : R"(_Pragma("unroll"))");
  out.line("#define INPUT {}", library.expand("M", {spec.input}));

  const Expression item{"item", {spec.input}};
  out.open("static {} fetch(global const INPUT* p, {} at)", type, library.expand("X", of));
  out.line("{}", library.expand("const T item = read_T(p, at);", item.of));
  out.line("return {};", (spec.input == spec.type ? item : cast(library, item, spec.type)).text);
  out.close();

  if (spec.op) {
    const Expression result = apply(library, *spec.op, {{"a", of}, {"b", of}});
    out.line("static {0} op({1} a, {1} b) {{ return {2}; }}", library.expand("T", result.of), type,
             result.text);
  }
  if (spec.op && core::identity_of(*spec.op)) {
    Expression identity = neutral(library, *spec.op, of);
    // Only a negative zero leaves both zeros as they are.
    if (spec.op == core::Op::add && core::is_inexact(spec.type)) {
      identity = apply(library, core::Op::negative, {identity});
    }
    out.line("static {} neutral(void) {{ return {}; }}", type, identity.text);
  }
  const std::string body = out.text() + library.expand(without_comments(source), of);
  return library.program(body);
}

} // namespace claret::codegen
