#include "execute/engine.hpp"

#include "execute/plan_cache.hpp"
#include "runtime/stream.hpp"

namespace claret::detail {

Engine::Engine(const Device& device, cl_command_queue queue, const QueueOptions& options)
    : device_(device), traits_(device.info(), options),
      stream_(std::make_unique<runtime::Stream>(
          queue != nullptr ? runtime::QueueInContext::of(queue)
                           : runtime::make_command_queue(device),
          device.info(), traits_.memory_bytes, traits_.staged_transfers)),
      kernels_(std::make_unique<execute::KernelCache>(*stream_, device.info().exact_division)),
      plans_(std::make_unique<execute::PlanCache>()) {
  if (queue != nullptr) stream_->backlog().lose_track();
}

Engine::~Engine() {
  const runtime::Blocking blocking;
  stream_->queue().finish(); // libraries in the caches may have commands in flight
}

Engine::Lock Engine::lock() {
  runtime::enter_driver(); // first, since a fork may have copied the mutex locked
  return Lock(mutex_);
}

} // namespace claret::detail
