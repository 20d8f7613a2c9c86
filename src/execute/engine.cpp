#include "execute/engine.hpp"

#include "core/error.hpp"
#include "execute/batcher.hpp"
#include "execute/plan_cache.hpp"
#include "execute/slicer.hpp"
#include "execute/stager.hpp"
#include "runtime/stream.hpp"

namespace claret::detail {

Engine::Engine(const Device& device, cl_command_queue queue, const QueueOptions& options)
    : device_(device), traits_(device.info(), options),
      stream_(std::make_unique<runtime::Stream>(
          queue != nullptr ? runtime::QueueInContext::of(queue)
                           : runtime::make_command_queue(device),
          device.info(), traits_.memory_bytes, traits_.staged_transfers)),
      kernels_(std::make_unique<execute::KernelCache>(device.info().exact_division)),
      plans_(std::make_unique<execute::PlanCache>()),
      interpreter_(std::make_unique<execute::Interpreter>(*stream_, *kernels_, traits_)),
      tiers_(std::make_unique<execute::Tiers>(*stream_, *interpreter_, traits_)),
      batcher_(std::make_unique<execute::Batcher>(*stream_, *kernels_, *tiers_, traits_)),
      slicer_(std::make_unique<execute::Slicer>(*stream_)),
      stager_(std::make_unique<execute::Stager>(*this)) {
  if (queue != nullptr) stream_->backlog().lose_track();
}

Engine::Engine(std::shared_ptr<Engine> original)
    : original_(std::move(original)), device_(original_->device_), traits_(original_->traits_) {}

Engine::~Engine() {
  if (original_) return;
  // Nothing can see the results of the launches that these four hold.
  stager_.reset();
  interpreter_.reset();
  batcher_.reset();
  slicer_.reset();
  const runtime::Blocking blocking;
  stream_->finish_quietly(); // libraries in the caches may have commands in flight
}

Engine::Lock Engine::lock() {
  runtime::enter_driver(); // first, since a fork may have copied the mutex locked
  return Lock(real().mutex_);
}

void Engine::finish_unlocked(std::span<const runtime::BuildPtr> builds) {
  const runtime::Unlocked unlocked(mutex_);
  stream_->builder().finish(builds);
}

runtime::Stream& Engine::stream() {
  require_items("queue");
  return *stream_;
}

void Engine::require_items(const char* name) const {
  if (!original_) return;
  core::fail<ValueError>(
      "{}: this array has no items, since it was made inside a compiled function "
      "and not returned",
      name);
}

} // namespace claret::detail
