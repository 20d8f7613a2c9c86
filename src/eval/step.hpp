// What the planner hands over to be run or described.
#pragma once

#include "eval/reason.hpp"
#include "eval/scheduler.hpp"

namespace claret::evaluation {

/// A node that a step gives a buffer.
struct Output {
  graph::Node* node;
  /// An input that dies in this step, and whose buffer it may take.
  const graph::Node* donor = nullptr;
};

struct Step {
  /// The call that made the value, for error messages.
  const char* name;
  Reason reason;
  /// None for an array that only needs its memory.
  Launches launches;
  std::vector<Output> outputs;

  Reason reason_for(const Launch& launch) const {
    return launch.spec.schedule.split ? Reason::Parts : reason;
  }
};

} // namespace claret::evaluation
