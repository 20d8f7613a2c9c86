#include "core/environment.hpp"

#include "core/error.hpp"
#include "core/text.hpp"

#include <cctype>
#include <cmath>
#include <cstdlib>

namespace claret::core {

std::optional<std::int64_t> bytes_from_environment(const char* variable) {
  const char* const setting = std::getenv(variable);
  if (setting == nullptr || *setting == '\0') return std::nullopt;
  const std::string_view text = setting;
  const std::string_view number = text.substr(0, text.find_first_not_of("0123456789.eE+-"));
  const double count = parse_real(number).value_or(-1);
  std::string unit;
  for (const char c : text.substr(number.size())) {
    if (c != ' ') unit += static_cast<char>(std::toupper(static_cast<unsigned char>(c)));
  }
  int shift = 0;
  for (const std::string prefix : {"", "K", "M", "G", "T"}) {
    const bool matches =
        unit == prefix || unit == prefix + "B" || (shift > 0 && unit == prefix + "IB");
    const double bytes = std::ldexp(count, shift);
    if (matches && bytes >= 0 && bytes < 0x1p63) return static_cast<std::int64_t>(bytes);
    shift += 10;
  }
  throw ValueError(fmt::format("{}: '{}' is not a size such as 512M or 2G", variable, text));
}

} // namespace claret::core
