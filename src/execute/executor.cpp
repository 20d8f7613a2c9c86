#include "execute/executor.hpp"

#include "core/assert.hpp"
#include "execute/faults.hpp"
#include "execute/memory.hpp"
#include "execute/stager.hpp"
#include "execute/tape_writer.hpp"

#include <algorithm>

namespace claret::execute {
namespace {

/// Gathers the arguments of a plan's commands from its nodes, and enqueues or records them.
class Binder {
public:
  Binder(Engine& engine, const std::shared_ptr<const Executable>& executable,
         std::span<Node* const> nodes)
      : engine_(engine), executable_(executable), nodes_(nodes) {}

  void submit(const plan::Command& what, const plan::Step& step, Kernel* kernel) {
    buffers_.clear();
    numbers_.clear();
    blanks_.clear();
    std::visit(*this, what);
    const Command command{&what, nodes_[step.subject]->name, kernel, step.reason, executable_};
    if (engine_.tape == nullptr) return enqueue(engine_, command, {buffers_, numbers_});
    engine_.tape->add(command, {buffers_, numbers_}, blanks_);
  }

  void operator()(const plan::Launch& launch) { add(launch); }

  void operator()(const plan::HandwrittenLaunch& launch) {
    for (const auto& argument : launch.arguments) {
      const auto* const memory = std::get_if<std::optional<plan::Memory>>(&argument);
      if (memory != nullptr && memory->has_value()) add(memory->value().slot);
    }
    for (const plan::Launch& map : launch.maps) add(map);
  }

  void operator()(const plan::JointLaunch& launch) {
    for (const plan::Launch& part : launch.parts) add(part);
  }

  void operator()(const plan::Copy& copy) {
    add(copy.source.slot);
    add(copy.target.slot);
  }

  void operator()(const plan::Zero& zero) { add(zero.target.slot); }

  void operator()(const plan::LibraryCall& call) {
    for (const plan::Memory& memory : call.buffers) add(memory.slot);
  }

  /// These two belong to the step that is running.
  std::vector<runtime::BufferPtr> scratch;
  std::shared_ptr<graph::FaultRecord> fault_record;

private:
  void add(plan::Slot slot) {
    buffers_.push_back(
        (slot < nodes_.size() ? nodes_[slot]->buffer : scratch[slot - nodes_.size()]).get());
  }

  void add(const plan::Launch& launch) {
    buffers_.reserve(launch.buffers.size() + 1);
    for (const plan::Slot slot : launch.buffers) add(slot);
    if (launch.check) buffers_.push_back(fault_record->buffer.get());

    const std::size_t start = numbers_.size();
    numbers_.insert(numbers_.end(), launch.numbers.begin(), launch.numbers.end());
    for (const auto& [offset, id, type] : launch.blanks) {
      const Node& node = *nodes_[id];
      put_constant(&numbers_[start + offset], node.constant, type);
      if (node.variable) blanks_.push_back({start + offset, *node.variable, type, node.name});
    }
  }

  Engine& engine_;
  const std::shared_ptr<const Executable>& executable_;
  std::span<Node* const> nodes_;
  std::vector<runtime::Buffer*> buffers_;
  std::vector<std::byte> numbers_;
  std::vector<Tape::Blank> blanks_;
};

/// One run of one step. Unless it is completed, it takes the buffers back from its outputs.
class StepRun {
public:
  StepRun(Engine& engine, const plan::Step& step, std::span<Node* const> nodes, Binder& binder)
      : engine_(engine), step_(step), nodes_(nodes), binder_(binder) {}
  StepRun(const StepRun&) = delete;
  StepRun& operator=(const StepRun&) = delete;
  ~StepRun() {
    for (const NodePtr& node : outputs_) {
      if (node->kind != NodeKind::Stored) node->buffer.reset();
    }
    binder_.scratch.clear();
    binder_.fault_record.reset();
  }

  /// All that can fail for lack of memory comes before the first command.
  void allocate_buffers() {
    outputs_.reserve(step_.outputs.size());
    for (const auto& [id, donor] : step_.outputs) {
      Node& node = *outputs_.emplace_back(nodes_[id]->shared_from_this());
      CLARET_ASSERT(node.kind != NodeKind::Stored);
      node.buffer = donor ? nodes_[*donor]->buffer : allocate(engine_, node);
    }
    for (const std::int64_t bytes : step_.scratch.bytes)
      binder_.scratch.push_back(allocate_scratch(engine_, bytes, nodes_[step_.subject]->name));
  }

  void gather_faults() {
    const bool inherits = std::ranges::any_of(outputs_, &Node::unchecked);
    std::shared_ptr<graph::FaultRecord>& own = binder_.fault_record;
    for (const plan::Command& command : step_.commands) {
      // No output of a joint launch is unchecked.
      const auto* const launch = std::get_if<plan::Launch>(&command);
      if (launch == nullptr) continue;
      for (const plan::Slot slot : launch->buffers) {
        if (inherits && slot < nodes_.size()) inherit_faults(engine_, faults_, *nodes_[slot]);
      }
      if (launch->check && !own) own = make_fault_record(engine_, nodes_[*launch->check]->name);
    }
    if (step_.fault_record) {
      own = make_fault_record(engine_, nodes_[step_.subject]->name);
      binder_.scratch[*step_.fault_record - step_.scratch.first] = own->buffer;
    }
    if (own) faults_.push_back(own);
  }

  void complete(bool is_cut) {
    for (const plan::NodeId id : step_.computed) nodes_[id]->was_computed = true;
    for (const NodePtr& node : outputs_) {
      if (node->unchecked) node->faults = faults_;
      node->become_stored(node->buffer);
      if (graph::holders(node) == 1) note_orphan(engine_, node);
      // Whatever is built on it is known to be part of a loop.
      if (is_cut || step_.reason == Reason::State) node->stages = tuning::max_stages;
    }
  }

private:
  Engine& engine_;
  const plan::Step& step_;
  std::span<Node* const> nodes_;
  Binder& binder_;
  /// These keep each output alive while the others drop their operands.
  std::vector<NodePtr> outputs_;
  Faults faults_;
};

} // namespace

void run(Engine& engine, const std::shared_ptr<const Executable>& executable,
         std::span<Node* const> nodes, bool is_cut) {
  Binder binder(engine, executable, nodes);
  for (std::size_t number = 0; number < executable->plan.size(); ++number) {
    const plan::Step& planned = executable->plan[number];
    const bool is_plain = !executable->is_built && runs_plain(planned, executable->kernels[number]);
    const plan::Step& step = is_plain ? *planned.plain : planned;
    const std::vector<KernelPtr>& kernels =
        is_plain ? executable->kernels[number].plain : executable->kernels[number].own;
    if (engine.tape != nullptr && engine.tape->description) {
      engine.tape->description->add(step, nodes, [&](std::size_t k) {
        return Description::Prospect{
            "", engine.stager().account_of(step.commands[k], kernels[k].get())};
      });
    }
    StepRun step_run(engine, step, nodes, binder);
    step_run.allocate_buffers();
    step_run.gather_faults();
    for (std::size_t k = 0; k < step.commands.size(); ++k)
      binder.submit(step.commands[k], step, kernels[k].get());
    step_run.complete(is_cut);
  }
}

void run(Engine& engine, const char* name, plan::Command what,
         std::initializer_list<runtime::Buffer*> buffers) {
  if (engine.tape == nullptr) return enqueue(engine, {&what, name}, {buffers});
  const auto kept = std::make_shared<plan::Command>(std::move(what));
  engine.tape->add({.what = kept.get(), .name = name, .owner = kept}, {buffers}, {});
}

void copy_stored(Engine& engine, const Node& from, runtime::Buffer& to) {
  const plan::Memory all{.bytes = from.bytes()};
  run(engine, from.name, plan::Copy{all, all}, {from.buffer.get(), &to});
}

} // namespace claret::execute
