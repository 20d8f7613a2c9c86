// The built kernels that are kept on disk between runs.
#pragma once

#include <claret/export.hpp>

#include <cstdint>
#include <filesystem>
#include <string>

namespace claret {

/// The state of the kernel cache on disk.
struct CacheInfo {
  /// Empty if the cache is turned off.
  std::filesystem::path folder{};
  std::size_t entries = 0;
  std::uint64_t bytes = 0;
  /// Past this many bytes, the entries that were used longest ago are removed.
  std::uint64_t limit = 0;
  /// Why the folder is not used, if it is not.
  std::string problem{};
};

/// Returns where the kernel cache is, and what it holds.
CLARET_API CacheInfo cache_info();

/// Removes the cache's entries, and no other files. Throws FileError if one cannot be removed.
CLARET_API void clear_cache();

} // namespace claret
