#include "core/files.hpp"

#include "core/error.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <random>
#include <system_error>

namespace claret::core {
namespace {

namespace fs = std::filesystem;

std::error_code last_error() {
  return {errno, std::generic_category()};
}

bool only_ours(const struct stat& facts) {
  return facts.st_uid == geteuid() && (facts.st_mode & (S_IWGRP | S_IWOTH)) == 0;
}

/// Closes the descriptor, which may be that of a failed open().
std::error_code write_parts(int file, std::initializer_list<std::string_view> parts, bool sync) {
  if (file < 0) return last_error();
  std::error_code error;
  for (std::string_view part : parts) {
    while (!part.empty() && !error) {
      const ssize_t count = write(file, part.data(), part.size());
      if (count >= 0) part.remove_prefix(static_cast<std::size_t>(count));
      if (count < 0 && errno != EINTR) error = last_error();
    }
  }
  if (!error && sync && fsync(file) != 0) error = last_error();
  return close(file) != 0 && !error ? last_error() : error;
}

std::error_code write_and_rename(const fs::path& path,
                                 std::initializer_list<std::string_view> parts, FileKind kind) {
  std::error_code ignored;
  const fs::file_status existing = fs::status(path, ignored);
  // A pipe or a device has no contents to protect, and must not be renamed over.
  if (fs::is_other(existing))
    return write_parts(open(path.c_str(), O_WRONLY | O_CLOEXEC), parts, false);
  if (fs::exists(existing) && access(path.c_str(), W_OK) != 0) return last_error();

  // A link is written through, even if it leads nowhere yet.
  if (existing.type() == fs::file_type::none) return ignored; // such as a loop of links
  fs::path target = path;
  while (fs::is_symlink(target, ignored)) {
    target = target.parent_path() / fs::read_symlink(target, ignored);
  }
  std::random_device entropy;
  const fs::path folder = target.parent_path() / ".";
  const fs::path draft =
      folder / fmt::format("{}{:08x}{:08x}.tmp", draft_prefix, entropy(), entropy());
  const bool inherits = fs::exists(existing) && kind != FileKind::Private;
  const mode_t mode = inherits || kind == FileKind::Private ? 0600 : 0666;
  std::error_code error =
      write_parts(open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode), parts,
                  kind == FileKind::Data);
  if (!error && inherits) fs::permissions(draft, existing.permissions(), ignored);
  if (!error) fs::rename(draft, target, error);
  if (error) fs::remove(draft, ignored);
  // The new name is durable once its folder is. Not every file system can do that.
  if (!error && kind == FileKind::Data)
    write_parts(open(folder.c_str(), O_RDONLY | O_CLOEXEC), {}, true);
  return error;
}

} // namespace

std::string Input::read_up_to(std::size_t bytes) {
  constexpr std::size_t least_growth = 4096;
  bytes = std::min(bytes, left_);
  std::string text;
  std::size_t filled = 0;
  while (filled < bytes) {
    if (filled == text.size()) {
      try {
        text.resize(is_certain_ ? bytes : std::min(bytes, std::max(2 * filled, least_growth)));
      } catch (const std::bad_alloc&) {
        fail<MemoryError>("{}: there is no host memory for {} bytes", context_, bytes);
      }
    }
    const std::size_t count = read_some(text.data() + filled, text.size() - filled);
    if (count == 0) break;
    filled += count;
  }
  left_ -= filled;
  text.resize(filled);
  return text;
}

std::string Input::read(std::size_t bytes) {
  std::string text = read_up_to(bytes);
  if (text.size() < bytes) refuse("the file is cut short");
  return text;
}

InputFile::InputFile(std::string_view name, const fs::path& path)
    : Input(fmt::format("{}: '{}'", name, path.string())) {
  std::error_code error;
  left_ = fs::file_size(path, error);
  is_certain_ = true;
  if (error) refuse(error.message());
  file_.reset(std::fopen(path.c_str(), "rbe"));
  if (!file_) refuse(last_error().message());
}

std::size_t InputFile::read_some(char* target, std::size_t bytes) {
  const std::size_t count = std::fread(target, 1, bytes, file_.get());
  if (std::ferror(file_.get()) != 0) refuse(last_error().message());
  return count;
}

bool InputFile::is_own() const {
  struct stat facts {};
  return fstat(fileno(file_.get()), &facts) == 0 && only_ours(facts);
}

bool is_own(const fs::path& path) {
  struct stat facts {};
  return stat(path.c_str(), &facts) == 0 && only_ours(facts);
}

std::string read_file(std::string_view name, const fs::path& path) {
  return InputFile(name, path).read_up_to(SIZE_MAX);
}

PlainPath::PlainPath(const fs::path& folder) : text_(folder.string()) {
  if (text_.find_first_of(" \t\n\"'\\") == std::string::npos) return;
  descriptor_ = open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (descriptor_ >= 0) text_ = fmt::format("/proc/{}/fd/{}", getpid(), descriptor_);
}

PlainPath::~PlainPath() {
  if (descriptor_ >= 0) close(descriptor_);
}

void replace_file(std::string_view name, const fs::path& path,
                  std::initializer_list<std::string_view> parts, FileKind kind) {
  if (const std::error_code error = write_and_rename(path, parts, kind)) {
    fail<FileError>("{}: cannot write '{}': {}", name, path.string(), error.message());
  }
}

} // namespace claret::core
