// Writes the interpreter kernel in OpenCL C. It needs no device.
#pragma once

#include "bytecode/operations.hpp"

#include <string>

namespace claret::bytecode {

inline constexpr const char* kernel_name = "interpret";

/// The local memory that the kernel takes for each work-item, and for each buffer of its table.
inline constexpr std::int64_t local_bytes_per_item = 16;
inline constexpr std::int64_t local_bytes_per_buffer = 8;

struct InterpreterSpec {
  codegen::Target target;
  bool gpu_schedule;
  /// Whether indices need 64 bits.
  bool wide;
  Repertoire repertoire;
  std::size_t buffers;
};

/// A whole program. `group_size` is a power of two, and 1 for a CPU's schedule.
std::string generate(const InterpreterSpec& spec, std::int64_t group_size);

} // namespace claret::bytecode
