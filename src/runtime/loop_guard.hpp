// Turns a loop that llvmpipe has cut short into an error.
//
// Mesa's llvmpipe gives a work-item 65,535 rounds for all its loops together. Once those are spent,
// every loop ends after one round, and nothing says so. Plans keep well below that, but they cannot
// know every loop. So each of Claret's kernels ends with a loop of two rounds, and raises an alarm
// if it gets only one.
#pragma once

#include "runtime/cl.hpp"

#include <claret/device.hpp>

namespace claret::runtime {

inline bool cuts_loops_short(const DeviceInfo& device) {
  return device.name.starts_with("llvmpipe");
}

/// The source with that loop in each kernel, and a last parameter for the alarm.
std::string with_loop_guards(std::string_view source);

class LoopGuard {
public:
  explicit LoopGuard(const QueueInContext& queue);

  /// Sets the last argument of such a kernel.
  void attach(cl::Kernel kernel) const;
  /// Waits for the launch that was just made, and throws DeviceError if it has raised the alarm.
  void check(std::string_view name) const;

private:
  cl::CommandQueue queue_;
  cl::Buffer alarm_;
};

} // namespace claret::runtime
