#include "runtime/process.hpp"

#include <claret/error.hpp>

#include <pthread.h>

#include <atomic>
#include <cstdlib>
#include <map>
#include <mutex>

#ifdef __linux__
#include <unistd.h>
#endif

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

bool on_main_thread() {
#ifdef __linux__
  return gettid() == getpid();
#else
  return pthread_main_np() != 0;
#endif
}

/// exit() destroys the calling thread's thread-locals before any static or atexit handler. That is
/// the only hook early enough, since drivers go on creating statics after ours are registered.
struct ExitSentinel {
  ~ExitSentinel() {
    if (on_main_thread()) begin_exit();
  }
};

bool post_sentinel() noexcept {
  thread_local const ExitSentinel sentinel;
  return true;
}

[[maybe_unused]] const bool posted_at_load = post_sentinel();

} // namespace

void enter_driver() {
  if (forked) {
    throw DeviceError("this process was forked after its parent had used OpenCL, and drivers do "
                      "not survive that; fork before the first use, or start the child with exec");
  }
  [[maybe_unused]] static const int watching =
      pthread_atfork(nullptr, nullptr, [] { forked = true; });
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
  thread_local const ExitSentinel sentinel;
  // This covers exit() being called from another thread.
  [[maybe_unused]] static const int registered = std::atexit(begin_exit);
  const std::lock_guard lock(drains().mutex);
  drains().by_owner.emplace(this, std::move(drain));
}

DrainAtExit::~DrainAtExit() {
  const std::lock_guard lock(drains().mutex);
  drains().by_owner.erase(this);
}

} // namespace claret::runtime
