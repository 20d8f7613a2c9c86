#include "interop/queue.hpp"

#include "execute/tiers.hpp"
#include "interop/profile.hpp"
#include "ops/logger.hpp"
#include "ops/state.hpp"
#include "runtime/event.hpp"
#include "runtime/stream.hpp"

#include <algorithm>
#include <map>
#include <mutex>

namespace claret {
namespace {

/// Never destroyed, since arrays in static storage may need it until the very end.
struct Registry {
  std::recursive_mutex mutex;
  std::optional<Queue> default_queue;
  /// Those of the other devices.
  std::vector<Queue> device_queues;
  /// Two engines on one command queue would not see each other's pending work.
  std::map<cl_command_queue, std::weak_ptr<detail::Engine>> engines;

  static Registry& instance() {
    runtime::enter_driver();
    static auto* const registry = new Registry;
    return *registry;
  }
};

/// The lock for a call that concerns the queue itself, which no replay would repeat.
detail::Engine::Lock lock_directly(const char* name, detail::Engine& engine) {
  ops::cannot_replay(name, "cannot use its queue directly");
  return engine.lock();
}

void finish_builds_of(detail::Engine& engine) {
  std::vector<runtime::BuildPtr> builds;
  {
    const auto lock = lock_directly("finish_builds", engine);
    builds = engine.tiers().unfinished();
  }
  engine.stream().builder().finish_unless_interrupted(builds);
}

} // namespace

ops::EnginePtr interop::engine_on(const Device& device, cl_command_queue queue,
                                  const QueueOptions& options) {
  Registry& registry = Registry::instance();
  const runtime::Lock lock(registry.mutex);
  follow_trace_variable();
  std::erase_if(registry.engines, [](const auto& entry) { return entry.second.expired(); });
  if (const auto known = registry.engines.find(queue); known != registry.engines.end()) {
    if (ops::EnginePtr engine = known->second.lock()) return engine;
  }
  ops::EnginePtr engine = runtime::make_guarded<detail::Engine>(device, queue, options);
  registry.engines[engine->stream().queue()()] = engine;
  return engine;
}

Queue::Queue(const Device& device, const QueueOptions& options)
    : state_(interop::engine_on(device, nullptr, options)) {}

const Device& Queue::device() const {
  return state_->device();
}
DType Queue::default_float() const {
  return state_->traits().target.doubles ? float64 : float32;
}
void Queue::finish() const {
  {
    const auto lock = state_->lock();
    state_->stream().release_held();
  }
  state_->stream().finish();
}

void Queue::finish_builds() const {
  finish_builds_of(*state_);
}

Event Queue::marker() const {
  const auto lock = lock_directly("marker", *state_);
  return runtime::to_event(state_->stream().marker());
}

Stats Queue::stats() const {
  const auto lock = lock_directly("stats", *state_);
  return state_->stream().stats();
}

void Queue::reset_peak() const {
  const auto lock = lock_directly("reset_peak", *state_);
  state_->stream().pool().reset_peak();
}

void Queue::trim() const {
  const auto lock = lock_directly("trim", *state_);
  state_->stream().transfers().drop_spare();
  state_->stream().pool().trim();
}

std::size_t Queue::memory_limit() const {
  const auto lock = lock_directly("memory_limit", *state_);
  return static_cast<std::size_t>(state_->stream().pool().limit());
}

void Queue::set_memory_limit(std::size_t bytes) const {
  const auto lock = lock_directly("set_memory_limit", *state_);
  state_->stream().pool().set_limit(
      static_cast<std::int64_t>(std::min(bytes, device().info().memory_bytes)));
}

Queue default_queue() {
  Registry& registry = Registry::instance();
  const runtime::Lock lock(registry.mutex);
  if (!registry.default_queue) registry.default_queue = Queue(default_device());
  return *registry.default_queue;
}

Queue default_queue(const Device& device) {
  Registry& registry = Registry::instance();
  const runtime::Lock lock(registry.mutex);
  if (registry.default_queue ? registry.default_queue->device() == device
                             : default_device() == device) {
    return default_queue();
  }
  const auto found = std::ranges::find(registry.device_queues, device, &Queue::device);
  return found != registry.device_queues.end() ? *found
                                               : registry.device_queues.emplace_back(device);
}

void finish_builds() {
  Registry& registry = Registry::instance();
  std::vector<ops::EnginePtr> engines;
  {
    const runtime::Lock lock(registry.mutex);
    for (const auto& [queue, engine] : registry.engines) engines.push_back(engine.lock());
  }
  for (const ops::EnginePtr& engine : engines) {
    if (engine) finish_builds_of(*engine);
  }
}

void set_default_queue(const Queue& queue) {
  ops::cannot_replay("set_default_queue", "cannot change the default queue");
  Registry& registry = Registry::instance();
  const runtime::Lock lock(registry.mutex);
  registry.default_queue = queue;
}

} // namespace claret
