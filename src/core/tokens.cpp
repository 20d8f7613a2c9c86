#include "core/tokens.hpp"

#include <algorithm>

namespace claret::core {
namespace {

bool is_digit(char c) {
  return c >= '0' && c <= '9';
}

bool is_name_part(char c) {
  return is_digit(c) || c == '_' || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

/// The length of the backslash and line end that `text` starts with, or 0.
std::size_t splice_length(std::string_view text) {
  return text.starts_with("\\\r\n") ? 3 : text.starts_with("\\\n") ? 2 : 0;
}

/// Up to the end of the line, or past `closer` if that comes first.
std::size_t rest_of_line(std::string_view text, char closer) {
  std::size_t at = 1;
  while (at < text.size() && text[at] != '\n' && text[at] != '\r') {
    if (text[at] == closer) return at + 1;
    const bool escapes = text[at] == '\\' && closer != '\n';
    at += std::max<std::size_t>(splice_length(text.substr(at)), escapes ? 2 : 1);
  }
  return std::min(at, text.size());
}

/// The length of the space or comment that `text` starts with, or 0.
std::size_t blank_length(std::string_view text) {
  if (text.starts_with("//")) return rest_of_line(text, '\n');
  if (text.starts_with("/*")) return std::min(text.find("*/", 2), text.size() - 2) + 2;
  return text[0] == ' ' || (text[0] >= '\t' && text[0] <= '\r') ? 1 : splice_length(text);
}

Token first_token(std::string_view text) {
  if (text[0] == '"' || text[0] == '\'')
    return {Token::Kind::Literal, text.substr(0, rest_of_line(text, text[0])), false, false};
  if (!is_name_part(text[0])) return {Token::Kind::Mark, text.substr(0, 1), false, false};
  const bool is_number = is_digit(text[0]);
  const auto* const end = std::ranges::find_if_not(
      text, [&](char c) { return is_name_part(c) || (is_number && c == '.'); });
  return {is_number ? Token::Kind::Literal : Token::Kind::Name, {text.begin(), end}, false, false};
}

} // namespace

std::vector<Token> tokenize(std::string_view source) {
  std::vector<Token> tokens;
  bool starts_line = true;
  bool in_directive = false;
  while (!source.empty()) {
    starts_line = starts_line || source[0] == '\n' || source[0] == '\r';
    if (const std::size_t blank = blank_length(source); blank > 0) {
      source.remove_prefix(blank);
      continue;
    }
    Token& token = tokens.emplace_back(first_token(source));
    if (starts_line) token.starts_directive = in_directive = token == "#";
    token.in_directive = in_directive;
    starts_line = false;
    source.remove_prefix(token.text.size());
  }
  return tokens;
}

bool is_identifier(std::string_view text) {
  return !text.empty() && !is_digit(text[0]) && std::ranges::all_of(text, is_name_part);
}

std::vector<Include> find_includes(std::string_view source) {
  const std::vector<Token> tokens = tokenize(source);
  std::vector<Include> includes;
  for (std::size_t k = 0; k + 2 < tokens.size(); ++k) {
    if (!tokens[k].starts_directive || tokens[k + 1] != "include") continue;
    const std::string_view rest(tokens[k + 2].text.begin(), source.end());
    const bool quoted = rest[0] == '"';
    const std::size_t end = rest.find_first_of(quoted ? "\"\r\n" : ">\r\n", 1);
    if ((!quoted && rest[0] != '<') || end == std::string_view::npos) continue;
    if (rest[end] != (quoted ? '"' : '>')) continue;
    includes.push_back(
        {{tokens[k].text.begin(), rest.begin() + end + 1}, rest.substr(1, end - 1), quoted});
  }
  return includes;
}

bool drop_complex_include(std::string& source) {
  bool found = false;
  for (const Include& include : find_includes(source)) {
    if (include.file != complex_header) continue;
    std::fill_n(source.begin() + (include.directive.data() - source.data()),
                include.directive.size(), ' ');
    found = true;
  }
  return found;
}

} // namespace claret::core
