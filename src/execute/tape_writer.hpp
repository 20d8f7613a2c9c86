// Writes a tape. While it lives, a stand-in engine evaluates its graph as any engine does, but its
// buffers are placeholders and its commands come here instead of going to the device.
#pragma once

#include "execute/description.hpp"
#include "execute/faults.hpp"
#include "execute/tape.hpp"

namespace claret::execute {

/// It must be made, used and destroyed under the engine's lock.
class TapeWriter {
public:
  struct Options {
    /// Whether only the shapes of the results matter. Nothing is then planned or built.
    bool is_rehearsal = false;
    bool describes = false;
    /// The inputs keep their first items until so many checks have passed.
    std::size_t checks_before_writes = 0;
    /// If it is the step of a loop on another tape, it adds to that one's description.
    TapeWriter* outer = nullptr;
  };

  TapeWriter(Engine& stand_in, const Options& options);
  TapeWriter(const TapeWriter&) = delete;
  TapeWriter& operator=(const TapeWriter&) = delete;
  ~TapeWriter();

  /// A storage that stands for the next of the inputs that each replay is given.
  std::shared_ptr<graph::Storage> add_input(Type type, const Shape& shape);
  /// A value that stands for the items that a real node has now.
  Value add_constant(const NodePtr& stored);
  runtime::BufferPtr add_buffer(std::int64_t bytes);

  void add(const Command& command, const Arguments& arguments, std::vector<Tape::Blank> blanks);
  void add_check(const Faults& faults);
  /// Returns a node for each input that the loop writes.
  std::vector<NodePtr> add_loop(const std::shared_ptr<TapeLoop>& loop,
                                std::span<const runtime::BufferPtr> inputs);

  /// Evaluates these nodes and the inputs, and gives up the tape. The first results of its outcome
  /// are those of the nodes, which must be distinct.
  Tape finish(std::vector<NodePtr> nodes);

  bool is_rehearsal() const { return options_.is_rehearsal; }
  std::string describe() const;

  /// If there is one, each plan is added to it.
  std::shared_ptr<Description> description;

private:
  struct Input {
    std::shared_ptr<graph::Storage> storage;
    /// It is not held, so that its buffer can be reused once the storage has moved on.
    std::weak_ptr<Node> first_value;
    /// The same node, while the storage is provisional.
    NodePtr kept{};

    bool is_written() const {
      return storage->was_written_in_place || storage->value != first_value.lock();
    }
  };

  NodePtr add_given_node(const char* name, Type type, const Shape& shape);
  void add(Tape::Check check);
  void allow_writes();
  Tape::Outcome outcome_of(std::vector<NodePtr> nodes);
  Tape::Result result_of(const NodePtr& node) const;

  Engine& engine_;
  Options options_;
  Tape tape_;
  std::vector<Input> inputs_;
  /// These are held, so that nothing reuses their buffers.
  std::vector<NodePtr> constants_;
};

} // namespace claret::execute
