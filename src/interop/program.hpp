// What Program and Kernel handles point at.
#pragma once

#include "ops/state.hpp"
#include "runtime/compiler.hpp"

#include <claret/program.hpp>

namespace claret::detail {

struct ProgramState {
  ops::EnginePtr engine;
  runtime::Binary binary;
};

struct KernelState {
  ops::EnginePtr engine;
  /// Setting its arguments and enqueueing it happen together, under the engine's lock.
  cl::Kernel kernel;
  std::string name;
  std::vector<Parameter> parameters;
  std::size_t max_work_group_size;
  /// From reqd_work_group_size, or zeros.
  std::array<std::size_t, 3> required_group;
  /// Local memory that the kernel declares itself.
  std::size_t own_local_bytes;
};

} // namespace claret::detail
