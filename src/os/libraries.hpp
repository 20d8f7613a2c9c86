// Loading shared libraries, and what the ones that Claret uses are called on this system.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace claret::os {

/// Loads a library for good. On failure, returns null and says why in `problem`. A bare name is
/// never looked for in the working folder, whose files may be anybody's.
void* load_library(const std::filesystem::path& file, std::string& problem);

/// Returns null if the library has no such symbol.
void* find_symbol(void* library, const char* name);

/// A symbol of the program, or of a library that it started with. This is how a tool such as
/// Oclgrind stands in for OpenCL. Returns null if there is none.
void* find_preloaded_symbol(const char* name);

struct Package {
  /// The names that its library may have, with the likeliest first.
  std::vector<std::filesystem::path> files;
  /// What to install to get it, in words that follow "install".
  const char* remedy;
};

Package opencl_loader_package();
Package openblas_package();
Package libzip_package();

/// The system's libraries that Intel's runtime needs. It would look for them in the working folder
/// first, unless they are loaded already.
std::vector<std::filesystem::path> needs_of_intels_runtime();

/// What to install to get a device, in words that follow "install".
const char* opencl_driver_remedy();

} // namespace claret::os
