// Waiting for a device.
#pragma once

#include "runtime/cl.hpp"

namespace claret::runtime {

/// Waits to the end, as a command that uses the caller's memory needs. Throws if it failed.
void wait(const cl::Event& event);

/// The same, but gives up and returns false if the user interrupts.
bool wait_unless_interrupted(const cl::Event& event);

/// Throws if the command failed.
bool is_complete(const cl::Event& event);

[[noreturn]] void throw_interrupted();

} // namespace claret::runtime
