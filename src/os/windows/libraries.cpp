#include "os/libraries.hpp"

#include "os/files.hpp"

#include <windows.h>

#include <sstream>

namespace claret::os {

namespace {

namespace fs = std::filesystem;

/// The libraries that it depends on may lie beside it, beside the program or in the system's
/// folder.
HMODULE load_by_path(const fs::path& file) {
  return LoadLibraryExW(fs::absolute(file).make_preferred().c_str(), nullptr,
                        LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR | LOAD_LIBRARY_SEARCH_DEFAULT_DIRS);
}

/// Looks beside the program, in the system's folder and on the PATH. Left to itself, Windows would
/// also run a library that lies in the working folder, among a user's data.
HMODULE load_by_name(const fs::path& name) {
  HMODULE library = LoadLibraryExW(name.c_str(), nullptr, LOAD_LIBRARY_SEARCH_DEFAULT_DIRS);
  std::wistringstream folders(path_from_environment("PATH").native());
  for (std::wstring folder; library == nullptr && std::getline(folders, folder, L';');) {
    // An entry that is empty or relative would lead to the working folder after all.
    if (fs::path(folder).is_absolute()) library = load_by_path(folder / name);
  }
  return library;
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

std::vector<fs::path> needs_of_intels_runtime() {
  return {};
}

const char* opencl_driver_remedy() {
  return "your GPU's driver from AMD, Intel or NVIDIA; to run on the CPU, install Intel's CPU "
         "runtime for OpenCL, or for Python the extra claret[cpu]";
}

} // namespace claret::os
