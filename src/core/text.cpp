#include "core/text.hpp"

#include <fmt/core.h>
#include <iconv.h>

#include <algorithm>
#include <cstdint>

namespace claret::core {
namespace {

constexpr std::string_view replacement = "\xEF\xBF\xBD";

/// The length of the UTF-8 character that `text` starts with, or 0 if it starts with none.
std::size_t character_length(std::string_view text) {
  const auto lead = static_cast<std::uint8_t>(text[0]);
  if (lead < 0x80) return 1;
  const std::size_t length = lead >= 0xF0 ? 4 : lead >= 0xE0 ? 3 : 2;
  if (lead < 0xC2 || lead > 0xF4 || text.size() < length) return 0;
  std::uint32_t code = lead & (0x7FU >> length);
  for (const char byte : text.substr(1, length - 1)) {
    if ((byte & 0xC0) != 0x80) return 0;
    code = code << 6 | (static_cast<std::uint8_t>(byte) & 0x3FU);
  }
  const bool is_shortest = code >= (length == 4 ? 0x10000U : length == 3 ? 0x800U : 0x80U);
  return is_shortest && code <= 0x10FFFF && (code < 0xD800 || code > 0xDFFF) ? length : 0;
}

/// What cannot be read is replaced. Without the converter, that is all but ASCII.
std::string converted(std::string bytes, const char* encoding, std::size_t unit) {
  iconv_t converter = iconv_open("UTF-8", encoding);
  const bool is_open = reinterpret_cast<std::intptr_t>(converter) != -1;
  std::string text(replacement.size() * bytes.size(), '\0');
  char* in = bytes.data();
  char* out = text.data();
  std::size_t room = text.size();
  for (std::size_t left = bytes.size(); left > 0;) {
    if (is_open && iconv(converter, &in, &left, &out, &room) != SIZE_MAX) break;
    const bool is_ascii = unit == 1 && (*in & 0x80) == 0;
    const std::size_t skipped = std::min(left, !is_ascii && left > 1 && in[1] == '\\' ? 2 : unit);
    const std::string_view stand_in = is_ascii ? std::string_view(in, 1) : replacement;
    out = std::ranges::copy(stand_in, out).out;
    room -= stand_in.size();
    in += skipped;
    left -= skipped;
  }
  if (is_open) iconv_close(converter);
  text.resize(text.size() - room);
  return text;
}

} // namespace

std::string valid_utf8(std::string_view text) {
  std::string valid;
  while (!text.empty()) {
    const std::size_t length = character_length(text);
    valid += length > 0 ? text.substr(0, length) : replacement;
    text.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return valid;
}

std::string json_string(std::string_view text) {
  std::string json = "\"";
  for (const char c : valid_utf8(text)) {
    const bool is_special = static_cast<std::uint8_t>(c) < ' ' || c == '"' || c == '\\';
    json += is_special ? fmt::format("\\u{:04x}", static_cast<int>(c)) : std::string(1, c);
  }
  return json + '"';
}

std::string source_as_utf8(std::string_view bytes) {
  if (bytes.starts_with("\xFF\xFE")) return converted(std::string(bytes.substr(2)), "UTF-16LE", 2);
  if (bytes.starts_with("\xFE\xFF")) return converted(std::string(bytes.substr(2)), "UTF-16BE", 2);
  if (bytes.starts_with("\xEF\xBB\xBF")) bytes.remove_prefix(3);
  return valid_utf8(bytes) == bytes ? std::string(bytes)
                                    : converted(std::string(bytes), "CP932", 1);
}

} // namespace claret::core
