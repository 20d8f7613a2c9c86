#include "primitives/fft/fft_plan.hpp"

#include "core/error.hpp"

#include <algorithm>
#include <array>
#include <clocale>

// VkFFT prints numbers into its kernels, and would change the whole process's locale to do so.
// ClassicLocale changes this thread's alone.
#define setlocale(category, locale) nullptr
#define VKFFT_BACKEND 3
#include <vkFFT.h>
#undef setlocale

namespace claret::primitives {
namespace {

class ClassicLocale {
public:
  ClassicLocale()
      : classic_(newlocale(LC_ALL_MASK, "C", nullptr)), previous_(uselocale(classic_)) {}
  ClassicLocale(const ClassicLocale&) = delete;
  ClassicLocale& operator=(const ClassicLocale&) = delete;
  ~ClassicLocale() {
    uselocale(previous_);
    if (classic_ != nullptr) freelocale(classic_);
  }

private:
  locale_t classic_;
  locale_t previous_;
};

void check(const char* name, VkFFTResult result) {
  if (result == VKFFT_SUCCESS) return;
  if (result == VKFFT_ERROR_FAILED_TO_ALLOCATE || result == VKFFT_ERROR_MALLOC_FAILED) {
    core::fail<MemoryError>("{}: VkFFT has no memory for its plan", name);
  }
  core::fail<DeviceError>("{}: VkFFT failed with its code {}", name, static_cast<int>(result));
}

} // namespace

/// VkFFT keeps pointers to all of these.
struct FftPlan::State {
  cl_command_queue queue;
  cl_device_id device = nullptr;
  cl_context context = nullptr;
  std::uint64_t bytes = 0;
  /// It notices a new buffer only if that is behind a new pointer, so runs take turns.
  std::array<cl_mem, 2> buffers{};
  std::size_t runs = 0;
  VkFFTApplication application{};
};

void FftPlan::require_library(const char* /*name*/) {}

FftPlan::FftPlan(const char* name, cl_command_queue queue, std::uint64_t length,
                 std::uint64_t batch, bool doubles)
    : state_(std::make_unique<State>(State{queue})) {
  clGetCommandQueueInfo(queue, CL_QUEUE_DEVICE, sizeof(cl_device_id), &state_->device, nullptr);
  clGetCommandQueueInfo(queue, CL_QUEUE_CONTEXT, sizeof(cl_context), &state_->context, nullptr);
  state_->bytes = length * batch * (doubles ? 16 : 8);

  VkFFTConfiguration configuration{};
  configuration.FFTdim = 1;
  configuration.size[0] = length;
  configuration.numberBatches = batch;
  configuration.doublePrecision = doubles ? 1 : 0;
  configuration.makeForwardPlanOnly = 1;
  configuration.useLUT = 1; // its other way, native_sin, is too coarse
  configuration.device = &state_->device;
  configuration.context = &state_->context;
  configuration.bufferSize = &state_->bytes;
  const ClassicLocale locale;
  check(name, initializeVkFFT(&state_->application, configuration)); // cleans up if it fails
  // VkFFT sets these to 2^64 - 1, which then overflows on its way through a double.
  std::ranges::fill(state_->application.configuration.maxComputeWorkGroupCount, 1ULL << 62);
}

FftPlan::~FftPlan() {
  deleteVkFFT(&state_->application);
}

void FftPlan::run(const char* name, cl_mem items) {
  VkFFTLaunchParams parameters{};
  parameters.commandQueue = &state_->queue;
  parameters.buffer = &state_->buffers[state_->runs++ % 2];
  *parameters.buffer = items;
  check(name, VkFFTAppend(&state_->application, -1, &parameters));
}

} // namespace claret::primitives
