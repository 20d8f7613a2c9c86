// Runs a launch that has too much work as several, each of a slice of its work-groups. No group
// waits for another, and a global offset gives each its own number, so no result changes.
#pragma once

#include "runtime/stream.hpp"

#include <optional>

namespace claret::execute {

class Slicer final : runtime::HeldLaunches {
public:
  struct Job {
    const char* name;
    /// Its arguments are set.
    cl::Kernel kernel;
    /// Those of its arguments. The pool may give them up while slices are held.
    std::vector<cl::Buffer> buffers;
    runtime::Activity activity;
    std::int64_t groups;
    std::int64_t group_size;
    std::int64_t groups_per_slice;
    std::int64_t next_group = 0;
  };

  explicit Slicer(runtime::Stream& stream) : stream_(stream) {}
  Slicer(const Slicer&) = delete;
  Slicer& operator=(const Slicer&) = delete;
  ~Slicer() { stream_.hold(nullptr); }

  /// If it throws, nothing has run. The first slice may overwrite an input, so after that there is
  /// no way back. If the driver refuses a later one, the rest are held until the next command.
  void launch(Job job);

private:
  void launch_next_slice(Job& job);
  void release() override;

  runtime::Stream& stream_;
  std::optional<Job> held_;
};

} // namespace claret::execute
