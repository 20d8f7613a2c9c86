// Text from outside, which may be in any encoding or none.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace claret::core {

/// The text, with U+FFFD in place of the bytes that are not UTF-8.
std::string valid_utf8(std::string_view text);

/// FNV-1a, which is the same on every machine. It catches accidents, and not forgery.
std::uint64_t checksum(std::string_view bytes);

/// The finite number that the whole text spells, in any locale.
std::optional<double> parse_real(std::string_view text);

/// A user's OpenCL C as a compiler can take it. A byte-order mark is dropped, and UTF-16 that
/// starts with one is converted. In Shift-JIS, Big5 and GBK a character can end in the byte of a
/// backslash, which is escaped here so that it cannot join two lines or leave a string open.
std::string compilable_source(std::string_view bytes);

} // namespace claret::core
