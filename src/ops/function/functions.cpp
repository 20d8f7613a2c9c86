// Users' functions, reductions and scans: settles a snippet's types for each call.

#include "core/text.hpp"
#include "core/tokens.hpp"
#include "execute/snippet_validation.hpp"
#include "ops/compose.hpp"
#include "ops/elementwise/elementwise.hpp"
#include "ops/entries.hpp"
#include "ops/function/declarations.hpp"
#include "ops/reduction/reduction.hpp"

#include <cmath>
#include <map>
#include <mutex>
#include <set>

namespace claret {

using namespace ops;
using core::Snippet;
using core::SnippetPtr;
using detail::SnippetState;

struct detail::SnippetState {
  const char* name;
  Declarations declared;
  std::string preamble;
  std::string body;
  std::optional<Neutral> neutral{};
  std::optional<DType> dtype{};

  /// By the types of the letters.
  mutable std::map<std::vector<Type>, SnippetPtr> instances{};
  mutable std::mutex mutex{};
};

namespace {

constexpr std::size_t longest_name = 64;

/// Nodes name the call that made them for as long as they live, so the name is kept for good.
const char* lasting_name(const char* kind, const std::string& name) {
  if (!core::is_identifier(name) || name.size() > longest_name) {
    fail<ValueError>("{}: the name '{}' must be an identifier of at most {} characters", kind, name,
                     longest_name);
  }
  struct Names {
    std::mutex mutex;
    std::set<std::string> all;
  };
  static auto* const names = new Names;
  const std::lock_guard lock(names->mutex);
  return names->all.insert(name).first->c_str();
}

/// Without the #include that a whole kernel would need. No cache could follow other files.
std::string checked_source(const char* name, std::string_view given) {
  std::string source = core::compilable_source(given);
  core::drop_complex_include(source);
  if (const auto includes = core::find_includes(source); !includes.empty()) {
    fail<ValueError>("{}: a snippet cannot #include '{}'; pass the file's text as the preamble",
                     name, includes[0].file);
  }
  return source;
}

std::string literal(const char* name, const Scalar& number, Type type) {
  const Scalar value = core::decode(core::encode(name, number, type).data(), type);
  const auto real = [&](double x) -> std::string {
    if (!std::isfinite(x)) return std::isnan(x) ? "NAN" : x > 0 ? "INFINITY" : "-INFINITY";
    return fmt::format("{:a}{}", x, core::needs_doubles(type) ? "" : "f");
  };
  if (core::is_complex(type))
    return fmt::format("T_new({}, {})", real(value.real()), real(value.imag()));
  return core::is_inexact(type) ? real(value.real()) : fmt::format("(T){:#x}UL", value.bits());
}

/// C would make garbage of an infinity that is converted to an integer.
std::string for_type(const std::string& neutral, Type type) {
  const std::vector<core::Token> tokens = core::tokenize(neutral);
  if (core::is_inexact(type) || tokens.size() > 2 || tokens.back() != "INFINITY") return neutral;
  return tokens.front() == "-" ? "T_LOWEST" : "T_HIGHEST";
}

Type type_of(const Declaration& declaration, const std::vector<Snippet::Variable>& letters) {
  if (declaration.type) return *declaration.type;
  const Type type = std::ranges::find(letters, declaration.letter, &Snippet::Variable::name)->type;
  return declaration.real ? core::real_part(type) : type;
}

/// The snippet with these types for its letters, known to build on the call's queue.
SnippetPtr instantiate(const Call& call, const SnippetState& state,
                       const std::vector<Snippet::Variable>& letters) {
  std::vector<Type> key;
  key.reserve(letters.size());
  for (const Snippet::Variable& letter : letters) key.push_back(letter.type);
  std::unique_lock lock(state.mutex);
  SnippetPtr& known = state.instances[key];
  if (!known) {
    Snippet snippet{
        .name = state.name, .letters = letters, .preamble = state.preamble, .body = state.body};
    for (const Declaration& input : state.declared.inputs)
      snippet.inputs.push_back({input.name, type_of(input, letters)});
    for (const Declaration& output : state.declared.outputs)
      snippet.outputs.push_back({output.name, type_of(output, letters)});
    if (state.neutral) {
      const auto& neutral = Access::value(*state.neutral);
      const auto* const number = std::get_if<Scalar>(&neutral);
      snippet.neutral = number != nullptr ? literal(state.name, *number, key[0])
                                          : for_type(std::get<std::string>(neutral), key[0]);
    }
    known = SnippetPtr(std::move(snippet));
  }
  SnippetPtr snippet = known;
  lock.unlock();
  for (const auto* list : {&snippet->inputs, &snippet->outputs}) {
    for (const Snippet::Variable& variable : *list) call.require(variable.type);
  }
  execute::validate_snippet(call.engine(), snippet);
  return snippet;
}

/// Each letter stands for the promoted type of the inputs that have it.
std::vector<Snippet::Variable> deduce(const Call& call, const std::vector<Declaration>& declared,
                                      const std::vector<Operand>& inputs) {
  std::map<std::string, std::vector<Operand>> by_letter;
  for (std::size_t k = 0; k < inputs.size(); ++k) {
    if (!declared[k].type && !declared[k].real) by_letter[declared[k].letter].push_back(inputs[k]);
  }
  std::vector<Snippet::Variable> letters;
  letters.reserve(by_letter.size());
  for (const auto& [letter, operands] : by_letter)
    letters.push_back({letter, call.available(common_type(operands))});
  return letters;
}

std::shared_ptr<const SnippetState> combining(const char* kind, const char* default_name,
                                              const std::string& combine, const Neutral& neutral,
                                              const CombineOptions& options) {
  const char* const name = lasting_name(kind, options.name.empty() ? default_name : options.name);
  const auto* const expression = std::get_if<std::string>(&Access::value(neutral));
  if (core::tokenize(combine).empty() ||
      (expression != nullptr && core::tokenize(checked_source(name, *expression)).empty())) {
    fail<ValueError>("{}: needs an expression that combines a and b, and a neutral value", name);
  }
  const std::vector<core::Token> tokens = core::tokenize(combine);
  if (std::count(tokens.begin(), tokens.end(), ";") > 0 &&
      std::count(tokens.begin(), tokens.end(), "return") == 0) {
    fail<ValueError>(
        "{}: the snippet must be an expression with no semicolon, or return its result", name);
  }
  return std::shared_ptr<const SnippetState>(
      new SnippetState{name, parse_declarations(name, "T a, T b", "T claret_combined"),
                       checked_source(name, options.preamble), checked_source(name, combine),
                       neutral, options.dtype});
}

const SnippetState& bound(const std::shared_ptr<const SnippetState>& state) {
  if (!state) throw ValueError("this handle has no snippet; it was moved from");
  return *state;
}

/// The dtype that a reduction or scan of `a` gives, and the snippet that combines items of it.
std::pair<DType, SnippetPtr> combiner_for(const SnippetState& state, const Array& a,
                                          std::optional<DType> dtype) {
  const DType chosen = dtype.value_or(
      state.dtype ? DType(state.dtype->scalar_type(), a.dtype().lanes()) : a.dtype());
  return {chosen, instantiate(Call(state.name, a), state,
                              {{"T", core::computed_as(chosen.scalar_type())}})};
}

Array run_scan(const SnippetState& state, const Array& a, OptionalInt axis,
               std::optional<DType> dtype, primitives::Coverage coverage) {
  const Caller caller(state.name);
  const auto [chosen, snippet] = combiner_for(state, a, dtype);
  return scan(state.name, snippet, axis ? atleast_nd(a, 1) : a.reshape(a.size()), axis.value_or(0),
              chosen, coverage);
}

} // namespace

Function::Function(const std::string& inputs, const std::string& outputs, const std::string& body,
                   const FunctionOptions& options) {
  const char* const name = lasting_name("Function", options.name);
  if (core::tokenize(body).empty()) fail<ValueError>("{}: the body is empty", name);
  state_.reset(new SnippetState{name, parse_declarations(name, inputs, outputs),
                                checked_source(name, options.preamble),
                                checked_source(name, body)});
  const std::string all = options.preamble + '\n' + body;
  const std::vector<core::Token> words = core::tokenize(all);
  const auto mentions = [&](std::string_view word) {
    return std::count(words.begin(), words.end(), word) > 0;
  };
  const std::string& output = state_->declared.outputs[0].name;
  if (words.back() == ";" && !mentions("return") && !mentions(output))
    fail<ValueError>("{}: the body never sets '{}'; an expression takes no semicolon", name,
                     output);
}

void Function::check_outputs(std::size_t wanted) const {
  const std::size_t count = bound(state_).declared.outputs.size();
  if (count == wanted) return;
  fail<TypeError>("{0}: has {1} outputs, not {2}; call outputs<{1}>()", state_->name, count,
                  wanted);
}

std::vector<Array> ops::apply_function(const Function& function, std::vector<Operand> inputs) {
  return function.apply(std::move(inputs));
}

std::vector<Array> Function::apply(std::vector<Operand> inputs) const {
  const SnippetState& state = bound(state_);
  const std::vector<Declaration>& declared = state.declared.inputs;
  if (inputs.size() != declared.size()) {
    fail<TypeError>("{}: takes {} inputs, but got {}", state.name, declared.size(), inputs.size());
  }
  if (is_logging()) return logged(state.name, apply_function, *this, std::move(inputs));
  Call call(state.name, inputs);
  const int lanes = common_lanes(call, inputs);
  const SnippetPtr snippet = instantiate(call, state, deduce(call, declared, inputs));
  for (const Snippet::Variable& output : snippet->outputs) {
    if (lanes > 1 && core::is_complex(output.type))
      fail<TypeError>("{}: there are no vectors of {}, for '{}'", state.name, output.type,
                      output.name);
  }

  std::vector<Value> values;
  for (std::size_t k = 0; k < inputs.size(); ++k) {
    const auto& [name, type] = snippet->inputs[k];
    const auto* const number = std::get_if<Scalar>(&Access::value(inputs[k]));
    const Type given = number != nullptr ? core::promote(type, number->kind())
                                         : strong_dtype(inputs[k]).value_or(bool_).scalar_type();
    check_cast(call, fmt::format("input '{}'", name), DType(given), DType(type), Casting::SameKind);
    values.push_back(call.capture(std::move(inputs[k]), type, lanes));
  }
  std::vector<Array> results;
  for (Value& output : call.invoke(snippet, std::exchange(values, {}))) {
    results.push_back(call.result(std::move(output), lanes));
  }
  return results;
}

Reduction::Reduction(const std::string& combine, const Neutral& neutral,
                     const CombineOptions& options)
    : state_(combining("Reduction", "reduction", combine, neutral, options)) {}

Array Reduction::operator()(Array a, const Axes& axes, const ReduceOptions& options) const {
  ReduceOptions settled = options;
  SnippetPtr snippet;
  std::tie(settled.dtype, snippet) = combiner_for(bound(state_), a, options.dtype);
  return reduce(state_->name, snippet, std::move(a), axes, settled);
}

Scan::Scan(const std::string& combine, const Neutral& neutral, const CombineOptions& options)
    : state_(combining("Scan", "scan", combine, neutral, options)) {}

Array Scan::inclusive(const Array& a, OptionalInt axis, std::optional<DType> dtype) const {
  return run_scan(bound(state_), a, axis, dtype, primitives::Coverage::Inclusive);
}

Array Scan::exclusive(const Array& a, OptionalInt axis, std::optional<DType> dtype) const {
  return run_scan(bound(state_), a, axis, dtype, primitives::Coverage::Exclusive);
}

} // namespace claret
