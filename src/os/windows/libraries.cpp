#include "os/libraries.hpp"

#include "os/files.hpp"

#include <windows.h>

namespace claret::os {

namespace {

namespace fs = std::filesystem;

/// A library that is named by its full path may depend on others beside it.
HMODULE load_by_path(const fs::path& file) {
  return LoadLibraryExW(fs::absolute(file).make_preferred().c_str(), nullptr,
                        LOAD_WITH_ALTERED_SEARCH_PATH);
}

/// Looks beside the program, in the system's folder and on the PATH. Left to itself, Windows would
/// also run a library that lies in the working folder, among a user's data.
HMODULE load_by_name(const fs::path& name) {
  const HMODULE library = LoadLibraryExW(name.c_str(), nullptr, LOAD_LIBRARY_SEARCH_DEFAULT_DIRS);
  const fs::path folders = path_from_environment("PATH");
  if (library != nullptr || folders.empty()) return library;
  std::wstring found(UNICODE_STRING_MAX_CHARS, L'\0');
  found.resize(SearchPathW(folders.c_str(), name.c_str(), nullptr, UNICODE_STRING_MAX_CHARS,
                           found.data(), nullptr));
  return found.empty() ? nullptr : load_by_path(found);
}

} // namespace

void* load_library(const fs::path& file, std::string& problem) {
  const HMODULE library = file.has_parent_path() ? load_by_path(file) : load_by_name(file);
  if (library == nullptr) {
    const auto code = static_cast<int>(GetLastError());
    problem = to_utf8(file) + ": " + std::system_category().message(code);
  }
  return library;
}

void* find_symbol(void* library, const char* name) {
  return reinterpret_cast<void*>(GetProcAddress(static_cast<HMODULE>(library), name));
}

/// Here a symbol is bound to the library that defines it, so none can stand in for another.
void* find_preloaded_symbol(const char* /*name*/) {
  return nullptr;
}

/// Each driver brings the loader with it.
Package opencl_loader_package() {
  return {{"OpenCL.dll"}, opencl_driver_remedy()};
}

Package openblas_package() {
  return {{"libopenblas.dll", "openblas.dll"}, "OpenBLAS in a folder on the PATH"};
}

Package libzip_package() {
  return {{"zip.dll", "libzip.dll"}, "libzip in a folder on the PATH"};
}

const char* opencl_driver_remedy() {
  return "your GPU's driver from AMD, Intel or NVIDIA; to run on the CPU, install Intel's CPU "
         "runtime for OpenCL, or for Python the extra claret[cpu]";
}

} // namespace claret::os
