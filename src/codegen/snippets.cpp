#include "codegen/snippets.hpp"

#include "codegen/complex_api.hpp"
#include "codegen/scope.hpp"
#include "codegen/writer.hpp"
#include "core/tokens.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace claret::codegen {
namespace {

using core::Snippet;
using core::Token;

enum Part : std::uint8_t { Preamble, Body, Neutral };

/// `text` with the part's own line numbers. What follows counts as its last line, since that is
/// where a missing semicolon or brace belongs.
std::string located(const SnippetPart& part, std::string_view text) {
  const std::string_view filled = part.text.substr(0, part.text.find_last_not_of(" \t\r\n") + 1);
  return fmt::format("\n#line 1 \"{}\"\n{}\n\n#line {}\n", part.label, text,
                     std::ranges::count(filled, '\n') + 1);
}

/// Makes each bare `return` give the outputs.
std::string returning(std::string_view body, std::string_view outputs) {
  const std::vector<Token> tokens = core::tokenize(body);
  std::string text;
  const auto* copied = body.begin();
  for (std::size_t k = 0; k < tokens.size(); ++k) {
    if (tokens[k] != "return" || (k + 1 < tokens.size() && tokens[k + 1] != ";")) continue;
    text.append(copied, tokens[k].text.end()).append(" ").append(outputs);
    copied = tokens[k].text.end();
  }
  return text.append(copied, body.end());
}

bool is_expression(std::string_view body) {
  return std::ranges::none_of(core::tokenize(body), [](const Token& token) {
    return token == ";" || token == "return" || token == "if" || token == "for" || token == "while";
  });
}

int lanes_of(const std::vector<Expression>& inputs) {
  int lanes = 1;
  for (const Expression& input : inputs) lanes = std::max(lanes, input.of.lanes);
  return lanes;
}

} // namespace

std::array<SnippetPart, 3> parts_of(const Snippet& snippet) {
  return {{{snippet.name + ".preamble", snippet.preamble},
           {snippet.name, snippet.body},
           {snippet.name + ".neutral", snippet.neutral}}};
}

UserCode::UserCode(Library& library, const Snippet& snippet, std::size_t number)
    : library_(library), snippet_(snippet), suffix_(fmt::format("_user{}", number)),
      stem_(snippet.name + suffix_) {}

std::string UserCode::call(std::string_view variable, const std::vector<Expression>& inputs) {
  const int lanes = lanes_of(inputs);
  return fmt::format("const {}_outputs{} {} = {};", stem_, lanes, variable,
                     expression(inputs, lanes));
}

Expression UserCode::result(std::string_view variable, std::size_t output, int lanes) {
  const Type type = snippet_.outputs[output].type;
  const Expression value{fmt::format("{}.o{}", variable, output), {core::computed_as(type), lanes}};
  return type == Type::Float16 ? cast(library_, value, type) : value;
}

Expression UserCode::combine(const Expression& a, const Expression& b) {
  const int lanes = lanes_of({a, b});
  return result(expression({a, b}, lanes), 0, lanes);
}

Expression UserCode::neutral(int lanes) {
  define_scalar();
  const ValueType of{snippet_.outputs[0].type};
  const std::vector call{stem_ + "_neutral()"};
  const char* const form = core::is_complex(of.type) ? "make_T(a.real, a.imag)" : "((T)a)";
  return widen(library_, {library_.expand(form, of, call), of}, lanes);
}

std::string UserCode::expression(const std::vector<Expression>& inputs, int lanes) {
  define_lanewise(lanes);
  std::vector<std::string> texts;
  texts.reserve(inputs.size());
  for (const Expression& input : inputs) texts.push_back(widen(library_, input, lanes).text);
  return fmt::format("{}_lanes{}({})", stem_, lanes, fmt::join(texts, ", "));
}

/// What the snippet's letters stand for, and the complex helpers that it mentions.
std::string UserCode::prelude() {
  Writer out;
  for (const auto& [letter, type] : snippet_.letters) {
    out.line("typedef {} {};", public_type(library_, type), letter);
    out.line("typedef {} {}_real;", public_type(library_, core::real_part(type)), letter);
  }
  const std::string all =
      fmt::format("{}\n{}\n{}", snippet_.preamble, snippet_.body, snippet_.neutral);
  std::set<std::string_view> names;
  for (const Token& token : core::tokenize(all)) names.insert(token.text);
  for (const std::string_view name : names) {
    const std::size_t gap = name.find('_');
    if (gap == std::string_view::npos) continue;
    const std::string_view owner = name.substr(0, gap);
    const std::string_view member = name.substr(gap + 1);
    if (owner == "cfloat" || owner == "cdouble") {
      const Type type = owner == "cfloat" ? Type::Complex64 : Type::Complex128;
      public_type(library_, type);
      public_function(library_, type, member);
    }
    const auto letter = std::ranges::find(snippet_.letters, owner, &Snippet::Variable::name);
    if (letter == snippet_.letters.end() || member == "real") continue;
    std::string meaning;
    if (core::is_complex(letter->type)) {
      meaning = public_function(library_, letter->type, member);
    } else if (member == "LOWEST" || member == "HIGHEST") {
      const core::Op op = member == "LOWEST" ? core::Op::maximum : core::Op::minimum;
      meaning = fmt::format("({})", codegen::neutral(library_, op, {letter->type}).text);
    }
    if (!meaning.empty()) out.line("#define {} {}", name, meaning);
  }
  return out.text();
}

/// The body, in a function that returns its only output, or a struct of them.
std::string UserCode::scalar_function() {
  const auto declare = [&](const Snippet::Variable& variable) {
    return fmt::format("{} {}", public_type(library_, variable.type), variable.name);
  };
  std::vector<std::string> parameters;
  std::ranges::transform(snippet_.inputs, std::back_inserter(parameters), declare);
  std::string fields;
  std::string variables;
  std::vector<std::string_view> names;
  for (const Snippet::Variable& output : snippet_.outputs) {
    fields += fmt::format(" {} o{};", public_type(library_, output.type), names.size());
    variables += declare(output) + (core::is_complex(output.type) ? " = {0, 0}; " : " = 0; ");
    names.push_back(output.name);
  }
  const bool single = names.size() == 1;
  const std::string result_type = single ? public_type(library_, snippet_.outputs[0].type)
                                         : fmt::format("struct {{{} }}", fields);
  const std::string outputs = single
                                  ? std::string(names[0])
                                  : fmt::format("({}_result){{{}}}", stem_, fmt::join(names, ", "));
  const auto parts = parts_of(snippet_);
  const bool returns = single && is_expression(snippet_.body);
  std::string text = fmt::format(
      "typedef {0} {1}_result; static {1}_result {1}({2}) {{ {3}{4}{5}; return {6}; }}",
      result_type, stem_, fmt::join(parameters, ", "), variables, returns ? "return" : "",
      located(parts[Body], returning(snippet_.body, outputs)), outputs);
  if (!snippet_.neutral.empty()) {
    text += fmt::format(" static {0}_result {0}_neutral(void) {{ return {1}; }}", stem_,
                        located(parts[Neutral], snippet_.neutral));
  }
  return text + "\n";
}

void UserCode::define_scalar() {
  if (!library_.claim(stem_ + "_defined")) return;
  std::string unit = prelude();
  if (!snippet_.preamble.empty()) unit += located(parts_of(snippet_)[Preamble], snippet_.preamble);
  unit += scalar_function();
  library_.define(isolated(library_, unit, suffix_) + "#line 1 \"generated\"\n");
}

void UserCode::define_lanewise(int lanes) {
  if (!library_.claim(fmt::format("{}_lanes{}", stem_, lanes))) return;
  define_scalar();
  const auto lane_of = [&](const std::string& vector, int lane) {
    return lanes == 1 ? vector : fmt::format("{}.s{:x}", vector, lane);
  };
  std::vector<std::string> parameters;
  for (const Snippet::Variable& input : snippet_.inputs) {
    parameters.push_back(
        fmt::format("{} i{}", library_.expand("T", {input.type, lanes}), parameters.size()));
  }
  Writer out;
  out.open("typedef struct");
  for (std::size_t k = 0; k < snippet_.outputs.size(); ++k) {
    out.line("{} o{};", library_.expand("T", {snippet_.outputs[k].type, lanes}), k);
  }
  out.close(fmt::format(" {}_outputs{};\n", stem_, lanes));
  out.open("static {0}_outputs{1} {0}_lanes{1}({2})", stem_, lanes, fmt::join(parameters, ", "));
  out.line("{}_outputs{} all;", stem_, lanes);
  out.line("{}_result one;", stem_);
  for (int lane = 0; lane < lanes; ++lane) {
    std::vector<std::string> arguments;
    for (const Snippet::Variable& input : snippet_.inputs) {
      const std::string name = fmt::format("i{}", arguments.size());
      arguments.push_back(core::is_complex(input.type)
                              ? fmt::format("({}){{{}, {}}}", public_type(library_, input.type),
                                            lane_of(name + ".re", lane),
                                            lane_of(name + ".im", lane))
                              : lane_of(name, lane));
    }
    std::string line = fmt::format("one = {}({});", stem_, fmt::join(arguments, ", "));
    for (std::size_t k = 0; k < snippet_.outputs.size(); ++k) {
      const std::string from = snippet_.outputs.size() == 1 ? "one" : fmt::format("one.o{}", k);
      const std::string to = fmt::format("all.o{}", k);
      line += core::is_complex(snippet_.outputs[k].type)
                  ? fmt::format(" {1} = {0}.real; {2} = {0}.imag;", from, lane_of(to + ".re", lane),
                                lane_of(to + ".im", lane))
                  : fmt::format(" {} = {};", lane_of(to, lane), from);
    }
    out.line("{}", line);
  }
  out.line("return all;");
  out.close("\n");
  library_.define(out.text());
}

std::string validation_program(const Snippet& snippet, const Target& target) {
  Library library(target, {});
  UserCode code(library, snippet, 0);
  std::vector<Expression> inputs;
  for (const Snippet::Variable& input : snippet.inputs) {
    const std::string type = library.expand("T", {input.type});
    inputs.push_back({fmt::format("((global {}*)items)[{}]", type, inputs.size()), {input.type}});
  }
  // Storing the results makes the linker look for whatever the snippet calls.
  Writer out;
  out.open("kernel void claret_trial(global uchar* items)");
  out.line("{}", code.call("results", inputs));
  const auto store = [&](const Expression& value, std::size_t at) {
    out.line("((global {}*)items)[{}] = {};", library.expand("T", value.of), 16 * at, value.text);
  };
  if (!snippet.neutral.empty()) store(code.neutral(1), 0);
  for (std::size_t k = 0; k < snippet.outputs.size(); ++k)
    store(code.result("results", k, 1), k + 1);
  out.close();
  return library.program(out.text());
}

} // namespace claret::codegen
