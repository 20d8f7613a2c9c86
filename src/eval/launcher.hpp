// Runs steps: finds or builds their kernels, gives them buffers, and launches them.
#pragma once

#include "eval/step.hpp"
#include "runtime/stream.hpp"

namespace claret::evaluation {

class Launcher {
public:
  Launcher(runtime::Stream& stream, bool exact_division);

  /// Builds the step's kernels. If one allows smaller work-groups than its launch asks for, this
  /// returns that limit, and the step must be scheduled again.
  std::optional<std::int64_t> exceeded_group_limit(const Step& step);

  /// Afterwards the step's outputs are stored. If it throws, they are pending as before.
  void run(const Step& step);

  const char* build_options(const codegen::Target& target) const;

private:
  struct Kernel {
    cl::Kernel kernel;
    std::vector<codegen::Parameter> parameters;
    /// Of one item, in the op table's units.
    double cost;
    std::int64_t group_limit;
    /// The arguments that it holds from its last launch; none if that failed halfway.
    std::vector<core::ItemBytes> arguments{};
  };

  Kernel& kernel_for(const Launch& launch, const char* name);
  void enqueue(const Step& step, const Launch& launch, cl_mem fault);

  runtime::Stream& stream_;
  bool exact_division_;
  runtime::LruCache<codegen::KernelSpec, Kernel, codegen::KernelSpecHash> kernels_;
};

} // namespace claret::evaluation
