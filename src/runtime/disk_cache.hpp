// Keeps built programs between runs. Any failure is a miss. Entries are code that will be run, so
// only those that nobody else could have written are used.
#pragma once

#include <claret/cache.hpp>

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

  bool enabled() const { return !folder_.empty() && limit_ > 0; }

  /// What was stored under exactly this key, if it is intact.
  std::optional<Fields> load(std::string_view key) const;

  void store(std::string_view key, const Fields& fields) const;

  CacheInfo info() const;
  void clear() const;

private:
  bool is_trusted() const;
  void shrink() const;
  std::filesystem::path path_of(std::string_view key) const;

  std::filesystem::path folder_;
  std::uint64_t limit_;
};

/// An entry's bytes, and the other way round: none if they are damaged or of another key.
std::string encode_entry(std::string_view key, const DiskCache::Fields& fields);
std::optional<DiskCache::Fields> decode_entry(std::string_view bytes, std::string_view key);

} // namespace claret::runtime
