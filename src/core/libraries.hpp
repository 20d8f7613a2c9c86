// Libraries that are loaded when they are first needed. A build or a wheel then starts without
// them, and gains their features once they are installed.
#pragma once

#include <claret/interpreter.hpp>

#include <filesystem>
#include <string>
#include <vector>

namespace claret::core {

/// What set_bundled_libraries() was given.
const BundledLibraries& bundled_libraries();

/// Once loaded, a library stays so.
class SharedLibrary {
public:
  /// Loads the first of `files` that it can. Empty names are skipped.
  explicit SharedLibrary(const std::vector<std::filesystem::path>& files);

  /// Loads the file that the environment variable names. If that is not set, it tries the bundled
  /// file and then the system's.
  SharedLibrary(const char* variable, const std::filesystem::path& bundled,
                std::vector<std::filesystem::path> system);

  explicit operator bool() const { return handle_ != nullptr; }
  /// Why it is not loaded.
  const std::string& problem() const { return problem_; }

  bool has(const std::string& name) const;

  /// A function of the library. Throws Error if it has none of that name.
  template <class Signature>
  Signature* function(const std::string& name) const {
    return reinterpret_cast<Signature*>(find(name));
  }

private:
  void* find(const std::string& name) const;

  void* handle_ = nullptr;
  std::string problem_;
};

} // namespace claret::core
