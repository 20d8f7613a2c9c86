// Enqueues the commands of plans. It knows nothing of the graph, so that a tape can use it too.
#pragma once

#include "execute/engine.hpp"
#include "execute/kernel_cache.hpp"

namespace claret::execute {

/// A command with all that it needs but its arguments.
struct Command {
  const plan::Command* what;
  /// The call that is to blame for errors.
  const char* name;
  /// These two are for launches only.
  Kernel* kernel = nullptr;
  Reason reason = Reason::Asked;
  /// It keeps `what` and the kernel alive. A command that has none cannot be kept for later.
  std::shared_ptr<const void> owner{};
};

struct Arguments {
  /// In the order in which the command takes them. A launch's fault record follows its buffers.
  std::span<runtime::Buffer* const> buffers;
  /// The struct of numbers of a launch, or those of a primitive's maps one after another.
  std::span<const std::byte> numbers{};
};

void enqueue(Engine& engine, const Command& command, const Arguments& arguments);
/// The same for a command that is not to share a pass over memory.
void enqueue_alone(Engine& engine, const Command& command, const Arguments& arguments);

/// Whether a launch may be held back. Outside code that knows the queue or a buffer would not know
/// to release it, and a profile times each kernel by itself.
bool may_be_put_off(runtime::Stream& stream, const Arguments& arguments);

/// Writes a constant of `type` into a struct of numbers.
void put_constant(std::byte* place, const core::ItemBytes& constant, Type type);

/// A launch's work as far as that can be relied on, for a backlog.
inline double work_of(const Kernel& kernel, const plan::Launch& launch) {
  return kernel.has_open_loops ? runtime::Backlog::unknown : launch.work;
}

} // namespace claret::execute
