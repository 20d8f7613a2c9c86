// Optional libraries, which are loaded when they are first needed. A build or a wheel then works
// without them, and gains their features once they are installed.
#pragma once

#include <initializer_list>
#include <string>

namespace claret::core {

/// Once loaded, a library stays so.
class SharedLibrary {
public:
  /// Loads the file that the environment variable names, or else the first of `files` that it can.
  SharedLibrary(const char* variable, std::initializer_list<const char*> files);

  explicit operator bool() const { return handle_ != nullptr; }
  /// Why it is not loaded.
  const std::string& problem() const { return problem_; }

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

/// A function of a SharedLibrary, with the prototype that the library's header gives it.
#define CLARET_LOAD(library, name) (library).function<decltype(::name)>(#name)
