// What the fuzzers share. A parser may throw a claret::Error, and must do nothing worse.
#pragma once

#include <claret/error.hpp>

#include <cstdio>
#include <filesystem>
#include <fstream>
#include <random>

#include <cstdint>
#include <cstdlib>
#include <string>

/// Each fuzzer defines this.
void fuzz(const std::string& bytes);

// NOLINTNEXTLINE(misc-definitions-in-headers)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  fuzz({data, data + size});
  return 0;
}

/// False if it was refused.
template <class Action>
bool accepts(const Action& action) {
  try {
    action();
    return true;
  } catch (const claret::Error&) {
    return false;
  }
}

inline void require(bool holds) {
  if (!holds) std::abort();
}

/// The path of a temporary file that now holds these bytes.
inline std::string as_file(const std::string& bytes) {
  namespace fs = std::filesystem;
  static const struct Temporary {
    fs::path path;
    ~Temporary() { std::remove(path.c_str()); }
  } file{fs::temp_directory_path() / ("claret-fuzz-" + std::to_string(std::random_device()()))};
  require(bool(std::ofstream(file.path, std::ios::binary) << bytes << std::flush));
  return file.path;
}
