#include "os/text.hpp"

#include <iconv.h>

#include <clocale>
#include <cstdint>

#ifdef __APPLE__
#include <xlocale.h>
#endif

namespace claret::os {

std::optional<std::string> utf16_to_utf8(std::string bytes) {
  iconv_t converter = iconv_open("UTF-8//IGNORE", "UTF-16");
  if (reinterpret_cast<std::intptr_t>(converter) == -1) return std::nullopt;
  std::string text(2 * bytes.size(), '\0');
  char* in = bytes.data();
  char* out = text.data();
  std::size_t left = bytes.size();
  std::size_t room = text.size();
  iconv(converter, &in, &left, &out, &room);
  iconv_close(converter);
  text.resize(text.size() - room);
  return text;
}

void in_classic_locale(const std::function<void()>& action) {
  static const locale_t classic = newlocale(LC_ALL_MASK, "C", nullptr);
  const struct Restore {
    locale_t previous;
    ~Restore() { uselocale(previous); }
  } restore{uselocale(classic)};
  action();
}

} // namespace claret::os
