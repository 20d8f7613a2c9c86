#include "execute/tape.hpp"

#include "core/recycler.hpp"
#include "execute/evaluation.hpp"
#include "execute/executor.hpp"
#include "execute/memory.hpp"
#include "execute/tape_loop.hpp"
#include "execute/write.hpp"

namespace claret::execute {

void Replay::begin(std::span<graph::Storage* const> inputs, std::span<const Scalar> variables) {
  inputs_ = inputs;
  for (Tape::Entry& entry : tape_.entries) {
    for (const auto& [offset, variable, type, name] : entry.blanks)
      put_constant(&entry.numbers[offset], core::encode(name, variables[variable], type), type);
  }
  prepare_inputs();
  bind_buffers();
  for (const Tape::Check& check : tape_.checks) {
    run_until(check.position);
    if (check.loop) run_loop(check, variables);
    Faults faults = records_of(check.faults);
    const runtime::Uninterrupted uninterrupted;
    if (unseen_ != nullptr) {
      unseen_->insert(unseen_->end(), faults.begin(), faults.end());
    } else {
      raise_faults(engine_.stream(), faults);
    }
  }
}

std::vector<NodePtr> Replay::finish() {
  run_until(tape_.entries.size());
  std::vector<NodePtr> nodes;
  nodes.reserve(tape_.outcome.results.size());
  for (const Tape::Result& result : tape_.outcome.results) nodes.push_back(node_for(result));
  for (const auto& [input, result] : tape_.outcome.writes)
    repoint(engine_, *inputs_[input], nodes[result]);
  return nodes;
}

void Replay::prepare_inputs() {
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
    if (tape_.writes_inputs()) {
      raise_faults(engine_, *input->value);
    } else {
      inherit_faults(engine_, inherited_, *input->value);
    }
  }
  for (std::size_t k = 0; k < inputs_.size(); ++k) {
    const NodePtr& node = inputs_[k]->value;
    if (tape_.inputs[k].is_written) node->forget_items();
    if (!tape_.inputs[k].is_written || node.use_count() == 1) continue;
    prepare_write(engine_, *inputs_[k], core::Layout::dense(node->bytes()), Type::UInt8);
  }
}

void Replay::bind_buffers() {
  buffers_.reserve(tape_.bytes.size());
  for (const std::int64_t bytes : tape_.bytes)
    buffers_.push_back(bytes > 0 ? allocate_scratch(engine_, bytes, "compile") : nullptr);
  for (std::size_t k = 0; k < inputs_.size(); ++k)
    buffers_[tape_.inputs[k].slot] = inputs_[k]->value->buffer;
  for (const auto& [slot, node] : tape_.constants) buffers_[slot] = node->buffer;
}

void Replay::run_until(std::size_t end) {
  for (; position_ < end; ++position_) {
    const Tape::Entry& entry = tape_.entries[position_];
    arguments_.resize(entry.slots.size());
    for (std::size_t k = 0; k < arguments_.size(); ++k)
      arguments_[k] = buffers_[entry.slots[k]].get();
    // A library may wait for the device, and Ctrl-C must not end a replay halfway.
    std::optional<runtime::Uninterrupted> uninterrupted;
    if (entry.command.kernel == nullptr) uninterrupted.emplace();
    enqueue(engine_, entry.command, {arguments_, entry.numbers});
    for (const std::size_t k : entry.endings)
      engine_.stream().pool().renew(buffers_[entry.slots[k]]);
  }
}

void Replay::run_loop(const Tape::Check& check, std::span<const Scalar> variables) {
  const auto first_result = check.slots.begin() + std::ssize(check.loop->forms);
  std::vector<runtime::BufferPtr> inputs;
  for (auto slot = check.slots.begin(); slot != first_result; ++slot)
    inputs.push_back(buffers_[*slot]);
  auto slot = first_result;
  for (const NodePtr& result : check.loop->run(engine_, inputs, variables)) {
    // The slot's own buffer may be larger, for the other values that share it.
    copy_stored(engine_, *result, *buffers_[*slot++]);
  }
}

Faults Replay::records_of(const std::vector<Tape::Fault>& faults) const {
  Faults records = inherited_;
  for (const auto& [slot, name] : faults)
    records.push_back(
        std::make_shared<graph::FaultRecord>(graph::FaultRecord{buffers_[slot], name}));
  return records;
}

NodePtr Replay::node_for(const Tape::Result& result) const {
  if (result.input) return inputs_[*result.input]->value;
  NodePtr node = core::make_recycled<Node>(result.name, NodeKind::Unset, result.type, result.shape);
  if (!result.slot) return node;
  node->faults = records_of(result.faults);
  node->become_stored(buffers_[*result.slot]);
  return node;
}

} // namespace claret::execute
