// Following work that has been handed to a device.
#pragma once

#include <claret/detail.hpp>
#include <claret/export.hpp>

#include <chrono>
#include <memory>
#include <vector>

namespace claret {

/// When a command reached each stage, on the device's clock.
struct EventTimes {
  std::chrono::nanoseconds queued{};
  std::chrono::nanoseconds submitted{};
  std::chrono::nanoseconds started{};
  std::chrono::nanoseconds ended{};
};

/// A command in a queue. A default Event stands for no work and is complete.
class CLARET_API Event {
public:
  Event() = default;

  /// Blocks until the command has finished. Throws DeviceError if it failed.
  void wait() const;
  /// Returns whether the command has finished, without waiting for it.
  bool is_complete() const;

  /// Waits for the command, and returns the times at which it reached each stage.
  EventTimes times() const;
  /// Waits for the command, and returns how long it ran.
  std::chrono::nanoseconds duration() const;

private:
  friend detail::Access;
  explicit Event(std::shared_ptr<const detail::EventState> state) : state_(std::move(state)) {}

  std::shared_ptr<const detail::EventState> state_;
};

/// Blocks until all the commands have finished.
CLARET_API void wait(const std::vector<Event>& events);

/// Options of a kernel launch or an asynchronous transfer.
struct EnqueueOptions {
  /// Commands that must finish first. Those of another context are waited for on the host.
  std::vector<Event> wait_for{};
};

} // namespace claret
