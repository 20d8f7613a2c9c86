// Finds the kernels that a plan launches, whether they have been built or not.
#pragma once

#include "bytecode/routine.hpp"
#include "plan/plan.hpp"
#include "runtime/stream.hpp"
#include "stages/pass.hpp"

#include <map>

namespace claret::execute {

struct Kernel {
  /// That of its program.
  runtime::BuildPtr build;
  std::string name;
  /// Whether its time may depend on its items, so that its launches' work is only a guess.
  bool has_open_loops = false;
  /// Its spec, if it can be a part of a batch kernel.
  std::shared_ptr<const codegen::KernelSpec> part{};
  bool can_be_stage = false;
  /// What the interpreter runs in its place.
  std::map<bytecode::Sharing, std::optional<bytecode::Routine>> routines{};

  /// It is null until adopt_build() has found the program ready.
  cl::Kernel handle{};
  /// The most work-items that one of its work-groups may have.
  std::int64_t group_limit = 0;

  bool is_built() const { return handle() != nullptr; }
  /// Returns is_built(). It must be called before the build is asked for.
  bool adopt_build(const runtime::Stream& stream);
};

using KernelPtr = std::shared_ptr<Kernel>;

/// Whether it is built, and allows the work-groups of that launch.
bool can_launch(const Kernel& kernel, const plan::Command& launch);

/// Sets the arguments of a kernel, in order.
class ArgumentSetter {
public:
  explicit ArgumentSetter(cl::Kernel& kernel) : kernel_(kernel) {}

  void add(std::size_t bytes, const void* value) {
    runtime::check(kernel_.setArg(position_++, bytes, value), "setting a kernel's argument");
  }
  void add(cl_mem buffer) { add(sizeof(cl_mem), &buffer); }

private:
  cl::Kernel& kernel_;
  cl_uint position_ = 0;
};

class KernelCache {
public:
  explicit KernelCache(bool exact_division);

  /// Null for a command that is not a launch. Errors of its build will name the call.
  KernelPtr kernel_for(const plan::Command& command, const char* call);
  KernelPtr kernel_for(const stages::Pass& pass);

  const char* build_options(const codegen::Target& target) const;

private:
  /// A primitive's .cl file, which may have several kernels.
  struct Program {
    runtime::BuildPtr build;
    std::map<std::string, KernelPtr, std::less<>> kernels{};
  };

  KernelPtr find(const plan::Launch& launch, const char* call);
  KernelPtr find(const plan::HandwrittenLaunch& launch, const char* call);
  KernelPtr find(const plan::JointLaunch& launch, const char* call);

  bool exact_division_;
  runtime::LruCache<codegen::KernelSpec, KernelPtr, codegen::KernelSpecHash> generated_;
  runtime::LruCache<codegen::HandwrittenSpec, Program, codegen::HandwrittenSpecHash> handwritten_;
  runtime::LruCache<codegen::JointSpec, KernelPtr, codegen::JointSpecHash> joint_;
  runtime::LruCache<stages::Pass, KernelPtr, stages::PassHash> passes_;
};

} // namespace claret::execute
