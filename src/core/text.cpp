#include "core/text.hpp"

#include "core/error.hpp"
#include "os/text.hpp"

#include <nlohmann/json.hpp>

#include <locale>
#include <sstream>

namespace claret::core {
namespace {

/// Whether the backslash byte at `at` is the second half of a double-byte character.
bool is_second_byte(std::string_view bytes, std::size_t at) {
  std::size_t run = 0;
  while (run < at && (bytes[at - run - 1] & 0x80) != 0) ++run;
  if (run == 0) return false;

  // A wrong guess at the end of a comment would hide the next line, so any doubt there counts.
  const std::size_t next = bytes.find_first_not_of(" \t", at + 1);
  const std::size_t line = bytes.find_last_of("\r\n", at) + 1;
  if (next != std::string_view::npos && (bytes[next] == '\r' || bytes[next] == '\n') &&
      bytes.substr(line, at - line).find("//") != std::string_view::npos) {
    return true;
  }
  // Elsewhere, the bytes before it pair up from the start of their run. A newline escape is left
  // alone, since it often follows the single-byte letters of Latin-1.
  return run % 2 == 1 && bytes.substr(at, 2) != "\\n";
}

} // namespace

std::string valid_utf8(std::string_view text) {
  using nlohmann::json;
  return json::parse(json(text).dump(-1, ' ', false, json::error_handler_t::replace));
}

std::uint64_t checksum(std::string_view bytes) {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const char byte : bytes) hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001b3;
  return hash;
}

std::optional<double> parse_real(std::string_view text) {
  std::istringstream stream{std::string(text)};
  stream.imbue(std::locale::classic());
  double value = 0;
  return stream >> std::noskipws >> value && stream.eof() ? std::optional(value) : std::nullopt;
}

std::string compilable_source(std::string_view bytes) {
  if (bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF")) {
    if (const std::optional<std::string> text = os::utf16_to_utf8(std::string(bytes))) return *text;
    fail<FileError>("source: this system cannot convert UTF-16; save the file as UTF-8");
  }
  if (bytes.starts_with("\xEF\xBB\xBF")) bytes.remove_prefix(3);
  if (valid_utf8(bytes) == bytes) return std::string(bytes); // no character holds an ASCII byte

  std::string source;
  for (std::size_t at = 0; at < bytes.size(); ++at) {
    source += bytes[at];
    if (bytes[at] == '\\' && is_second_byte(bytes, at)) source += "134"; // the same byte, in octal
  }
  return source;
}

} // namespace claret::core
