// Encodings and locales, which the standard library does not cover.
#pragma once

#include <functional>
#include <optional>
#include <string>

namespace claret::os {

/// Converts UTF-16 that starts with a byte-order mark. Returns nothing if the system cannot.
std::optional<std::string> utf16_to_utf8(std::string bytes);

/// Calls `action` in the "C" locale, and leaves the locale of other threads as it is.
void in_classic_locale(const std::function<void()>& action);

} // namespace claret::os
