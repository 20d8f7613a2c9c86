// Keeps built programs between runs. Any failure is a miss.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace claret::runtime {

class DiskCache {
public:
  using Fields = std::vector<std::string>;

  /// In CLARET_CACHE_DIR, or else the user's cache folder. An empty CLARET_CACHE_DIR turns it off.
  DiskCache();

  bool enabled() const { return !folder_.empty(); }

  /// What was stored under exactly this key, if it is intact.
  std::optional<Fields> load(std::string_view key) const;

  void store(std::string_view key, const Fields& fields) const;

private:
  std::filesystem::path path_of(std::string_view key) const;

  std::filesystem::path folder_;
};

} // namespace claret::runtime
