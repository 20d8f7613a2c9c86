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

namespace claret::interop {

/// A kernel object of Claret's own, whose arguments nobody else sets.
Kernel make_kernel(const ops::EnginePtr& engine, const cl::Program& program,
                   const std::string& name, std::vector<Parameter> parameters);

/// The signature of a kernel that other code has built.
std::vector<Parameter> signature_of(detail::Engine& engine, const cl::Kernel& kernel);

} // namespace claret::interop
