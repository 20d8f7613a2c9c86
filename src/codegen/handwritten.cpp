#include "codegen/handwritten.hpp"

#include "codegen/signature.hpp"
#include "codegen/snippets.hpp"
#include "codegen/values.hpp"
#include "codegen/writer.hpp"
#include "core/tokens.hpp"

#include <fmt/ranges.h>

#include <algorithm>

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

void define_bit_casts(Writer& out, Library& library, Type items, Type bits) {
  const bool is_half = items == Type::Float16;
  const std::string bits_type = library.expand("T", {bits});
  const std::string item_type = library.expand("T", {items});
  out.line("#define to_bits {}",
           is_half ? library.expand("to_half_T", {items}) : "as_" + bits_type);
  out.line("#define from_bits {}",
           is_half ? library.expand("from_half_T", {items}) : "as_" + item_type);
}

/// Defines the map's function, and the macro that calls it. Returns what it adds to the parameters
/// of a kernel.
std::string define_map(Writer& out, Library& library, const FusedMap& map,
                       std::size_t first_snippet) {
  const auto& [name, spec] = map;
  const std::string tag = name + "_struct";
  define_numbers(out, library, spec, tag);
  const std::vector<Parameter> parameters = parameters_of(library, spec, tag);
  const bool is_load = spec.stores.empty();
  const Type type =
      is_load ? spec.instructions.back().type
              : std::ranges::find(spec.instructions, Code::Input, &Instruction::code)->type;
  const std::string value_type = library.expand("T", {type});
  library.claim(name + "_item");
  out.open("static {} {}_item({}, {} at{})", is_load ? value_type : "void", name,
           declared(parameters), library.index_type(),
           is_load ? "" : fmt::format(", {} input", value_type));
  unpack_numbers(out, library, spec);
  const Passes passes(spec);
  Coordinates coordinates(out, library, spec);
  Values values(out, library, spec, passes, coordinates, first_snippet);
  coordinates.locate_item();
  values.compute(passes.list.front().row_values);
  values.store(spec.stores, "");
  if (is_load) out.line("return v{};", spec.instructions.size() - 1);
  out.close();

  std::vector<std::string> arguments;
  arguments.reserve(parameters.size());
  for (const Parameter& parameter : parameters) arguments.push_back(name + '_' + parameter.name);
  out.line("#define {0}({1}) {0}_item({2}, {1})", name, is_load ? "at" : "at, value",
           fmt::join(arguments, ", "));
  return ", " + declared(parameters, name + '_');
}

} // namespace

std::size_t HandwrittenSpecHash::operator()(const HandwrittenSpec& spec) const {
  std::size_t hash = std::hash<const char*>()(spec.source) + static_cast<std::size_t>(spec.type);
  if (spec.op && spec.op->snippet) hash = hash * 31 + spec.op->snippet->hash;
  for (const FusedMap& map : spec.maps) hash = hash * 31 + KernelSpecHash()(map.spec);
  return hash;
}

std::string instantiate(const HandwrittenSpec& spec) {
  Library library(spec.target, {.wide = spec.wide});
  const ValueType of{spec.type};
  const std::string kernels = library.expand(without_comments(spec.source), of);
  // The preambles of users' snippets must yield these names.
  for (const core::Token& token : core::tokenize(kernels)) library.claim(token.text);

  Writer out;
  std::string map_parameters;
  std::size_t snippets = 1; // the op may be snippet 0
  for (const FusedMap& map : spec.maps) {
    map_parameters += define_map(out, library, map, snippets);
    snippets += map.spec.snippets.size();
  }
  if (spec.op) define_op(out, library, *spec.op, of);
  if (spec.bits_of) define_bit_casts(out, library, *spec.bits_of, spec.type);
  for (const auto& [name, value] : spec.constants) out.line("#define {} {}", name, value);
  out.line("#define MAPS {}", map_parameters);
  out.line("#define PTX {:d}", spec.target.ptx);
  out.line("#define UNROLLED {}", spec.target.cpu ? "" : R"(_Pragma("unroll"))");
  return library.program(out.text() + kernels);
}

} // namespace claret::codegen
