#include "execute/tape_loop.hpp"

#include "core/variables.hpp"
#include "execute/evaluation.hpp"
#include "execute/executor.hpp"
#include "execute/lookahead.hpp"
#include "execute/memory.hpp"
#include "execute/tape_writer.hpp"
#include "execute/write.hpp"
#include "runtime/wait.hpp"

#include <algorithm>

namespace claret::execute {
namespace {

constexpr const char* loop_name = "repeat_until";

/// Whether a command might never end, or go astray, on items that the loop would not have given it.
bool needs_right_items(const Tape::Entry& entry) {
  const plan::Command& command = *entry.command.what;
  if (const auto* const call = std::get_if<plan::LibraryCall>(&command))
    return call->is_users_kernel;
  if (const auto* const launch = std::get_if<plan::HandwrittenLaunch>(&command)) {
    const std::optional<core::Combiner>& op = launch->spec.op;
    return (op && op->snippet && op->snippet->loops) ||
           std::ranges::any_of(launch->maps, codegen::has_open_loops, &plan::Launch::spec);
  }
  return entry.command.kernel != nullptr && entry.command.kernel->has_open_loops;
}

bool may_run_in_vain(const Tape& step) {
  return std::ranges::none_of(step.entries, needs_right_items) &&
         std::ranges::none_of(step.checks,
                              [](const Tape::Check& check) { return check.loop != nullptr; });
}

/// It works on copies of what the step writes. So the step's checks can wait for the next look.
class TapeStepper final : public Stepper {
public:
  TapeStepper(Engine& engine, TapeLoop& loop, std::span<const runtime::BufferPtr> inputs,
              std::span<const Scalar> variables)
      : engine_(engine), loop_(loop), given_(inputs), variables_(variables),
        runs_ahead_(may_run_in_vain(loop.step)), storages_(inputs.size()), saved_(inputs.size()) {
    for (std::size_t k = 0; k < inputs.size(); ++k) {
      storages_[k].value = loop.node_for(k, inputs[k]);
      if (!inputs[k]->aligned) storages_[k].value = copy_of(k);
      if (loop.step.inputs[k].is_written) written_.push_back(k);
      pointers_.push_back(&storages_[k]);
    }
    leave_given_buffers();
  }

  double look_cost() const {
    std::int64_t bytes = 0;
    for (const std::size_t k : written_) bytes += storages_[k].value->bytes();
    return runs_ahead_ ? steps_per_look(loop_.step.entries.size(), bytes, engine_.traits()) : 0;
  }

  std::vector<NodePtr> results() {
    raise_faults(engine_.stream(), unseen_);
    std::vector<NodePtr> nodes;
    nodes.reserve(written_.size());
    for (const std::size_t k : written_) nodes.push_back(storages_[k].value);
    return nodes;
  }

  void step() override {
    Replay replay(engine_, loop_.step, runs_ahead_ ? &unseen_ : nullptr);
    replay.begin(pointers_, variables_);
    replay.finish();
    for (const std::size_t k : written_) {
      Node& node = *storages_[k].value;
      std::ranges::move(std::exchange(node.faults, {}), std::back_inserter(unseen_));
      node.unchecked = false;
    }
    leave_given_buffers();
  }

  std::int64_t tally() override {
    std::int64_t number = 0;
    const Node& node = *storages_.front().value;
    raise_faults(engine_.stream(), unseen_);
    const runtime::Blocking blocking;
    runtime::wait(engine_.stream().transfers().download(
        node.buffer->memory, 0, std::as_writable_bytes(std::span(&number, 1))));
    if (runtime::interruptible() && runtime::interrupted()) runtime::throw_interrupted();
    return number;
  }

  void save() override {
    for (const std::size_t k : written_) saved_[k] = copy_of(k);
  }

  void restore() override {
    unseen_.clear();
    for (const std::size_t k : written_) storages_[k].value = std::move(saved_[k]);
  }

private:
  NodePtr copy_of(std::size_t input) {
    const Node& node = *storages_[input].value;
    runtime::BufferPtr copy = allocate_scratch(engine_, node.bytes(), loop_name);
    copy_stored(engine_, node, *copy);
    return loop_.node_for(input, std::move(copy));
  }

  /// A step writes in place, and may have given a written input the value of one that it only
  /// reads.
  void leave_given_buffers() {
    for (const std::size_t k : written_) {
      if (std::ranges::count(given_, storages_[k].value->buffer) > 0)
        storages_[k].value = copy_of(k);
    }
  }

  Engine& engine_;
  TapeLoop& loop_;
  std::span<const runtime::BufferPtr> given_;
  std::span<const Scalar> variables_;
  bool runs_ahead_;
  Faults unseen_;
  std::vector<graph::Storage> storages_;
  std::vector<graph::Storage*> pointers_;
  std::vector<std::size_t> written_;
  std::vector<NodePtr> saved_;
};

} // namespace

NodePtr TapeLoop::node_for(std::size_t input, runtime::BufferPtr buffer) const {
  const auto& [type, shape] = forms[input];
  auto node = std::make_shared<Node>(loop_name, NodeKind::Unset, type, shape);
  node->become_stored(std::move(buffer));
  return node;
}

std::vector<NodePtr> TapeLoop::run(Engine& engine, std::span<const runtime::BufferPtr> inputs,
                                   std::span<const Scalar> variables) {
  TapeStepper stepper(engine, *this, inputs, variables);
  step_until_done(stepper, limit, stepper.look_cost());
  return stepper.results();
}

void run_loop(Engine& engine, std::span<graph::Storage* const> inputs, std::int64_t limit,
              const std::function<Tape(const TapeLoop::Forms&)>& write_step) {
  std::vector<NodePtr> nodes;
  for (const graph::Storage* input : inputs) nodes.push_back(input->value);
  evaluate(engine, nodes, Reason::Consumed);
  TapeLoop::Forms forms;
  std::vector<runtime::BufferPtr> buffers;
  for (const NodePtr& node : nodes) {
    check_now(engine, node);
    forms.emplace_back(node->type, node->shape);
    buffers.push_back(node->buffer);
  }
  const auto loop = std::make_shared<TapeLoop>(TapeLoop{write_step(forms), forms, limit});
  nodes = engine.tape != nullptr ? engine.tape->add_loop(loop, buffers)
                                 : loop->run(engine, buffers, core::Variables::current_values());
  auto result = nodes.begin();
  for (std::size_t k = 0; k < inputs.size(); ++k) {
    if (!loop->step.inputs[k].is_written) continue;
    const Value value = Value::of(std::move(*result++));
    write(engine, loop_name, *inputs[k], value.layout, value);
  }
}

} // namespace claret::execute
