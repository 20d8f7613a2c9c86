// Reports what one queue does to the profiles that are running.
#pragma once

#include "runtime/activity.hpp"
#include "runtime/cl.hpp"

namespace claret::runtime {

using Clock = std::chrono::steady_clock;

/// Whether any profile is running. While none is, nothing need be described.
bool profiling();

/// Starts or stops reporting to a profile.
void subscribe(const std::shared_ptr<detail::ProfileState>& profile);
void unsubscribe(const std::shared_ptr<detail::ProfileState>& profile);

class Timeline {
public:
  /// `is_timed` says whether the queue's events have times.
  Timeline(std::string device, bool is_timed);

  /// A command that has just been enqueued. If `after` is given, the work is all that lies between
  /// the ends of the two.
  void record(const Activity& activity, const cl::Event& command,
              const cl::Event& after = {}) const;
  /// Work on the host that has just ended.
  void record(const Activity& activity, Clock::time_point start) const;

private:
  std::string device_;
  bool is_timed_;
  /// Queues are numbered from 1.
  int number_;
};

/// Records its own lifetime as a build.
class HostActivity {
public:
  HostActivity(const Timeline& timeline, std::string_view name, const char* what)
      : ops(what), timeline_(timeline), name_(name) {}
  HostActivity(const HostActivity&) = delete;
  HostActivity& operator=(const HostActivity&) = delete;
  ~HostActivity();

  const char* ops;

private:
  const Timeline& timeline_;
  std::string_view name_;
  Clock::time_point start_ = Clock::now();
};

} // namespace claret::runtime
