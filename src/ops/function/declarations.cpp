#include "ops/function/declarations.hpp"

#include "core/error.hpp"
#include "core/op.hpp"
#include "core/tokens.hpp"

#include <algorithm>
#include <set>
#include <span>

namespace claret::ops {
namespace {

using core::Token;

std::optional<Type> type_named(std::string_view name) {
  if (name == "unsigned") return Type::UInt32;
  if (name == "size_t") return Type::UInt64;
  if (name == "cfloat_t") return Type::Complex64;
  if (name == "cdouble_t") return Type::Complex128;
  for (auto type = Type::Bool; type <= Type::Complex128; type = Type(static_cast<int>(type) + 1)) {
    if (name == DType(type).name() || name == core::opencl_name(type)) return type;
  }
  return std::nullopt;
}

Declaration parse_one(std::string_view context, std::span<const Token> words) {
  const std::string text =
      words.empty() ? "" : std::string(words.front().text.begin(), words.back().text.end());
  if (!words.empty() && words[0] == "const") words = words.subspan(1);
  const bool is_unsigned = words.size() == 3 && words[0] == "unsigned";
  if (is_unsigned) words = words.subspan(1);
  if (words.size() != 2 || words[1].kind != Token::Kind::Name) {
    const bool is_pointer = text.find('*') != std::string::npos;
    core::fail<ValueError>("{}: '{}' should be a type and a name, such as 'float x'{}", context,
                           text, is_pointer ? "; a function gets items, not pointers" : "");
  }
  const std::string spelling = fmt::format("{}{}", is_unsigned ? "u" : "", words[0].text);
  Declaration declaration{std::string(words[1].text), type_named(spelling)};
  if (declaration.type) return declaration;
  declaration.letter = spelling.substr(0, 1);
  declaration.real = spelling.substr(1) == "_real";
  if (spelling[0] < 'A' || spelling[0] > 'Z' || (spelling.size() > 1 && !declaration.real)) {
    core::fail<ValueError>(
        "{}: '{}' is no scalar type of OpenCL C, no dtype, and no capital letter", context,
        spelling);
  }
  return declaration;
}

std::vector<Declaration> parse_list(const std::string& context, std::string_view text) {
  const std::vector<Token> tokens = core::tokenize(text);
  std::vector<Declaration> list;
  for (auto first = tokens.begin(); first != tokens.end();) {
    const auto last = std::find(first, tokens.end(), ",");
    list.push_back(parse_one(context, {first, last}));
    first = last == tokens.end() ? last : last + 1;
  }
  if (list.empty() || list.size() > core::max_snippet_arity) {
    core::fail<ValueError>("{}: there must be 1 to {}, not {}", context, core::max_snippet_arity,
                           list.size());
  }
  return list;
}

} // namespace

Declarations parse_declarations(std::string_view function, std::string_view inputs,
                                std::string_view outputs) {
  Declarations all{parse_list(fmt::format("{}: inputs", function), inputs),
                   parse_list(fmt::format("{}: outputs", function), outputs)};
  std::set<std::string> letters;
  for (const Declaration& input : all.inputs) {
    if (!input.type && !input.real) letters.insert(input.letter);
  }
  std::set<std::string> names = letters;
  for (const auto* list : {&all.inputs, &all.outputs}) {
    for (const Declaration& declaration : *list) {
      if (!names.insert(declaration.name).second)
        core::fail<ValueError>("{}: the name '{}' is declared twice", function, declaration.name);
      if (!declaration.type && !letters.contains(declaration.letter)) {
        core::fail<ValueError>("{}: the type of '{}' depends on {}, which is the type of no input",
                               function, declaration.name, declaration.letter);
      }
    }
  }
  return all;
}

} // namespace claret::ops
