// The one place that sees VkFFT, whose header takes long to compile.
#pragma once

#include <CL/cl.h>

#include <cstdint>
#include <memory>

namespace claret::algorithms {

/// Forward transforms, in place, of `batch` rows of `length` complex items.
class FftPlan {
public:
  /// Builds kernels, which takes up to seconds. Throws Error if this build lacks VkFFT.
  FftPlan(const char* name, cl_command_queue queue, std::uint64_t length, std::uint64_t batch,
          bool doubles);
  FftPlan(const FftPlan&) = delete;
  FftPlan& operator=(const FftPlan&) = delete;
  ~FftPlan();

  std::uint64_t rows() const { return rows_; }
  void run(const char* name, cl_mem items);

private:
  struct State;
  std::unique_ptr<State> state_;
  std::uint64_t rows_ = 0;
};

} // namespace claret::algorithms
