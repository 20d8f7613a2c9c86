#include "runtime/side_queue.hpp"

#include "runtime/blocking.hpp"
#include "runtime/wait.hpp"

namespace claret::runtime {

SideQueue::SideQueue(const cl::CommandQueue& first, const Timeline& timeline,
                     const DeviceInfo& device, bool staged)
    : queue_(create<cl::CommandQueue>("making a queue for transfers",
                                      query<CL_QUEUE_CONTEXT>(first), query<CL_QUEUE_DEVICE>(first),
                                      cl_command_queue_properties{CL_QUEUE_PROFILING_ENABLE})),
      backlog_(device.compute_units), transfers_(queue_, backlog_, timeline, device, staged) {}

void SideQueue::upload(cl_mem target, std::span<const std::byte> source) {
  complete([&] { return transfers_.upload(target, 0, source); });
}

void SideQueue::download(cl_mem source, std::span<std::byte> target) {
  complete([&] { return transfers_.download(source, 0, target); });
}

template <class Transfer>
void SideQueue::complete(const Transfer& transfer) {
  const Blocking blocking;
  try {
    if (const cl::Event last = transfer(); last() != nullptr) wait(last);
    check(queue_.finish(), "waiting for a transfer");
  } catch (...) {
    queue_.finish();
    throw;
  }
}

} // namespace claret::runtime
