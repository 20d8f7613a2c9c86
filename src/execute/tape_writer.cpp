#include "execute/tape_writer.hpp"

#include "core/assert.hpp"
#include "core/numbering.hpp"
#include "execute/evaluation.hpp"
#include "execute/slot_sharing.hpp"
#include "execute/tape_loop.hpp"

#include <algorithm>

namespace claret::execute {
namespace {

struct Placeholder : runtime::Buffer {
  Tape::Slot slot;
};

Tape::Slot slot_of(const runtime::Buffer& buffer) {
  return static_cast<const Placeholder&>(buffer).slot;
}

std::vector<Tape::Fault> faults_on_tape(const Faults& faults) {
  std::vector<Tape::Fault> list;
  for (const auto& record : faults) {
    if (!record->clean) list.push_back({slot_of(*record->buffer), record->name});
  }
  return list;
}

} // namespace

TapeWriter::TapeWriter(Engine& stand_in, const Options& options)
    : engine_(stand_in), options_(options) {
  engine_.tape = this;
  if (options.describes) description = std::make_shared<Description>();
  if (options.outer != nullptr) description = options.outer->description;
  if (options.outer != nullptr && description)
    description->add_note("A loop with a condition begins.");
}

TapeWriter::~TapeWriter() {
  engine_.tape = nullptr;
}

runtime::BufferPtr TapeWriter::add_buffer(std::int64_t bytes) {
  const auto slot = static_cast<Tape::Slot>(tape_.bytes.size());
  tape_.bytes.push_back(std::max<std::int64_t>(bytes, 1));
  return std::make_shared<Placeholder>(Placeholder{{.capacity = bytes}, slot});
}

NodePtr TapeWriter::add_given_node(const char* name, Type type, const Shape& shape) {
  auto node = std::make_shared<Node>(name, NodeKind::Unset, type, shape);
  node->become_stored(add_buffer(node->bytes()));
  tape_.bytes.back() = 0;
  return node;
}

std::shared_ptr<graph::Storage> TapeWriter::add_input(Type type, const Shape& shape) {
  const NodePtr node = add_given_node("argument", type, shape);
  tape_.inputs.push_back({slot_of(*node->buffer)});
  Input& input =
      inputs_.emplace_back(Input{std::make_shared<graph::Storage>(graph::Storage{node}), node});
  input.storage->is_provisional = options_.checks_before_writes > 0;
  if (input.storage->is_provisional) input.kept = node;
  return input.storage;
}

void TapeWriter::allow_writes() {
  for (Input& input : inputs_) {
    input.storage->is_provisional = false;
    input.kept.reset();
  }
}

Value TapeWriter::add_constant(const NodePtr& stored) {
  const NodePtr node = add_given_node(stored->name, stored->type, stored->shape);
  tape_.constants.emplace_back(slot_of(*node->buffer), stored);
  constants_.push_back(node);
  // Behind a copy, its buffer cannot become that of an array, which could be written.
  return Value::of(graph::make_copy(stored->name, Value::of(node)));
}

void TapeWriter::add(const Command& command, const Arguments& arguments,
                     std::vector<Tape::Blank> blanks) {
  std::vector<Tape::Slot> slots;
  slots.reserve(arguments.buffers.size());
  for (const runtime::Buffer* buffer : arguments.buffers) slots.push_back(slot_of(*buffer));
  tape_.entries.push_back({command,
                           std::move(slots),
                           {arguments.numbers.begin(), arguments.numbers.end()},
                           std::move(blanks)});
}

void TapeWriter::add_check(const Faults& faults) {
  std::vector<Tape::Fault> unseen = faults_on_tape(faults);
  if (unseen.empty()) return;
  add({tape_.entries.size(), std::move(unseen)});
  for (const auto& record : faults) record->clean = true;
  if (description)
    description->add_note(
        "A wait for the device, to see that indices are in range and matrices can be decomposed.");
}

std::vector<NodePtr> TapeWriter::add_loop(const std::shared_ptr<TapeLoop>& loop,
                                          std::span<const runtime::BufferPtr> inputs) {
  Tape::Check check{tape_.entries.size(), {}, loop};
  for (const runtime::BufferPtr& input : inputs) check.slots.push_back(slot_of(*input));
  std::vector<NodePtr> results;
  for (std::size_t k = 0; k < inputs.size(); ++k) {
    if (!loop->step.inputs[k].is_written) continue;
    const auto& [type, shape] = loop->forms[k];
    const NodePtr& result = results.emplace_back(
        loop->node_for(k, add_buffer(core::product(shape) * core::size_of(type))));
    check.slots.push_back(slot_of(*result->buffer));
  }
  add(std::move(check));
  if (description) description->add_note("The loop ends.");
  return results;
}

void TapeWriter::add(Tape::Check check) {
  tape_.checks.push_back(std::move(check));
  if (tape_.checks.size() == options_.checks_before_writes) allow_writes();
}

std::string TapeWriter::describe() const {
  return description->text(engine_.device().name());
}

Tape TapeWriter::finish(std::vector<NodePtr> nodes) {
  allow_writes();
  tape_.outcome = outcome_of(std::move(nodes));
  share_slots(tape_);
  return std::move(tape_);
}

Tape::Outcome TapeWriter::outcome_of(std::vector<NodePtr> nodes) {
  Tape::Outcome outcome;
  for (std::size_t k = 0; k < inputs_.size(); ++k) {
    if (!inputs_[k].is_written()) continue;
    tape_.inputs[k].is_written = true;
    outcome.writes.emplace_back(k, core::number_in(nodes, inputs_[k].storage->value));
  }
  evaluate(engine_, nodes);
  for (std::size_t k = 0; k < inputs_.size(); ++k) {
    CLARET_ASSERT(inputs_[k].is_written() ||
                  slot_of(*inputs_[k].storage->value->buffer) == tape_.inputs[k].slot);
  }
  for (const NodePtr& node : nodes) outcome.results.push_back(result_of(node));
  return outcome;
}

Tape::Result TapeWriter::result_of(const NodePtr& node) const {
  Tape::Result result{node->name, node->type, node->shape};
  for (std::size_t k = 0; k < inputs_.size(); ++k) {
    if (inputs_[k].storage->value == node && !inputs_[k].is_written()) result.input = k;
  }
  if (node->size > 0) result.slot = slot_of(*node->buffer);
  result.faults = faults_on_tape(node->faults);
  return result;
}

} // namespace claret::execute
