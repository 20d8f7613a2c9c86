#include "execute/tape.hpp"

#include "core/recycler.hpp"
#include "execute/evaluation.hpp"
#include "execute/faults.hpp"
#include "execute/memory.hpp"
#include "execute/write.hpp"

#include <claret/error.hpp>

#include <algorithm>

namespace claret::execute {
namespace {

class Replay {
public:
  Replay(Engine& engine, const Tape& tape, std::span<graph::Storage* const> inputs)
      : engine_(engine), tape_(tape), inputs_(inputs) {}

  void prepare_inputs() {
    {
      std::vector<NodePtr> pending;
      for (const graph::Storage* input : inputs_) {
        if (input->value->kind != NodeKind::Stored) pending.push_back(input->value);
      }
      if (!pending.empty()) evaluate(engine_, pending, Reason::Consumed);
    }
    // A bad index behind an input must not reach an array that is written.
    for (const graph::Storage* input : inputs_) {
      if (!input->value->unchecked) continue;
      if (std::ranges::any_of(tape_.inputs, &Tape::Input::is_written)) {
        raise_faults(engine_, *input->value);
      } else {
        inherit_faults(engine_, inherited_, *input->value);
      }
    }
    for (std::size_t k = 0; k < inputs_.size(); ++k) {
      const NodePtr& node = inputs_[k]->value;
      if (!tape_.inputs[k].is_written || node.use_count() == 1) continue;
      prepare_write(engine_, *inputs_[k], core::Layout::dense(node->bytes()), Type::UInt8);
    }
  }

  void bind_buffers() {
    buffers_.reserve(tape_.bytes.size());
    for (const std::int64_t bytes : tape_.bytes)
      buffers_.push_back(bytes > 0 ? allocate_scratch(engine_, bytes, "compile") : nullptr);
    for (std::size_t k = 0; k < inputs_.size(); ++k)
      buffers_[tape_.inputs[k].slot] = inputs_[k]->value->buffer;
    for (const auto& [slot, buffer] : tape_.constants) buffers_[slot] = buffer;
  }

  std::vector<NodePtr> run() {
    std::size_t position = 0;
    for (const Tape::Check& check : tape_.checks) {
      while (position < check.position) run(tape_.entries[position++]);
      Faults faults = records_of(check.faults);
      try {
        const runtime::Uninterrupted uninterrupted;
        raise_faults(engine_.stream(), faults);
      } catch (const IndexError&) {
        conclude(check.if_failed);
        throw;
      } catch (const ValueError&) {
        conclude(check.if_failed);
        throw;
      }
    }
    while (position < tape_.entries.size()) run(tape_.entries[position++]);
    return conclude(tape_.outcome);
  }

private:
  void run(const Tape::Entry& entry) {
    arguments_.resize(entry.slots.size());
    for (std::size_t k = 0; k < arguments_.size(); ++k)
      arguments_[k] = buffers_[entry.slots[k]].get();
    // A library may wait for the device, and Ctrl-C must not end a replay halfway.
    std::optional<runtime::Uninterrupted> uninterrupted;
    if (entry.command.kernel == nullptr) uninterrupted.emplace();
    enqueue(engine_, entry.command, {arguments_, entry.numbers});
  }

  Faults records_of(const std::vector<Tape::Fault>& faults) const {
    Faults records = inherited_;
    for (const auto& [slot, name] : faults) {
      records.push_back(
          std::make_shared<graph::FaultRecord>(graph::FaultRecord{buffers_[slot], name}));
    }
    return records;
  }

  NodePtr node_for(const Tape::Result& result) const {
    if (result.input) return inputs_[*result.input]->value;
    NodePtr node =
        core::make_recycled<Node>(result.name, NodeKind::Unset, result.type, result.shape);
    if (!result.slot) return node;
    node->faults = records_of(result.faults);
    node->become_stored(buffers_[*result.slot]);
    return node;
  }

  std::vector<NodePtr> conclude(const Tape::Outcome& outcome) const {
    std::vector<NodePtr> nodes;
    nodes.reserve(outcome.results.size());
    for (const Tape::Result& result : outcome.results) nodes.push_back(node_for(result));
    for (const auto& [input, result] : outcome.writes)
      repoint(engine_, *inputs_[input], nodes[result]);
    return nodes;
  }

  Engine& engine_;
  const Tape& tape_;
  std::span<graph::Storage* const> inputs_;
  /// The fault records of the inputs, which pass to all the results.
  Faults inherited_;
  std::vector<runtime::BufferPtr> buffers_;
  std::vector<runtime::Buffer*> arguments_;
};

} // namespace

std::vector<NodePtr> replay(Engine& engine, Tape& tape, std::span<graph::Storage* const> inputs,
                            std::span<const Scalar> variables) {
  for (Tape::Entry& entry : tape.entries) {
    for (const auto& [offset, variable, type, name] : entry.blanks)
      put_constant(&entry.numbers[offset], core::encode(name, variables[variable], type), type);
  }
  Replay once(engine, tape, inputs);
  once.prepare_inputs();
  once.bind_buffers();
  return once.run();
}

} // namespace claret::execute
