// Keeping OpenCL drivers out of trouble when the process forks or exits.
//
// A forked child inherits a driver without its threads, and hangs on first use. At exit, a driver
// may lose its statics while a kernel is still being compiled, or before ours are destroyed. So
// queues are drained before any static is destroyed, and after either event nothing is released.
#pragma once

#include <functional>
#include <memory>
#include <utility>

namespace claret::runtime {

/// Call before any use of a driver. Throws DeviceError in a child forked after such a use.
void enter_driver();

/// Throws DeviceError once the process is exiting, when a driver's compiler may be gone.
void enter_compiler();

/// False once the process is exiting, and in a child forked after a driver was used.
bool may_release();

/// Calls `drain` when the process starts to exit, unless this object is gone by then.
class DrainAtExit {
public:
  explicit DrainAtExit(std::function<void()> drain);
  DrainAtExit(const DrainAtExit&) = delete;
  DrainAtExit& operator=(const DrainAtExit&) = delete;
  ~DrainAtExit();
};

/// make_shared for an object that holds OpenCL handles: it is left alone when they must be.
template <class T, class... Args>
std::shared_ptr<T> make_guarded(Args&&... args) {
  return {new T{std::forward<Args>(args)...}, [](const T* object) {
            if (may_release()) delete object;
          }};
}

} // namespace claret::runtime
