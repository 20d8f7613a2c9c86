// Settings that come from environment variables.
#pragma once

#include <cstdint>
#include <optional>

namespace claret::core {

/// A number of bytes such as 1000, 512M or 1.5GiB, where K is 1024. None if the variable is unset
/// or empty. Throws ValueError for anything else.
std::optional<std::int64_t> bytes_from_environment(const char* variable);

} // namespace claret::core
