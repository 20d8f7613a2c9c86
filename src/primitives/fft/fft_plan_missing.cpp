// Takes the place of fft_plan.cpp in a build without VkFFT.

#include "core/error.hpp"
#include "primitives/fft/fft_plan.hpp"

namespace claret::primitives {

struct FftPlan::State {};

void FftPlan::require_library(const char* name) {
  core::fail<Error>("{}: this build has no VkFFT; install libvkfft-dev, and build Claret again",
                    name);
}

FftPlan::FftPlan(const char* name, cl_command_queue /*queue*/, const FftKind& /*kind*/,
                 std::uint64_t /*stack_size*/) {
  require_library(name);
}

FftPlan::~FftPlan() = default;

void FftPlan::run(const char* /*name*/, cl_mem /*source*/, cl_mem /*target*/) {}

} // namespace claret::primitives
