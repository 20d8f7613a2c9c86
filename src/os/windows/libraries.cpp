#include "os/libraries.hpp"

#include "os/files.hpp"

#include <windows.h>

namespace claret::os {

void* load_library(const std::filesystem::path& file, std::string& problem) {
  // A library that is named by its full path may depend on others beside it.
  const DWORD search = file.is_absolute() ? LOAD_WITH_ALTERED_SEARCH_PATH : 0;
  const HMODULE library =
      LoadLibraryExW(std::filesystem::path(file).make_preferred().c_str(), nullptr, search);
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
         "runtime for OpenCL, or claret[cpu] with pip";
}

} // namespace claret::os
