#include "execute/snippet_validation.hpp"

#include "codegen/snippets.hpp"
#include "core/error.hpp"
#include "core/tokens.hpp"
#include "execute/kernel_cache.hpp"

#include <algorithm>
#include <charconv>
#include <sstream>

namespace claret::execute {
namespace {

struct Tried : runtime::LruCache<core::SnippetPtr, bool, core::SnippetPtr::Hash> {
  Tried() : LruCache(tuning::kernels_kept) {}
};

std::string line_of(std::string_view text, int number) {
  std::istringstream lines{std::string(text)};
  std::string line;
  while (number > 0 && std::getline(lines, line)) --number;
  return number == 0 ? line : "";
}

/// A message for a bracket that has no partner, which a compiler would blame on later code.
std::string unmatched_bracket(const core::Snippet& snippet) {
  for (const auto& [label, source] : codegen::parts_of(snippet)) {
    std::vector<std::string_view> open;
    for (const core::Token& token : core::tokenize(source)) {
      if (token.in_directive || token.text.find_first_of("([{}])") != 0) continue;
      const char opener = token == ")" ? '(' : token == "]" ? '[' : token == "}" ? '{' : '\0';
      if (opener != '\0' && !open.empty()) {
        if (open.back()[0] != opener) break;
        open.pop_back();
        continue;
      }
      open.push_back(token.text);
      if (opener != '\0') break;
    }
    if (open.empty()) continue;
    return fmt::format("{}:{}: error: this '{}' has no partner", label,
                       1 + std::count(source.begin(), open.back().begin(), '\n'), open.back());
  }
  return "";
}

/// Puts the user's line below each message that names one, unless the compiler has done so.
std::string with_quotes(const std::string& log, const core::Snippet& snippet) {
  std::string text;
  std::istringstream messages(log);
  for (std::string message; std::getline(messages, message);) {
    text += (text.empty() ? "" : "\n") + message;
    for (const auto& [label, source] : codegen::parts_of(snippet)) {
      const std::size_t at = (' ' + message).find(' ' + label + ':');
      if (at == std::string::npos) continue;
      int number = 0;
      std::from_chars(message.data() + at + label.size() + 1, message.data() + message.size(),
                      number);
      const std::string line = line_of(source, number);
      if (log.find('\n' + line) == std::string::npos)
        text += fmt::format("\n{:5} | {}", number, line);
    }
  }
  return text;
}

} // namespace

void validate_snippet(Engine& engine, const core::SnippetPtr& snippet) {
  engine.cache<Tried>().get(snippet, [&] {
    const codegen::Target& target = engine.traits().target;
    try {
      engine.real().stream().builder().build_now({{snippet->name, snippet->name},
                                                  codegen::validation_program(*snippet, target),
                                                  engine.kernels().build_options(target)});
    } catch (const BuildError& error) {
      std::string summary = snippet->name + ": the snippet does not build";
      for (const core::Snippet::Variable& letter : snippet->letters) {
        summary += fmt::format(", with {} = {}", letter.name, letter.type);
      }
      const std::string bracket = unmatched_bracket(*snippet);
      throw BuildError(summary, with_quotes(bracket.empty() ? error.log() : bracket, *snippet));
    }
    return true;
  });
}

} // namespace claret::execute
