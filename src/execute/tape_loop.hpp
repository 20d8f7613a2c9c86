// A loop with a condition, whose step is a tape. It can be a part of another tape.
#pragma once

#include "execute/tape.hpp"

namespace claret::execute {

struct TapeLoop {
  using Forms = std::vector<std::pair<Type, Shape>>;

  /// It has no results, and changes some of its inputs. The first is the tally of lookahead.hpp.
  Tape step;
  /// The type and the shape of each input.
  Forms forms;
  std::int64_t limit;

  NodePtr node_for(std::size_t input, runtime::BufferPtr buffer) const;

  /// Returns a new node for each input that the step writes, and leaves the given buffers as they
  /// are. So it has changed nothing if it throws.
  std::vector<NodePtr> run(Engine& engine, std::span<const runtime::BufferPtr> inputs,
                           std::span<const Scalar> variables);
};

/// Runs a loop on some storages, or on a stand-in adds it to the tape. `write_step` makes the tape
/// of its step.
void run_loop(Engine& engine, std::span<graph::Storage* const> inputs, std::int64_t limit,
              const std::function<Tape(const TapeLoop::Forms&)>& write_step);

} // namespace claret::execute
