#include "core/snippet.hpp"

#include "core/tokens.hpp"

#include <algorithm>

namespace claret::core {
namespace {

/// What the op table gives a maths function, and as much as several of those.
constexpr int call_cost = 12;
constexpr int loop_cost = 100;
constexpr int highest_cost = 1 << 20;

void estimate(Snippet& snippet, std::string_view source) {
  const std::vector<Token> tokens = tokenize(source);
  for (std::size_t k = 0; k < tokens.size() && snippet.cost < highest_cost; ++k) {
    const Token& token = tokens[k];
    if (token == "for" || token == "while" || token == "goto") {
      snippet.loops = true;
      snippet.cost += loop_cost;
    } else if (token == "(" && k > 0 && tokens[k - 1].kind == Token::Kind::Name) {
      snippet.cost += call_cost;
    } else if (token.kind == Token::Kind::Mark && token.text.find_first_of("+-*/%&|^<>?") == 0) {
      ++snippet.cost;
    }
  }
}

std::shared_ptr<const Snippet> finished(Snippet snippet) {
  std::string all = snippet.name + snippet.preamble + snippet.body + snippet.neutral;
  for (const Snippet::Variable& input : snippet.inputs) all += static_cast<char>(input.type);
  snippet.hash = std::hash<std::string>()(all);
  snippet.cost = 1;
  estimate(snippet, snippet.preamble);
  estimate(snippet, snippet.body);
  return std::make_shared<const Snippet>(std::move(snippet));
}

} // namespace

SnippetPtr::SnippetPtr(Snippet snippet) : shared_ptr(finished(std::move(snippet))) {}

} // namespace claret::core
