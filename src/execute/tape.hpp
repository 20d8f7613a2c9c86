// A tape holds the commands that a compiled function comes to, over numbered buffer slots. It can
// be replayed on any inputs of the same sizes, with no graph and no planning.
#pragma once

#include "execute/commands.hpp"

namespace claret::execute {

/// The engine's lock guards it, and its destruction too.
struct Tape {
  using Slot = std::uint32_t;

  struct Input {
    Slot slot;
    /// Whether the tape changes its items, or takes its buffer for something else.
    bool is_written = false;
  };

  /// A place in a command's numbers that gets the value of a variable.
  struct Blank {
    std::size_t offset;
    std::size_t variable;
    Type type;
    const char* name;
  };

  struct Fault {
    Slot slot;
    const char* name;
  };

  /// What a stored node is made from after a replay.
  struct Result {
    const char* name;
    Type type;
    Shape shape;
    /// There is none for an empty node.
    std::optional<Slot> slot{};
    /// If this is set, the node is simply that of an input which has not been written.
    std::optional<std::size_t> input{};
    std::vector<Fault> faults{};
  };

  /// The state of the arrays at a point where a replay may end.
  struct Outcome {
    std::vector<Result> results;
    /// Each input that has been written, with the result that it now holds.
    std::vector<std::pair<std::size_t, std::size_t>> writes;
  };

  struct Entry {
    Command command;
    /// It keeps what the command points at alive.
    std::shared_ptr<const void> owner;
    std::vector<Slot> slots;
    std::vector<std::byte> numbers;
    std::vector<Blank> blanks;
  };

  /// A wait for fault records, where plain code waits too so that a bad index changes no array.
  struct Check {
    /// How many entries come before it.
    std::size_t position;
    std::vector<Fault> faults;
    Outcome if_failed;
  };

  /// For each slot, the size of the buffer that a replay allocates, or 0 if it is given one.
  std::vector<std::int64_t> bytes;
  std::vector<Input> inputs;
  /// What was uploaded during the recording. No command writes it.
  std::vector<std::pair<Slot, runtime::BufferPtr>> constants;
  std::vector<Entry> entries;
  std::vector<Check> checks;
  Outcome outcome;
};

/// Enqueues the tape's commands, points the written inputs at their new values, and returns a node
/// for each of the outcome's results. No input may be on loan.
///
/// A number that does not fit or a lack of memory is found before anything changes. After a bad
/// index the inputs are as the function had left them at that point.
std::vector<NodePtr> replay(Engine& engine, Tape& tape, std::span<graph::Storage* const> inputs,
                            std::span<const Scalar> variables);

} // namespace claret::execute
