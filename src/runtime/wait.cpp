#include "runtime/wait.hpp"

#include "runtime/blocking.hpp"

#include <claret/error.hpp>

#include <chrono>
#include <future>
#include <thread>

namespace claret::runtime {
namespace {

using namespace std::chrono_literals;

/// How often a waiting thread looks for an interrupt.
constexpr auto poll_period = 50ms;

/// GPU drivers call back late, so their own waits spin. A CPU device needs the core instead.
bool should_spin(const cl::Event& event) {
  const cl::CommandQueue queue = query<CL_EVENT_COMMAND_QUEUE>(event);
  return queue() != nullptr &&
         (query<CL_DEVICE_TYPE>(query<CL_QUEUE_DEVICE>(queue)) & CL_DEVICE_TYPE_CPU) == 0;
}

std::future<void> completion_of(cl::Event event) {
  auto promise = std::make_unique<std::promise<void>>();
  std::future<void> future = promise->get_future();
  const auto notify = [](cl_event, cl_int, void* owned) {
    std::unique_ptr<std::promise<void>>(static_cast<std::promise<void>*>(owned))->set_value();
  };
  check(event.setCallback(CL_COMPLETE, notify, promise.get()), "waiting for the device");
  std::ignore = promise.release(); // the callback has it now
  return future;
}

} // namespace

bool is_complete(const cl::Event& event) {
  const cl_int status = query<CL_EVENT_COMMAND_EXECUTION_STATUS>(event);
  if (status < 0) throw_status(status, "a command on the device");
  return status == CL_COMPLETE;
}

void wait(const cl::Event& event) {
  const Blocking blocking;
  const cl_int status = event.wait();
  // If the command failed, its own status says more than the wait's, and is_complete() throws it.
  if (status != CL_SUCCESS && !is_complete(event)) throw_status(status, "waiting for the device");
}

bool wait_unless_interrupted(const cl::Event& event) {
  const Blocking blocking;
  if (interruptible() && !is_complete(event)) {
    const cl::CommandQueue queue = query<CL_EVENT_COMMAND_QUEUE>(event);
    if (queue() != nullptr) queue.flush(); // another library's event may not have been submitted
    const auto end = std::chrono::steady_clock::now() + (should_spin(event) ? poll_period : 0ms);
    while (std::chrono::steady_clock::now() < end) {
      if (is_complete(event)) return true;
      std::this_thread::yield();
    }
    const std::future<void> done = completion_of(event);
    while (done.wait_for(poll_period) != std::future_status::ready && !is_complete(event)) {
      if (interrupted()) return false;
    }
  }
  wait(event);
  return true;
}

void throw_interrupted() {
  throw Interrupted("interrupted while waiting for the device");
}

} // namespace claret::runtime
