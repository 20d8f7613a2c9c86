// Text from outside, which may be in any encoding or none.
#pragma once

#include <string>
#include <string_view>

namespace claret::core {

/// The text, with U+FFFD for each byte that is not UTF-8.
std::string valid_utf8(std::string_view text);

/// A JSON string, quotes included, that holds valid_utf8(text).
std::string json_string(std::string_view text);

/// A source file's bytes as UTF-8 without a byte-order mark. They may be UTF-8, UTF-16 with a mark,
/// or else count as Shift-JIS, where a character can end in the byte of a backslash, and so would
/// join the line below it to its comment.
std::string source_as_utf8(std::string_view bytes);

} // namespace claret::core
