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

/// Buffers that are mapped into host memory. A GPU sees what the host wrote only after the unmap.
long mappings();

/// Makes the driver as strict as the specification allows. It always refuses a context whose last
/// reference has been released, and like Apple's driver it ignores a fill that has no event.
struct Strictness {
  /// What each kernel reports, and enforces, as its largest work-group. 0 leaves that to the
  /// driver.
  std::size_t group_limit = 0;
  /// A program whose source has this text does not build, unless it is empty.
  std::string unbuildable{};
  /// What each device reports as its version, if not empty.
  std::string version{};

  /// What the launches have done: the most arguments, and whether any had a buffer and its part.
  unsigned most_arguments = 0;
  bool saw_buffer_with_its_part = false;
  /// How many programs have been refused for that text.
  int refused_builds = 0;
};

Strictness& strictness();

} // namespace shim
