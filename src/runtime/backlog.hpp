// An estimate of the work that a command queue may still hold.
//
// A wait that a user can interrupt needs an event, which on NVIDIA doubles the time of a small
// launch. Where all that is queued is known to be brief, a plain wait does as well.
#pragma once

#include "runtime/cl.hpp"

#include <atomic>

namespace claret::runtime {

/// Thread-safe. Work is counted roughly in additions, or bytes moved.
class Backlog {
public:
  /// The work of a command that may take any time.
  static constexpr double unknown = 1e300;

  explicit Backlog(std::size_t compute_units);

  void add(double work);
  /// From now on outside code may enqueue anything.
  void lose_track() { shared_ = true; }
  bool is_shared() const { return shared_; }
  bool is_brief() const { return !shared_ && added_ - done_ < brief_; }

  /// Waits for the queue. Unless its work is brief, an interrupt ends that with Interrupted.
  void finish(const cl::CommandQueue& queue);

private:
  std::uint64_t brief_;
  /// Running totals, which may wrap.
  std::atomic<std::uint64_t> added_ = 0;
  std::atomic<std::uint64_t> done_ = 0;
  std::atomic<bool> shared_ = false;
};

} // namespace claret::runtime
