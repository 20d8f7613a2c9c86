// The OpenCL event behind an Event.
#pragma once

#include "runtime/cl.hpp"

#include <claret/event.hpp>

namespace claret::detail {

struct EventState {
  cl::Event event;
  /// The command whose times are reported, if `event` also covers work that follows it.
  cl::Event timed;
};

} // namespace claret::detail

namespace claret::runtime {

/// Null events give an Event that stands for no work.
Event to_event(cl::Event event, cl::Event timed = {});

/// Null for an Event that stands for no work.
cl_event handle(const Event& event);

/// Waits for a command that uses the caller's memory, so that nothing may cut the wait short.
void complete_transfer(const Event& event);

} // namespace claret::runtime
