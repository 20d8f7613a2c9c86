#include "os/libraries.hpp"

#include <dlfcn.h>

namespace claret::os {
namespace {

/// macOS would look for a bare name in the working folder too. With this prefix it keeps to the
/// folders that the program names.
std::filesystem::path searched_safely(const std::filesystem::path& file) {
#ifdef __APPLE__
  if (!file.has_parent_path()) return "@rpath" / file;
#endif
  return file;
}

} // namespace

void* load_library(const std::filesystem::path& file, std::string& problem) {
  void* const library = dlopen(searched_safely(file).c_str(), RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) problem = dlerror();
  return library;
}

void* find_symbol(void* library, const char* name) {
  return dlsym(library, name);
}

#ifdef __APPLE__

/// Here a symbol is bound to the library that defines it, so none can stand in for another.
void* find_preloaded_symbol(const char* /*name*/) {
  return nullptr;
}

Package opencl_loader_package() {
  return {{"/System/Library/Frameworks/OpenCL.framework/OpenCL"},
          "a version of macOS that has the OpenCL framework"};
}

// Homebrew's folders are not among those that the system searches.

Package openblas_package() {
  return {{"libopenblas.dylib", "/opt/homebrew/opt/openblas/lib/libopenblas.dylib",
           "/usr/local/opt/openblas/lib/libopenblas.dylib", "/usr/local/lib/libopenblas.dylib"},
          "Homebrew's openblas"};
}

Package libzip_package() {
  return {{"libzip.dylib", "/opt/homebrew/lib/libzip.dylib", "/usr/local/lib/libzip.dylib"},
          "Homebrew's libzip"};
}

std::vector<std::filesystem::path> needs_of_intels_runtime() {
  return {};
}

const char* opencl_driver_remedy() {
  return "macOS on a real Mac, since most virtual machines have no device";
}

#else

void* find_preloaded_symbol(const char* name) {
  return dlsym(RTLD_DEFAULT, name);
}

Package opencl_loader_package() {
  return {{"libOpenCL.so.1", "libOpenCL.so"},
          "the OpenCL loader (ocl-icd-libopencl1 or ocl-icd) and your GPU's driver; to run on the "
          "CPU, install pocl-opencl-icd, or for Python on x86-64 the extra claret[cpu]"};
}

Package openblas_package() {
  return {{"libopenblas.so.0"}, "libopenblas0"};
}

Package libzip_package() {
  return {{"libzip.so.5", "libzip.so.4"}, "libzip-dev"};
}

/// Its RUNPATH has empty entries, which stand for the working folder.
std::vector<std::filesystem::path> needs_of_intels_runtime() {
  return {"libdl.so.2", "libgcc_s.so.1", "libm.so.6", "libpthread.so.0", "librt.so.1", "libz.so.1"};
}

const char* opencl_driver_remedy() {
  return "your GPU's driver; to run on the CPU, install pocl-opencl-icd, or for Python on x86-64 "
         "the extra claret[cpu]";
}

#endif

} // namespace claret::os
