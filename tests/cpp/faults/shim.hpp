// Stands in for the OpenCL loader's functions, to make them fail and to count what is alive.
#pragma once

#include <string>

namespace shim {

/// Lets this many allocations, builds and enqueues through. The next fails, and with `lasting`, so
/// do all after it.
void arm(int successes, bool lasting);

/// The name of the first call that was made to fail, or nothing if none was.
std::string disarm();

/// References to buffers, events, kernels, programs, queues and contexts that are not yet released.
long references();

} // namespace shim
