// Reading and writing files without ever leaving half of one.
#pragma once

#include "core/error.hpp"
#include "os/files.hpp"

#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <functional>
#include <initializer_list>
#include <iosfwd>
#include <memory>
#include <string>
#include <string_view>

namespace claret::core {

/// Bytes to be read in order. Failures are FileErrors that start with `context`.
class Input {
public:
  explicit Input(std::string context) : context_(std::move(context)) {}
  Input(const Input&) = delete;
  Input& operator=(const Input&) = delete;
  virtual ~Input() = default;

  /// Up to this many bytes. Memory grows with what is there, whatever the count claims.
  std::string read_up_to(std::size_t bytes);
  std::string read(std::size_t bytes);

  /// The bytes that are said to be left. No more than those are ever read.
  std::uint64_t left() const { return left_; }

  template <class E = FileError>
  [[noreturn]] void refuse(std::string_view reason) const {
    fail<E>("{}: {}", context_, reason);
  }
  /// The same for a call that the system has refused.
  [[noreturn]] void refuse(std::error_code error) const;

protected:
  /// Returns the number of bytes read, which is 0 at the end.
  virtual std::size_t read_some(char* target, std::size_t bytes) = 0;

  std::uint64_t left_ = UINT64_MAX;
  /// Whether they are known to be there, as a plain file's are and an archive member's are not.
  bool is_certain_ = false;

private:
  std::string context_;
};

struct CloseFile {
  void operator()(std::FILE* file) const { std::fclose(file); }
};

/// A file, opened by the call `name`.
class InputFile : public Input {
public:
  InputFile(std::string_view name, const std::filesystem::path& path);

  /// Whether the file that was opened is this user's, and nobody else may write to it.
  bool is_own() const;

private:
  std::size_t read_some(char* target, std::size_t bytes) override;

  std::unique_ptr<std::FILE, CloseFile> file_;
};

/// The rest of a stream, read by the call `name`. It takes no byte that is not asked for.
class InputStream : public Input {
public:
  InputStream(std::string_view name, std::istream& stream)
      : Input(std::string(name)), stream_(stream) {}

private:
  std::size_t read_some(char* target, std::size_t bytes) override;

  std::istream& stream_;
};

void write_stream(std::string_view name, std::ostream& stream, std::string_view bytes);

std::string read_file(std::string_view name, const std::filesystem::path& path);

enum class FileKind : std::uint8_t {
  Data,    ///< survives a power cut once it is written, which costs a wait for the disk
  Report,  ///< need not
  Private, ///< need not, and only this user may read it
};

/// The start of the name of a file that is still being written, or whose writer was killed.
inline constexpr std::string_view draft_prefix = ".claret-";

/// Gives all of a file's bytes, in order, to a function. It may be called more than once.
using Contents = std::function<void(const std::function<void(std::string_view)>& write)>;

/// Writes beside `path` and renames the result over it, so that readers see the old file or the
/// whole new one.
void replace_file(std::string_view name, const std::filesystem::path& path,
                  const Contents& contents, FileKind kind);
void replace_file(std::string_view name, const std::filesystem::path& path,
                  std::initializer_list<std::string_view> parts, FileKind kind);

} // namespace claret::core
