#include "execute/slicer.hpp"

#include "runtime/quirks.hpp"

#include <claret/error.hpp>

#include <algorithm>

namespace claret::execute {

void Slicer::launch(Job job) {
  launch_next_slice(job);
  held_ = std::move(job);
  try {
    release();
  } catch (const Error&) {
    stream_.hold(this);
  }
}

void Slicer::launch_next_slice(Job& job) {
  const auto items = [&](std::int64_t groups) {
    return static_cast<std::size_t>(groups * job.group_size);
  };
  const std::int64_t left = job.groups - job.next_group;
  const bool next_is_in_reach =
      (job.next_group + job.groups_per_slice + 1) * job.group_size <= runtime::offset_limit;
  const std::int64_t groups = next_is_in_reach ? std::min(job.groups_per_slice, left) : left;
  // Its work is left unknown, which flushes it. A watchdog times all that is sent together.
  const runtime::WorkSize size{items(groups), items(1), items(job.next_group)};
  stream_.launch_generated(job.name, job.kernel, size, [&] {
    runtime::Activity activity = job.activity;
    if (job.next_group > 0) activity.bytes = 0; // the first slice has counted them all
    return activity;
  });
  job.next_group += groups;
}

void Slicer::release() {
  // A signal's handler may call Claret while a slice waits, and must not find this job here.
  std::optional<Job> job = std::exchange(held_, std::nullopt);
  try {
    while (job && job->next_group < job->groups) launch_next_slice(*job);
  } catch (...) {
    held_ = std::move(job);
    throw;
  }
}

} // namespace claret::execute
