#include "os/text.hpp"

#include <windows.h>

#include <clocale>
#include <cstdlib>

namespace claret::os {

std::optional<std::string> utf16_to_utf8(std::string bytes) {
  const auto units = static_cast<int>(bytes.size() / 2);
  if (bytes.starts_with("\xFE\xFF")) _swab(bytes.data(), bytes.data(), 2 * units);
  std::string text(2 * bytes.size(), '\0');
  const int length =
      WideCharToMultiByte(CP_UTF8, 0, reinterpret_cast<const wchar_t*>(bytes.data()) + 1, units - 1,
                          text.data(), static_cast<int>(text.size()), nullptr, nullptr);
  text.resize(static_cast<std::size_t>(length));
  return text;
}

void in_classic_locale(const std::function<void()>& action) {
  const struct Restore {
    int sharing;
    std::string previous;
    ~Restore() {
      std::setlocale(LC_NUMERIC, previous.c_str());
      _configthreadlocale(sharing);
    }
  } restore{_configthreadlocale(_ENABLE_PER_THREAD_LOCALE), std::setlocale(LC_NUMERIC, nullptr)};
  std::setlocale(LC_NUMERIC, "C");
  action();
}

} // namespace claret::os
