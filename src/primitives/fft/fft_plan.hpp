// The one place that sees VkFFT, whose header takes long to compile.
#pragma once

#include <CL/cl.h>

#include <array>
#include <cstdint>
#include <memory>

namespace claret::primitives {

struct FftKind {
  /// Those of the signal, the fastest axis first, and 1 for the axes that it lacks.
  std::array<std::uint64_t, 3> lengths{1, 1, 1};
  bool doubles = false;
  /// Whether the signal is real, and its spectrum has only the first half of the fastest axis.
  bool real = false;
  bool inverse = false;
  /// Whether an inverse divides by the number of items.
  bool divides = false;
};

/// Transforms of a stack of signals, from one buffer to another.
class FftPlan {
public:
  /// Throws Error if this build lacks VkFFT.
  static void require_library(const char* name);

  /// Builds kernels, which takes up to seconds.
  FftPlan(const char* name, cl_command_queue queue, const FftKind& kind, std::uint64_t stack_size);
  FftPlan(const FftPlan&) = delete;
  FftPlan& operator=(const FftPlan&) = delete;
  ~FftPlan();

  /// A real inverse overwrites its source too.
  void run(const char* name, cl_mem source, cl_mem target);

private:
  struct State;
  std::unique_ptr<State> state_;
};

} // namespace claret::primitives
