#include "runtime/event.hpp"

#include "core/access.hpp"
#include "core/error.hpp"
#include "runtime/process.hpp"
#include "runtime/wait.hpp"

namespace claret {

namespace runtime {

Event to_event(cl::Event event, cl::Event timed) {
  if (event() == nullptr) event = timed;
  if (event() == nullptr) return {};
  return detail::Access::make<Event>(
      make_guarded<detail::EventState>(std::move(event), std::move(timed)));
}

cl_event handle(const Event& event) {
  const auto& state = detail::Access::state(event);
  return state ? state->event() : nullptr;
}

void complete_transfer(const Event& event) {
  if (const auto& state = detail::Access::state(event)) wait(state->event);
}

} // namespace runtime

void Event::wait() const {
  if (!state_) return;
  runtime::enter_driver();
  if (!runtime::wait_unless_interrupted(state_->event)) runtime::throw_interrupted();
}

bool Event::is_complete() const {
  if (!state_) return true;
  runtime::enter_driver();
  return runtime::is_complete(state_->event);
}

EventTimes Event::times() const {
  if (!state_) return {};
  wait();
  const cl::Event& timed = state_->timed() != nullptr ? state_->timed : state_->event;
  const auto stamp = [&](cl_profiling_info stage) {
    cl_ulong nanoseconds = 0;
    const cl_int status = timed.getProfilingInfo(stage, &nanoseconds);
    runtime::check(status, "times: reading a profile, which needs CL_QUEUE_PROFILING_ENABLE,");
    return std::chrono::nanoseconds(nanoseconds);
  };
  return {stamp(CL_PROFILING_COMMAND_QUEUED), stamp(CL_PROFILING_COMMAND_SUBMIT),
          stamp(CL_PROFILING_COMMAND_START), stamp(CL_PROFILING_COMMAND_END)};
}

std::chrono::nanoseconds Event::duration() const {
  const EventTimes stamps = times();
  return stamps.ended - stamps.started;
}

void wait(const std::vector<Event>& events) {
  for (const Event& event : events) event.wait();
}

} // namespace claret
