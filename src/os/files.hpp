// What files need beyond the standard library: privacy, durability, and the cache's folder.
#pragma once

#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <string>

namespace claret::os {

enum class Opening : std::uint8_t {
  Read,
  Write,         ///< a file that exists, such as a pipe
  Create,        ///< a new file, which is an error if the name is taken
  CreatePrivate, ///< the same, for this user alone
};

/// Opens a binary file that child processes do not inherit. On failure, returns null and sets
/// errno.
std::FILE* open_file(const std::filesystem::path& path, Opening opening);

/// Waits until the disk has what was written to the file. On failure, returns false and sets errno.
bool sync_file(std::FILE* file);

/// Waits until the disk has the folder's list of names, on file systems that can do that.
void sync_folder(const std::filesystem::path& folder);

/// Whether this user may write to the file. Sets errno if not.
bool is_writable(const std::filesystem::path& path);

/// Whether this user owns the file, and nobody else may write to it.
bool is_own(std::FILE* file);
bool is_own(const std::filesystem::path& path);

/// Makes a folder for this user alone, unless it exists or cannot be made.
void create_private_folder(const std::filesystem::path& folder);

/// The path that an environment variable holds, which is empty if the variable is not set.
std::filesystem::path path_from_environment(const char* variable);

/// The folder in which this user's programs keep their caches. It is empty if there is none.
std::filesystem::path cache_folder();

/// The path in UTF-8, with forward slashes. Bytes that are not UTF-8 stay as they are.
inline std::string to_utf8(const std::filesystem::path& path) {
  const std::u8string text = path.generic_u8string();
  return {text.begin(), text.end()};
}

inline std::filesystem::path path_from_utf8(std::string_view text) {
  return std::u8string(text.begin(), text.end());
}

/// A name for a folder with no spaces or quotes, which drivers' options cannot carry. It may be
/// valid only while this object lives.
class PlainPath {
public:
  explicit PlainPath(const std::filesystem::path& folder);
  PlainPath(const PlainPath&) = delete;
  PlainPath& operator=(const PlainPath&) = delete;
  ~PlainPath() {
    std::error_code ignored;
    if (!link_.empty()) std::filesystem::remove(link_, ignored);
  }

  const std::string& text() const { return text_; }

private:
  std::string text_;
  /// A temporary link to the folder, if one was needed.
  std::filesystem::path link_;
};

} // namespace claret::os
