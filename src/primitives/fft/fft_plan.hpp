// The one place that sees VkFFT, whose header takes long to compile.
#pragma once

#include <CL/cl.h>

#include <cstdint>
#include <memory>

namespace claret::primitives {

/// Forward transforms, in place, of `batch` rows of `length` complex items.
class FftPlan {
public:
  /// Throws Error if this build lacks VkFFT.
  static void require_library(const char* name);

  /// Builds kernels, which takes up to seconds.
  FftPlan(const char* name, cl_command_queue queue, std::uint64_t length, std::uint64_t batch,
          bool doubles);
  FftPlan(const FftPlan&) = delete;
  FftPlan& operator=(const FftPlan&) = delete;
  ~FftPlan();

  void run(const char* name, cl_mem items);

private:
  struct State;
  std::unique_ptr<State> state_;
};

} // namespace claret::primitives
