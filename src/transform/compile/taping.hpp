// Makes the tape of a recording, by running its program on a stand-in engine.
#pragma once

#include "transform/compile/recording.hpp"
#include "transform/program.hpp"

#include <set>

namespace claret::transform {

/// One call of a compiled function, as it was logged.
struct LoggedCall {
  const Program& program;
  std::span<const Array> arguments;
  /// The storages that it has reached other than through its arguments.
  const std::set<const graph::Storage*>& captured;
  std::span<const View> results;
};

/// Sets the recording's tape, inputs, aliases and outputs. If `explanation` is given, it gets the
/// description of the tape.
void add_tape(Recording& recording, const LoggedCall& call, std::string* explanation);

} // namespace claret::transform
