// The kernel that clears buffers.
//
// clEnqueueFillBuffer cannot be relied on for that. Apple's may leave the old contents, and
// NVIDIA's hangs or fails from 2 GiB on some models.
#pragma once

#include "runtime/builder.hpp"

namespace claret::runtime {

class Zeroing {
public:
  /// The arguments of clEnqueueNDRangeKernel.
  struct Launch {
    cl::Kernel kernel;
    std::size_t work_items;
    std::size_t group_size;
  };

  Zeroing(Builder& builder, cl::Device device, bool is_cpu)
      : builder_(builder), device_(std::move(device)), is_cpu_(is_cpu) {}

  /// Sets the kernel's arguments, after it has built the kernel if this is its first use.
  Launch prepare(cl_mem target, std::size_t bytes);

private:
  Builder& builder_;
  cl::Device device_;
  bool is_cpu_;
  cl::Kernel kernel_;
  std::size_t group_size_ = 1;
};

} // namespace claret::runtime
