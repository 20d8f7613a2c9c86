#include "codegen/fixed.hpp"

#include "codegen/snippets.hpp"
#include "codegen/writer.hpp"
#include "core/tokens.hpp"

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

void define_op(Writer& out, Library& library, const core::Combiner& combiner, ValueType of) {
  const core::Op op = combiner.op;
  Expression result;
  std::optional<Expression> identity;
  if (combiner.snippet) {
    UserCode code(library, *combiner.snippet, 0);
    result = code.combine({"a", of}, {"b", of});
    identity = code.neutral(1);
  } else {
    result = apply(library, op, {{"a", of}, {"b", of}});
    if (core::identity_of(op)) identity = neutral(library, op, of);
  }
  // Only a negative zero leaves both zeros as they are.
  if (identity && op == core::Op::add && core::is_inexact(of.type)) {
    identity = apply(library, core::Op::negative, {*identity});
  }
  const std::string type = library.expand("T", of);
  out.line("static {0} op({1} a, {1} b) {{ return {2}; }}", library.expand("T", result.of), type,
           result.text);
  if (identity) out.line("static {} neutral(void) {{ return {}; }}", type, identity->text);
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

  const std::string kernels = library.expand(without_comments(source), of);
  if (spec.op && spec.op->snippet) { // so that its preamble yields these names
    for (const core::Token& token : core::tokenize(kernels)) library.claim(token.text);
  }
  if (spec.op) define_op(out, library, *spec.op, of);
  return library.program(out.text() + kernels);
}

} // namespace claret::codegen
