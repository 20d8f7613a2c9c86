#include "core/shared_library.hpp"

#include "core/error.hpp"

#include <dlfcn.h>

#include <cstdlib>

namespace claret::core {

SharedLibrary::SharedLibrary(const char* variable, std::initializer_list<const char*> files) {
  const char* const chosen = std::getenv(variable);
  const bool is_chosen = chosen != nullptr && *chosen != '\0';
  for (const char* const file : files) {
    handle_ = dlopen(is_chosen ? chosen : file, RTLD_NOW | RTLD_LOCAL);
    if (handle_ != nullptr) return;
    if (problem_.empty()) problem_ = dlerror();
  }
}

void* SharedLibrary::find(const std::string& name) const {
  void* const symbol = dlsym(handle_, name.c_str());
  if (symbol == nullptr) fail<Error>("a library lacks the function {} ({})", name, dlerror());
  return symbol;
}

} // namespace claret::core
