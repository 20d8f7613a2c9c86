// Takes the place of fft_plan.cpp in a build without VkFFT.

#include "algorithms/fft_plan.hpp"
#include "core/error.hpp"

namespace claret::algorithms {

struct FftPlan::State {};

FftPlan::FftPlan(const char* name, cl_command_queue /*queue*/, std::uint64_t /*length*/,
                 std::uint64_t /*batch*/, bool /*doubles*/) {
  core::fail<Error>("{}: this build has no VkFFT; install libvkfft-dev, and build Claret again",
                    name);
}

FftPlan::~FftPlan() = default;

void FftPlan::run(const char* /*name*/, cl_mem /*items*/) {}

} // namespace claret::algorithms
