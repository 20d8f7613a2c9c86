// Finds the kernels that a plan launches, and builds those that are missing.
#pragma once

#include "plan/plan.hpp"
#include "runtime/stream.hpp"

#include <map>

namespace claret::execute {

struct Kernel {
  cl::Kernel handle;
  /// The most work-items that one of its work-groups may have.
  std::int64_t group_limit;
  /// Whether its time may depend on its items, so that its launches' work is only a guess.
  bool has_open_loops;
  /// Its spec, if it can be a part of a batch kernel.
  std::shared_ptr<const codegen::KernelSpec> part{};
};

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
  KernelCache(runtime::Stream& stream, bool exact_division);

  /// A kernel for each launch of the plan, in order. Errors name the calls that made the `nodes`.
  std::vector<std::shared_ptr<Kernel>> kernels_for(const plan::Plan& plan,
                                                   std::span<graph::Node* const> nodes);

  const char* build_options(const codegen::Target& target) const;

private:
  struct Program {
    /// It is null until the program has been built.
    cl::Program handle;
    std::map<std::string, std::shared_ptr<Kernel>, std::less<>> kernels;
  };
  using ProgramPtr = std::shared_ptr<Program>;

  std::shared_ptr<Kernel> kernel_in(Program& program, const plan::Command& command);

  runtime::Stream& stream_;
  bool exact_division_;
  runtime::LruCache<codegen::KernelSpec, ProgramPtr, codegen::KernelSpecHash> generated_;
  runtime::LruCache<codegen::HandwrittenSpec, ProgramPtr, codegen::HandwrittenSpecHash>
      handwritten_;
  runtime::LruCache<codegen::JointSpec, ProgramPtr, codegen::JointSpecHash> joint_;
};

} // namespace claret::execute
