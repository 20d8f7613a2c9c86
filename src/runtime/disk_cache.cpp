#include "runtime/disk_cache.hpp"

#include "core/environment.hpp"
#include "core/error.hpp"
#include "core/files.hpp"
#include "core/text.hpp"

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <cstring>

// An entry is a checksum of the rest, then the key and the fields, each behind its length.

namespace claret::runtime {
namespace {

namespace fs = std::filesystem;

/// Thousands of kernels.
constexpr std::int64_t default_limit = std::int64_t{512} << 20;
/// A draft this old has lost its writer.
constexpr std::chrono::hours draft_lifetime{1};
constexpr const char* untrusted = "other users can write to it";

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
  const char* const variable = "CLARET_CACHE_DIR";
  if (std::getenv(variable) != nullptr) return os::path_from_environment(variable);
  const fs::path shared = os::cache_folder();
  return shared.empty() ? shared : shared / "claret";
}

struct File {
  fs::path path;
  std::uint64_t bytes;
  fs::file_time_type used;
};

/// The entries, and the drafts that killed processes have left. The folder may hold other files.
std::vector<File> files_in(const fs::path& folder) {
  std::vector<File> files;
  std::error_code error;
  for (fs::directory_iterator next(folder, error), end; !error && next != end;
       next.increment(error)) {
    const std::string name = os::to_utf8(next->path().filename());
    std::error_code gone;
    const File file{next->path(), next->file_size(gone),
                    gone ? fs::file_time_type() : next->last_write_time(gone)};
    if (gone) continue;
    const bool is_entry =
        name.find_first_not_of("0123456789abcdef") == 16 && name.substr(16) == ".bin";
    const bool is_draft = name.starts_with(core::draft_prefix) && name.ends_with(".tmp");
    if (is_entry || (is_draft && file.used < fs::file_time_type::clock::now() - draft_lifetime))
      files.push_back(file);
  }
  return files;
}

} // namespace

std::string encode_entry(std::string_view key, const DiskCache::Fields& fields) {
  std::string body = word(key.size()).append(key);
  for (const std::string& field : fields) body.append(word(field.size())).append(field);
  return word(core::checksum(body)) + body;
}

std::optional<DiskCache::Fields> decode_entry(std::string_view bytes, std::string_view key) {
  const std::optional<std::uint64_t> expected = take_word(bytes);
  if (expected != core::checksum(bytes)) return std::nullopt;
  DiskCache::Fields fields;
  while (const std::optional<std::uint64_t> length = take_word(bytes)) {
    if (*length > bytes.size()) return std::nullopt;
    fields.emplace_back(bytes.substr(0, *length));
    bytes.remove_prefix(*length);
  }
  if (fields.empty() || fields.front() != key) return std::nullopt;
  fields.erase(fields.begin());
  return fields;
}

DiskCache::DiskCache()
    : folder_(default_folder()),
      limit_(static_cast<std::uint64_t>(
          core::bytes_from_environment("CLARET_CACHE_LIMIT").value_or(default_limit))) {}

std::optional<DiskCache::Fields> DiskCache::load(std::string_view key) const {
  if (!enabled() || !is_trusted()) return std::nullopt;
  try {
    core::InputFile file("cache", path_of(key));
    if (!file.is_own()) return std::nullopt;
    std::error_code ignored;
    fs::last_write_time(path_of(key), fs::file_time_type::clock::now(), ignored);
    return decode_entry(file.read_up_to(limit_), key);
  } catch (const FileError&) {
    return std::nullopt;
  }
}

void DiskCache::store(std::string_view key, const Fields& fields) const {
  if (!enabled()) return;
  std::error_code ignored;
  const fs::path folder = (folder_ / "").parent_path(); // without a last slash
  fs::create_directories(folder.parent_path(), ignored);
  os::create_private_folder(folder);
  if (!is_trusted()) {
    static std::atomic<bool> warned = false;
    if (!warned.exchange(true)) {
      std::fprintf(stderr, "claret: the kernel cache '%s' is not used, since %s\n",
                   os::to_utf8(folder_).c_str(), untrusted);
    }
    return;
  }
  try {
    core::replace_file("cache", path_of(key), {encode_entry(key, fields)}, core::FileKind::Private);
  } catch (const FileError&) {
    return; // the next run builds it again
  }
  shrink();
}

CacheInfo DiskCache::info() const {
  CacheInfo info{.folder = folder_, .limit = limit_, .problem = is_trusted() ? "" : untrusted};
  for (const File& file : files_in(folder_)) {
    ++info.entries;
    info.bytes += file.bytes;
  }
  return info;
}

void DiskCache::clear() const {
  for (const File& file : files_in(folder_)) {
    std::error_code error;
    fs::remove(file.path, error);
    if (error)
      core::fail<FileError>("clear_cache: cannot remove '{}': {}", os::to_utf8(file.path),
                            error.message());
  }
}

bool DiskCache::is_trusted() const {
  std::error_code ignored;
  return !fs::is_directory(folder_, ignored) || os::is_own(folder_);
}

void DiskCache::shrink() const {
  std::vector<File> files = files_in(folder_);
  std::ranges::sort(files, std::greater(), &File::used);
  std::uint64_t bytes = 0;
  for (const File& file : files) {
    std::error_code ignored;
    if (file.path.extension() != ".bin" || (bytes += file.bytes) > limit_)
      fs::remove(file.path, ignored);
  }
}

fs::path DiskCache::path_of(std::string_view key) const {
  return folder_ / fmt::format("{:016x}.bin", core::checksum(key));
}

} // namespace claret::runtime

claret::CacheInfo claret::cache_info() {
  return runtime::DiskCache().info();
}

void claret::clear_cache() {
  runtime::DiskCache().clear();
}
