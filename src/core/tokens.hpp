// Just enough of OpenCL C's syntax to find names and directives in users' source.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace claret::core {

struct Token {
  enum class Kind : std::uint8_t { Name, Literal, Mark };

  Kind kind;
  /// A part of the source. A mark is one character.
  std::string_view text;
  /// Whether it is in a line that starts with '#', and whether it is that '#'.
  bool in_directive;
  bool starts_directive;

  bool operator==(std::string_view other) const { return text == other; }
};

/// All but spaces and comments. Any bytes will do.
std::vector<Token> tokenize(std::string_view source);

bool is_identifier(std::string_view text);

/// An #include of a file that is named outright.
struct Include {
  /// From the '#' to the closing quote or bracket.
  std::string_view directive;
  std::string_view file;
  bool quoted;
};

std::vector<Include> find_includes(std::string_view source);

/// The header that Claret supplies itself.
inline constexpr std::string_view complex_header = "claret/complex.h";

/// Blanks out each #include of that header, and says whether there was one.
bool drop_complex_include(std::string& source);

} // namespace claret::core
