#include "runtime/wait.hpp"

#include "runtime/blocking.hpp"

#include <claret/error.hpp>

#include <chrono>
#include <future>
#include <thread>

namespace claret::runtime {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

/// How often a waiting thread looks for an interrupt.
constexpr auto poll_period = 50ms;

/// A wait that cannot count on a callback ends late by at most one part in this many.
constexpr int lateness_share = 128;

/// GPU drivers call back up to 20 ms late, so their own waits spin. A CPU device needs the core.
bool calls_back_late(const cl::Event& event) {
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
    const bool is_late = calls_back_late(event);
    const Clock::time_point start = Clock::now();
    while (is_late && Clock::now() < start + poll_period) {
      if (is_complete(event)) return true;
      std::this_thread::yield();
    }
    const std::future<void> done = completion_of(event);
    for (Clock::time_point looked = start; !is_complete(event);) {
      const Clock::duration nap = is_late ? (Clock::now() - start) / lateness_share : poll_period;
      if (done.wait_for(std::min<Clock::duration>(nap, poll_period)) == std::future_status::ready)
        break;
      if (Clock::now() - looked < poll_period) continue;
      if (interrupted()) return false;
      looked = Clock::now();
    }
  }
  wait(event);
  return true;
}

void throw_interrupted() {
  throw Interrupted("interrupted while waiting for the device");
}

} // namespace claret::runtime
