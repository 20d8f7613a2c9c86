// What the fuzzers share. A parser may throw a claret::Error, and must do nothing worse.
#pragma once

#include <claret/error.hpp>

#include <sys/mman.h>
#include <unistd.h>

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

/// The path of a file in memory that now holds these bytes.
inline std::string as_file(const std::string& bytes) {
  static const int file = memfd_create("input", 0);
  require(ftruncate(file, 0) == 0 &&
          pwrite(file, bytes.data(), bytes.size(), 0) == std::ssize(bytes));
  return "/proc/self/fd/" + std::to_string(file);
}
