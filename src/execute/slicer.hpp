// Runs a launch that has too much work as several, each of a slice of its work-groups. No group
// waits for another, and a global offset gives each its own number, so no result changes.
#pragma once

#include "execute/engine.hpp"
#include "plan/work.hpp"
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

/// A launch of a generated kernel whose arguments are set.
struct WholeLaunch {
  const char* name;
  const cl::Kernel& kernel;
  std::int64_t groups;
  std::int64_t group_size;
  double work;
  /// Whether that work is only a guess.
  bool has_open_loops = false;
};

/// Makes it, in slices if it has too much work. Only then is `list_buffers()` asked for its
/// buffers.
template <class ListBuffers, class Describe>
void launch_in_slices(Engine& engine, const WholeLaunch& launch, const ListBuffers& list_buffers,
                      const Describe& describe) {
  const std::int64_t slice = plan::groups_per_slice(launch.groups, launch.work, engine.traits());
  if (slice < launch.groups) {
    std::vector<cl::Buffer> retained;
    for (cl_mem buffer : list_buffers()) retained.emplace_back(buffer, true);
    return engine.slicer().launch({launch.name, launch.kernel, std::move(retained), describe(),
                                   launch.groups, launch.group_size, slice});
  }
  engine.stream().launch_generated(
      launch.name, launch.kernel,
      {static_cast<std::size_t>(launch.groups * launch.group_size),
       static_cast<std::size_t>(launch.group_size), cl::NullRange,
       launch.has_open_loops ? runtime::Backlog::unknown : launch.work},
      describe);
}

} // namespace claret::execute
