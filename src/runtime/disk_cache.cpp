#include "runtime/disk_cache.hpp"

#include "core/error.hpp"
#include "core/files.hpp"

#include <cstdlib>
#include <cstring>

// An entry is a checksum of the rest, then the key and the fields, each behind its length.

namespace claret::runtime {
namespace {

namespace fs = std::filesystem;

/// FNV-1a. It only has to catch damage: the key is compared in full.
std::uint64_t checksum(std::string_view bytes) {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const char byte : bytes) hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001b3;
  return hash;
}

std::string word(std::uint64_t value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

std::optional<std::uint64_t> take_word(std::string_view& bytes) {
  std::uint64_t value = 0;
  if (bytes.size() < sizeof value) return std::nullopt;
  std::memcpy(&value, bytes.data(), sizeof value);
  bytes.remove_prefix(sizeof value);
  return value;
}

fs::path default_folder() {
  if (const char* const chosen = std::getenv("CLARET_CACHE_DIR")) return chosen;
  const char* const xdg = std::getenv("XDG_CACHE_HOME");
  if (xdg != nullptr && *xdg != '\0') return fs::path(xdg) / "claret";
  const char* const home = std::getenv("HOME");
  return home != nullptr && *home != '\0' ? fs::path(home) / ".cache" / "claret" : fs::path();
}

} // namespace

DiskCache::DiskCache() : folder_(default_folder()) {}

std::optional<DiskCache::Fields> DiskCache::load(std::string_view key) const {
  if (!enabled()) return std::nullopt;
  std::string contents;
  try {
    contents = core::read_file("cache", path_of(key));
  } catch (const FileError&) {
    return std::nullopt;
  }
  std::string_view rest = contents;
  const std::optional<std::uint64_t> expected = take_word(rest);
  if (expected != checksum(rest)) return std::nullopt;
  Fields fields;
  while (const std::optional<std::uint64_t> length = take_word(rest)) {
    if (*length > rest.size()) return std::nullopt;
    fields.emplace_back(rest.substr(0, *length));
    rest.remove_prefix(*length);
  }
  if (fields.empty() || fields.front() != key) return std::nullopt;
  fields.erase(fields.begin());
  return fields;
}

void DiskCache::store(std::string_view key, const Fields& fields) const {
  if (!enabled()) return;
  std::string body = word(key.size()).append(key);
  for (const std::string& field : fields) body.append(word(field.size())).append(field);
  std::error_code ignored;
  if (fs::create_directories(folder_, ignored)) {
    fs::permissions(folder_, fs::perms::owner_all, ignored);
  }
  try {
    core::replace_file("cache", path_of(key), {word(checksum(body)), body},
                       core::Durability::Disposable);
  } catch (const FileError&) {
    return; // the next run builds it again
  }
}

fs::path DiskCache::path_of(std::string_view key) const {
  return folder_ / fmt::format("{:016x}.bin", checksum(key));
}

} // namespace claret::runtime
