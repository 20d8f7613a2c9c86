#include "core/libraries.hpp"

#include "core/error.hpp"
#include "os/files.hpp"
#include "os/libraries.hpp"

namespace claret::core {
namespace {

namespace fs = std::filesystem;

BundledLibraries& bundle() {
  static auto* const instance = new BundledLibraries; // never destroyed: it may be used during exit
  return *instance;
}

std::vector<fs::path> candidates(const char* variable, const fs::path& bundled,
                                 std::vector<fs::path> system) {
  if (const fs::path chosen = os::path_from_environment(variable); !chosen.empty()) return {chosen};
  system.insert(system.begin(), bundled);
  return system;
}

} // namespace

const BundledLibraries& bundled_libraries() {
  return bundle();
}

SharedLibrary::SharedLibrary(const std::vector<fs::path>& files) {
  for (const fs::path& file : files) {
    std::string problem;
    if (!file.empty() && handle_ == nullptr) handle_ = os::load_library(file, problem);
    if (problem_.empty()) problem_ = problem;
  }
}

SharedLibrary::SharedLibrary(const char* variable, const fs::path& bundled,
                             std::vector<fs::path> system)
    : SharedLibrary(candidates(variable, bundled, std::move(system))) {}

bool SharedLibrary::has(const std::string& name) const {
  return handle_ != nullptr && os::find_symbol(handle_, name.c_str()) != nullptr;
}

void* SharedLibrary::find(const std::string& name) const {
  if (!has(name)) fail<Error>("a library lacks the function {}", name);
  return os::find_symbol(handle_, name.c_str());
}

} // namespace claret::core

void claret::set_bundled_libraries(const BundledLibraries& libraries) {
  core::bundle() = libraries;
}
