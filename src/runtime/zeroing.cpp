#include "runtime/zeroing.hpp"

#include "runtime/device.hpp"

#include <algorithm>

namespace claret::runtime {
namespace {

constexpr const char* zeroing_source = R"(
kernel void zero(global uint4* vectors, ulong bytes, ulong span) {
  const ulong whole = bytes / sizeof(uint4), first = get_global_id(0) * span;
  for (ulong k = first; k < min(first + span, whole); ++k) vectors[k] = (uint4)0;
  if (first > 0) return;
  for (ulong k = whole * sizeof(uint4); k < bytes; ++k) ((global uchar*)vectors)[k] = 0;
}
)";

/// A GPU's work-item clears one vector, in groups of this size. A CPU's is a group by itself, and
/// clears enough vectors to be worth waking a thread for.
constexpr std::size_t gpu_zeroing_group = 256;
constexpr std::size_t cpu_zeroing_span = 4096;

} // namespace

Zeroing::Launch Zeroing::prepare(cl_mem target, std::size_t bytes) {
  if (kernel_() == nullptr) {
    const cl::Program program =
        builder_.build_now({{"zero", "the kernel that clears buffers"}, zeroing_source, ""});
    const auto kernel = create<cl::Kernel>("creating a kernel", program, "zero");
    if (!is_cpu_) group_size_ = std::min(gpu_zeroing_group, work_group_limit(kernel, device_));
    kernel_ = kernel;
  }
  const std::size_t span = is_cpu_ ? cpu_zeroing_span : 1;
  const char* const doing = "setting a kernel's argument";
  check(kernel_.setArg(0, sizeof(cl_mem), &target), doing);
  check(kernel_.setArg(1, cl_ulong{bytes}), doing);
  check(kernel_.setArg(2, cl_ulong{span}), doing);
  const std::size_t group_bytes = group_size_ * span * sizeof(cl_uint4);
  return {kernel_, (bytes + group_bytes - 1) / group_bytes * group_size_, group_size_};
}

} // namespace claret::runtime
