#include "runtime/process.hpp"

#include "os/process.hpp"

#include <claret/error.hpp>

#include <atomic>
#include <map>
#include <mutex>

namespace claret::runtime {
namespace {

std::atomic<bool> forked = false;
std::atomic<bool> exiting = false;

struct Drains {
  std::mutex mutex;
  std::map<const DrainAtExit*, std::function<void()>> by_owner;
};

Drains& drains() {
  static auto* const instance = new Drains; // never destroyed: it is used during exit
  return *instance;
}

void begin_exit() {
  if (forked || exiting.exchange(true)) return;
  const std::lock_guard lock(drains().mutex);
  for (const auto& [owner, drain] : drains().by_owner) drain();
}

bool watch_for_forks() {
  os::after_fork([] { forked = true; });
  return true;
}

bool watch_for_exit() {
  os::at_exit(begin_exit);
  return true;
}

bool post_sentinel() noexcept {
  thread_local const os::ExitSentinel sentinel(begin_exit);
  return true;
}

[[maybe_unused]] const bool posted_at_load = post_sentinel();

} // namespace

void enter_driver() {
  if (forked) {
    throw DeviceError("this process was forked after its parent had used OpenCL, and drivers do "
                      "not survive that; fork before the first use, or start the child with exec");
  }
  [[maybe_unused]] static const bool is_watching = watch_for_forks();
}

void enter_compiler() {
  if (!exiting) return;
  throw DeviceError("a kernel cannot be built while the process exits; call finish() on the array "
                    "before main returns");
}

bool may_release() {
  return !forked && !exiting;
}

DrainAtExit::DrainAtExit(std::function<void()> drain) {
  // Thread-locals are destroyed in reverse order. This one is younger than those that the driver
  // has made so far, so draining can still use them. It also covers a library that another thread
  // loaded.
  thread_local const os::ExitSentinel sentinel(begin_exit);
  // This covers exit() being called from another thread.
  [[maybe_unused]] static const bool is_watching = watch_for_exit();
  const std::lock_guard lock(drains().mutex);
  drains().by_owner.emplace(this, std::move(drain));
}

DrainAtExit::~DrainAtExit() {
  const std::lock_guard lock(drains().mutex);
  drains().by_owner.erase(this);
}

} // namespace claret::runtime
