#include "codegen/scope.hpp"

#include "core/tokens.hpp"

#include <fmt/format.h>

namespace claret::codegen {
namespace {

using core::Token;
using Names = std::set<std::string_view>;

/// What a source declares, judged by the brackets around each name and the mark after it.
class Declarations {
public:
  explicit Declarations(const std::vector<Token>& tokens) {
    for (std::size_t k = 0; k + 2 < tokens.size(); ++k) {
      if (tokens[k].starts_directive && tokens[k + 1] == "define")
        macros.insert(tokens[k + 2].text);
    }
    for (const Token& token : tokens) {
      if (token.in_directive) continue;
      if (token.kind == Token::Kind::Mark) {
        if (name_ != nullptr) declare(*name_, token.text[0]);
        follow(token.text[0]);
      } else if (token == "struct" || token == "union" || token == "enum") {
        opening_ = token == "enum" ? Scope::Enumerators : Scope::Members;
      }
      const bool is_reserved = token.text.starts_with("__") || token == "_Pragma" ||
                               token == "struct" || token == "union" || token == "enum";
      name_ = token.kind == Token::Kind::Name && !is_reserved ? &token : nullptr;
    }
  }

  Names globals;
  Names macros;
  /// The tokens that name a struct's member where it is declared.
  std::set<const Token*> members;

private:
  enum class Scope : std::uint8_t { File, Enumerators, Members, Other };

  void declare(const Token& name, char next) {
    if (in_initialiser_ || macros.contains(name.text)) return;
    if (std::string_view("(;=[,{}").find(next) == std::string_view::npos) return;
    if (scopes_.back() == Scope::Members) members.insert(&name);
    if (scopes_.back() <= Scope::Enumerators) globals.insert(name.text);
  }

  void follow(char mark) {
    const bool declares = scopes_.back() <= Scope::Enumerators;
    if (mark == '(' || mark == '[' || mark == '{') {
      scopes_.push_back(mark == '{' && !in_initialiser_ ? opening_ : Scope::Other);
    } else if ((mark == ')' || mark == ']' || mark == '}') && scopes_.size() > 1) {
      if (scopes_.back() == Scope::Enumerators) in_initialiser_ = false;
      scopes_.pop_back();
    } else if (declares && (mark == '=' || mark == ',' || mark == ';')) {
      in_initialiser_ = mark == '=';
    }
    // A parenthesis after a name starts a function's parameters, whatever it returns.
    if (mark == '{' || mark == ';' || mark == '=' || (mark == '(' && declares && name_ != nullptr))
      opening_ = Scope::Other;
  }

  std::vector<Scope> scopes_{Scope::File};
  /// What the next brace opens.
  Scope opening_ = Scope::Other;
  bool in_initialiser_ = false;
  /// The last token, if it was a name that could be declared.
  const Token* name_ = nullptr;
};

/// Whether the library could come to want it, as it may cfloat4 or load_int.
bool is_like_a_helper(std::string_view name) {
  const std::string_view label = name.substr(name.rfind('_') + 1);
  return core::from_opencl_name(label) ||
         (label.starts_with('c') && core::from_opencl_name(label.substr(1)));
}

} // namespace

std::string isolated(Library& library, std::string_view source, std::string_view suffix) {
  const std::vector<Token> tokens = core::tokenize(source);
  const Declarations declared(tokens);
  Names taken;
  for (const std::string_view name : declared.globals) {
    if (is_like_a_helper(name) || !library.claim(name)) taken.insert(name);
  }

  // A driver may define built-in functions as macros, which must come back afterwards.
  std::string text;
  std::string ending;
  for (const std::string_view name : declared.macros) {
    text += fmt::format("#pragma push_macro(\"{}\")\n", name);
    ending += fmt::format("#undef {0}\n#pragma pop_macro(\"{0}\")\n", name);
  }
  const auto* copied = source.begin();
  for (std::size_t k = 0; k < tokens.size(); ++k) {
    const bool is_member = declared.members.contains(&tokens[k]) ||
                           (k > 0 && tokens[k - 1] == ".") ||
                           (k > 1 && tokens[k - 2] == "-" && tokens[k - 1] == ">");
    if (is_member || !taken.contains(tokens[k].text)) continue;
    text.append(copied, tokens[k].text.end()).append(suffix);
    copied = tokens[k].text.end();
  }
  return text.append(copied, source.end()) + ending;
}

} // namespace claret::codegen
