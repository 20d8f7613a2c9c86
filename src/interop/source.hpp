// Gets a user's source ready for a driver's compiler.
#pragma once

#include "codegen/spec.hpp"
#include "core/files.hpp"

#include <list>
#include <string>

namespace claret::interop {

/// A compiler's options, with each -I folder named as drivers can take it: they know no quotes.
/// The text is valid while this lives.
class BuildOptions {
public:
  /// `first_folder` is searched before the others.
  explicit BuildOptions(const std::string& options, const std::filesystem::path& first_folder = {});

  const std::string& text() const { return text_; }
  const std::vector<std::filesystem::path>& folders() const { return folders_; }

private:
  void add_folder(const std::filesystem::path& folder);

  std::string text_;
  std::vector<std::filesystem::path> folders_;
  std::list<os::PlainPath> names_;
};

/// A file's text, marked so that the compiler's log names it. Drivers read headers as plain bytes,
/// so any that they would misread or miss is put in place of its #include.
std::string read_source(const std::filesystem::path& path, const BuildOptions& options);

/// The source with <claret/complex.h> at its top, if it includes that.
std::string with_own_headers(std::string source, const codegen::Target& target);

} // namespace claret::interop
