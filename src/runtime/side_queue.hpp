// A second command queue, whose transfers run while the first one's kernels do.
#pragma once

#include "runtime/transfer.hpp"

namespace claret::runtime {

/// Nothing orders the two queues, so no unfinished command of the first may use a transfer's
/// buffer. Each transfer has ended when its call returns or throws. Not thread-safe.
class SideQueue {
public:
  SideQueue(const cl::CommandQueue& first, const Timeline& timeline, const DeviceInfo& device,
            bool staged);

  void upload(cl_mem target, std::span<const std::byte> source);
  void download(cl_mem source, std::span<std::byte> target);

private:
  template <class Transfer>
  void complete(const Transfer& transfer);

  cl::CommandQueue queue_;
  Backlog backlog_;
  Transfers transfers_;
};

} // namespace claret::runtime
