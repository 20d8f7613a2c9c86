#include "primitives/fft/fft_plan.hpp"

#include "core/error.hpp"
#include "os/text.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <clocale>
#include <optional>

namespace {

/// VkFFT fills whatever work-group and local memory a device offers. PoCL offers so much that the
/// kernels overflow its threads' stacks, so VkFFT is told no more than a large GPU has.
constexpr std::size_t most_offered_group = 1024;
constexpr cl_ulong most_offered_local_bytes = cl_ulong{128} << 10;

constexpr cl_uint nvidia_vendor_id = 0x10de;

/// The plan that this thread is making. VkFFT passes nothing of its caller's to the two functions
/// below, which stand in for OpenCL's.
struct Planning {
  cl_device_id device = nullptr;
  std::size_t offered_group = most_offered_group;
  /// The lowest limit among the kernels that do not allow their own work-groups.
  std::optional<std::size_t> exceeded_limit{};
};
thread_local Planning planning;

cl_int modest_device_info(cl_device_id device, cl_device_info name, std::size_t bytes, void* value,
                          std::size_t* bytes_written) {
  const cl_int status = clGetDeviceInfo(device, name, bytes, value, bytes_written);
  const auto limit = []<class T>(T* number, T most) { *number = std::min(*number, most); };
  if (name == CL_DEVICE_MAX_WORK_GROUP_SIZE)
    limit(static_cast<std::size_t*>(value), planning.offered_group);
  if (name == CL_DEVICE_LOCAL_MEM_SIZE)
    limit(static_cast<cl_ulong*>(value), most_offered_local_bytes);
  return status;
}

/// A kernel's limit on its work-groups may be below the device's, and VkFFT never asks for it.
cl_kernel create_checked_kernel(cl_program program, const char* name, cl_int* status) {
  cl_kernel kernel = clCreateKernel(program, name, status);
  cl_uint vendor = 0;
  clGetDeviceInfo(planning.device, CL_DEVICE_VENDOR_ID, sizeof vendor, &vendor, nullptr);
  // NVIDIA's compiler fits a kernel to the size that it requires, whatever limit is then reported.
  if (kernel == nullptr || vendor == nvidia_vendor_id) return kernel;
  std::size_t limit = SIZE_MAX;
  std::array<std::size_t, 3> group{};
  clGetKernelWorkGroupInfo(kernel, planning.device, CL_KERNEL_WORK_GROUP_SIZE, sizeof limit, &limit,
                           nullptr);
  clGetKernelWorkGroupInfo(kernel, planning.device, CL_KERNEL_COMPILE_WORK_GROUP_SIZE, sizeof group,
                           group.data(), nullptr);
  if (group[0] * group[1] * group[2] > limit)
    planning.exceeded_limit = std::min(limit, planning.exceeded_limit.value_or(limit));
  return kernel;
}

} // namespace

#define clCreateKernel create_checked_kernel
#define clGetDeviceInfo modest_device_info
// VkFFT prints numbers into its kernels, and would change the whole process's locale to do so.
// os::in_classic_locale() changes this thread's alone.
#define setlocale(category, locale) nullptr
#define VKFFT_BACKEND 3
#include <vkFFT.h>
#undef setlocale
#undef clGetDeviceInfo
#undef clCreateKernel

namespace claret::primitives {
namespace {

void check(const char* name, VkFFTResult result) {
  if (result == VKFFT_SUCCESS) return;
  if (result == VKFFT_ERROR_FAILED_TO_ALLOCATE || result == VKFFT_ERROR_MALLOC_FAILED) {
    core::fail<MemoryError>("{}: VkFFT has no memory for its plan", name);
  }
  core::fail<DeviceError>("{}: VkFFT failed with its code {}", name, static_cast<int>(result));
}

/// Plans with ever smaller work-groups, until all the kernels allow theirs.
void initialize(const char* name, VkFFTApplication& application,
                const VkFFTConfiguration& configuration) {
  planning = {*configuration.device};
  for (;;) {
    // It cleans up if it fails.
    os::in_classic_locale([&] { check(name, initializeVkFFT(&application, configuration)); });
    if (!planning.exceeded_limit) return;
    deleteVkFFT(&application);
    application = {};
    const std::size_t limit = *planning.exceeded_limit;
    planning = {planning.device, std::bit_floor(std::min(limit, planning.offered_group / 2))};
    if (planning.offered_group == 0) {
      core::fail<DeviceError>("{}: VkFFT cannot transform this size in work-groups of {} items",
                              name, limit);
    }
  }
}

} // namespace

/// VkFFT keeps pointers to all of these.
struct FftPlan::State {
  cl_command_queue queue;
  FftKind kind;
  cl_device_id device = nullptr;
  cl_context context = nullptr;
  std::uint64_t signal_bytes = 0;
  std::uint64_t spectrum_bytes = 0;
  /// It notices a new buffer only if that is behind a new pointer, so runs take turns.
  std::array<std::array<cl_mem, 2>, 2> buffers{};
  std::size_t runs = 0;
  VkFFTApplication application{};
};

void FftPlan::require_library(const char* /*name*/) {}

FftPlan::FftPlan(const char* name, cl_command_queue queue, const FftKind& kind,
                 std::uint64_t stack_size)
    : state_(std::make_unique<State>(State{queue, kind})) {
  clGetCommandQueueInfo(queue, CL_QUEUE_DEVICE, sizeof(cl_device_id), &state_->device, nullptr);
  clGetCommandQueueInfo(queue, CL_QUEUE_CONTEXT, sizeof(cl_context), &state_->context, nullptr);

  VkFFTConfiguration configuration{};
  std::uint64_t signal_items = 1;
  std::uint64_t spectrum_items = 1;
  for (std::size_t axis = 0; axis < kind.lengths.size(); ++axis) {
    const std::uint64_t length = configuration.size[axis] = kind.lengths[axis];
    configuration.inputBufferStride[axis] = signal_items *= length;
    configuration.bufferStride[axis] = spectrum_items *=
        kind.real && axis == 0 ? length / 2 + 1 : length;
    if (length > 1) configuration.FFTdim = axis + 1;
  }
  const std::uint64_t complex_bytes = kind.doubles ? 16 : 8;
  state_->signal_bytes =
      stack_size * signal_items * (kind.real ? complex_bytes / 2 : complex_bytes);
  state_->spectrum_bytes = stack_size * spectrum_items * complex_bytes;

  configuration.numberBatches = stack_size;
  configuration.doublePrecision = kind.doubles ? 1 : 0;
  (kind.inverse ? configuration.makeInversePlanOnly : configuration.makeForwardPlanOnly) = 1;
  configuration.normalize = kind.divides ? 1 : 0;
  configuration.isInputFormatted = 1;
  configuration.performR2C = kind.real ? 1 : 0;
  configuration.inverseReturnToInputBuffer = kind.real ? 1 : 0;
  // VkFFT would take two real rows as one complex row, so that each got the other's errors and
  // NaNs. That is harmless only where a forward transform goes on to mix the rows anyway.
  configuration.disableMergeSequencesR2C = kind.inverse || configuration.FFTdim == 1 ? 1 : 0;
  configuration.useLUT = 1; // its other way, native_sin, is too coarse
  configuration.device = &state_->device;
  configuration.context = &state_->context;
  configuration.inputBufferSize = &state_->signal_bytes;
  configuration.bufferSize = &state_->spectrum_bytes;
  initialize(name, state_->application, configuration);
  // VkFFT sets these to 2^64 - 1, which then overflows on its way through a double.
  std::ranges::fill(state_->application.configuration.maxComputeWorkGroupCount, 1ULL << 62);
}

FftPlan::~FftPlan() {
  deleteVkFFT(&state_->application);
}

void FftPlan::run(const char* name, cl_mem source, cl_mem target) {
  const FftKind& kind = state_->kind;
  std::array<cl_mem, 2>& buffers = state_->buffers[state_->runs++ % 2];
  buffers = kind.real && kind.inverse ? std::array{target, source} : std::array{source, target};
  VkFFTLaunchParams parameters{};
  parameters.commandQueue = &state_->queue;
  parameters.inputBuffer = &buffers.front();
  parameters.buffer = &buffers.back();
  check(name, VkFFTAppend(&state_->application, kind.inverse ? 1 : -1, &parameters));
}

} // namespace claret::primitives
