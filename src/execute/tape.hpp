// A tape holds the commands that a compiled function comes to, over numbered buffer slots. It can
// be replayed on any inputs of the same sizes, with no graph and no planning.
#pragma once

#include "execute/commands.hpp"
#include "execute/faults.hpp"

#include <algorithm>

namespace claret::execute {

struct TapeLoop;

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

  /// The state of the arrays after a replay.
  struct Outcome {
    std::vector<Result> results;
    /// Each input that has been written, with the result that it now holds.
    std::vector<std::pair<std::size_t, std::size_t>> writes;
  };

  struct Entry {
    Command command;
    std::vector<Slot> slots;
    std::vector<std::byte> numbers;
    std::vector<Blank> blanks;
    /// The places in `slots` of the values that nothing reads afterwards.
    std::vector<std::size_t> endings{};
  };

  /// A wait for fault records, where plain code waits too so that a bad index changes no array.
  /// No entry before the last check changes an input.
  struct Check {
    /// How many entries come before it.
    std::size_t position;
    std::vector<Fault> faults;
    /// A loop with a condition waits too, and may fail. These are the slots of its inputs, and then
    /// those of its results.
    std::shared_ptr<TapeLoop> loop{};
    std::vector<Slot> slots{};
  };

  bool writes_inputs() const { return std::ranges::any_of(inputs, &Input::is_written); }

  /// For each slot, the size of the buffer that a replay allocates, or 0 if it is given one.
  std::vector<std::int64_t> bytes;
  std::vector<Input> inputs;
  /// The stored nodes of what the function has uploaded. No command writes them.
  std::vector<std::pair<Slot, NodePtr>> constants;
  std::vector<Entry> entries;
  std::vector<Check> checks;
  Outcome outcome;
};

/// One run of a tape. It must live under the engine's lock.
class Replay {
public:
  /// If there is a list of `unseen` faults, the checks add their records to it and do not wait.
  Replay(Engine& engine, Tape& tape, Faults* unseen = nullptr)
      : engine_(engine), tape_(tape), unseen_(unseen) {}

  /// Does all that can fail for a number that does not fit, a lack of memory or a check, and
  /// changes no input. None of those may be on loan.
  void begin(std::span<graph::Storage* const> inputs, std::span<const Scalar> variables);

  /// Enqueues the rest of the commands, points the written inputs at their new values, and returns
  /// a node for each of the outcome's results.
  std::vector<NodePtr> finish();

private:
  void prepare_inputs();
  void bind_buffers();
  void run_until(std::size_t end);
  void run_loop(const Tape::Check& check, std::span<const Scalar> variables);
  Faults records_of(const std::vector<Tape::Fault>& faults) const;
  NodePtr node_for(const Tape::Result& result) const;

  Engine& engine_;
  Tape& tape_;
  Faults* unseen_;
  std::span<graph::Storage* const> inputs_;
  std::size_t position_ = 0;
  /// The fault records of the inputs, which pass to all the results.
  Faults inherited_;
  std::vector<runtime::BufferPtr> buffers_;
  std::vector<runtime::Buffer*> arguments_;
};

} // namespace claret::execute
