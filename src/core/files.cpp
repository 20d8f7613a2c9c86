#include "core/files.hpp"

#include "core/error.hpp"
#include "os/files.hpp"

#include <algorithm>
#include <cerrno>
#include <istream>
#include <ostream>
#include <random>
#include <system_error>

namespace claret::core {
namespace {

namespace fs = std::filesystem;

std::error_code last_error() {
  return {errno, std::generic_category()};
}

/// Closes the file, which is null if it could not be opened.
std::error_code write_parts(std::FILE* opened, const Contents& contents, bool sync) {
  if (opened == nullptr) return last_error();
  std::unique_ptr<std::FILE, CloseFile> file(opened);
  // Without a buffer, a write that a signal interrupts says how far it got, and can go on.
  std::setvbuf(opened, nullptr, _IONBF, 0);
  try {
    contents([&](std::string_view part) {
      while (!part.empty()) {
        part.remove_prefix(std::fwrite(part.data(), 1, part.size(), opened));
        if (!part.empty() && errno != EINTR) throw std::system_error(last_error());
      }
    });
  } catch (const std::system_error& error) {
    return error.code();
  }
  if (sync && !os::sync_file(opened)) return last_error();
  return std::fclose(file.release()) != 0 ? last_error() : std::error_code();
}

std::error_code write_and_rename(const fs::path& path, const Contents& parts, FileKind kind) {
  std::error_code ignored;
  const fs::file_status existing = fs::status(path, ignored);
  // A pipe or a device has no contents to protect, and must not be renamed over.
  if (fs::is_other(existing))
    return write_parts(os::open_file(path, os::Opening::Write), parts, false);
  if (fs::exists(existing) && !os::is_writable(path)) return last_error();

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
  const os::Opening opening =
      inherits || kind == FileKind::Private ? os::Opening::CreatePrivate : os::Opening::Create;
  std::error_code error;
  try {
    error = write_parts(os::open_file(draft, opening), parts, kind == FileKind::Data);
  } catch (...) {
    fs::remove(draft, ignored);
    throw;
  }
  if (!error && inherits) fs::permissions(draft, existing.permissions(), ignored);
  if (error) {
    fs::remove(draft, ignored);
    return error;
  }
  // A rename would leave the file's other names with the old contents. If this write fails, the
  // draft stays, since it may be the only whole file.
  if (kind == FileKind::Data && fs::exists(existing) && fs::hard_link_count(target, ignored) > 1) {
    error = write_parts(os::open_file(target, os::Opening::Write), parts, true);
    if (!error) fs::remove(draft, ignored);
    return error;
  }
  fs::rename(draft, target, error);
  if (error) fs::remove(draft, ignored);
  // The new name is durable once its folder is.
  if (!error && kind == FileKind::Data) os::sync_folder(folder);
  return error;
}

} // namespace

std::string Input::read_up_to(std::size_t bytes) {
  constexpr std::size_t least_growth = 4096;
  bytes = static_cast<std::size_t>(std::min<std::uint64_t>(bytes, left_));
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

void Input::refuse(std::error_code error) const {
  throw FileError(Caller::blame(fmt::format("{}: {}", context_, error.message())), error);
}

std::string Input::read(std::size_t bytes) {
  std::string text = read_up_to(bytes);
  if (text.size() < bytes) refuse("the file is cut short");
  return text;
}

InputFile::InputFile(std::string_view name, const fs::path& path)
    : Input(fmt::format("{}: '{}'", name, os::to_utf8(path))) {
  std::error_code error;
  left_ = fs::file_size(path, error);
  is_certain_ = true;
  if (error) refuse(error);
  file_.reset(os::open_file(path, os::Opening::Read));
  if (!file_) refuse(last_error());
}

std::size_t InputFile::read_some(char* target, std::size_t bytes) {
  const std::size_t count = std::fread(target, 1, bytes, file_.get());
  if (std::ferror(file_.get()) != 0) refuse(last_error());
  return count;
}

bool InputFile::is_own() const {
  return os::is_own(file_.get());
}

std::size_t InputStream::read_some(char* target, std::size_t bytes) {
  stream_.read(target, static_cast<std::streamsize>(bytes));
  if (stream_.bad()) refuse("the stream cannot be read");
  return static_cast<std::size_t>(stream_.gcount());
}

void write_stream(std::string_view name, std::ostream& stream, std::string_view bytes) {
  if (!stream.write(bytes.data(), std::ssize(bytes)))
    fail<FileError>("{}: the stream cannot be written", name);
}

std::string read_file(std::string_view name, const fs::path& path) {
  return InputFile(name, path).read_up_to(SIZE_MAX);
}

void replace_file(std::string_view name, const fs::path& path,
                  std::initializer_list<std::string_view> parts, FileKind kind) {
  replace_file(name, path,
               Contents([&](const auto& write) { std::ranges::for_each(parts, write); }), kind);
}

void replace_file(std::string_view name, const fs::path& path, const Contents& contents,
                  FileKind kind) {
  if (const std::error_code error = write_and_rename(path, contents, kind)) {
    const std::string message =
        fmt::format("{}: cannot write '{}': {}", name, os::to_utf8(path), error.message());
    throw FileError(Caller::blame(message), error);
  }
}

} // namespace claret::core
