#include "execute/executor.hpp"

#include "core/assert.hpp"
#include "execute/description.hpp"
#include "execute/faults.hpp"
#include "execute/memory.hpp"

#include <algorithm>
#include <cstring>

namespace claret::execute {
namespace {

using Kernels = std::vector<std::shared_ptr<Kernel>>;

/// One run of one step. Unless it is completed, it takes the buffers back from its outputs.
class StepRun {
public:
  StepRun(Engine& engine, const plan::Step& step, std::span<Node* const> nodes,
          Kernels::const_iterator& next_kernel)
      : engine_(engine), stream_(engine.stream()), step_(step), nodes_(nodes),
        name_(nodes[step.subject]->name), next_kernel_(next_kernel) {}
  StepRun(const StepRun&) = delete;
  StepRun& operator=(const StepRun&) = delete;
  ~StepRun() {
    for (const NodePtr& node : outputs_) {
      if (node->kind != NodeKind::Stored) node->buffer.reset();
    }
  }

  /// All that can fail for lack of memory comes before the first command.
  void allocate_buffers() {
    outputs_.reserve(step_.outputs.size());
    for (const auto& [id, donor] : step_.outputs) {
      Node& node = *outputs_.emplace_back(nodes_[id]->shared_from_this());
      CLARET_ASSERT(node.kind != NodeKind::Stored);
      node.buffer = donor ? nodes_[*donor]->buffer : allocate(stream_, node);
    }
    for (const std::int64_t bytes : step_.scratch.bytes)
      scratch_.push_back(allocate_scratch(stream_, bytes, name_));
  }

  void gather_faults() {
    const bool inherits = std::ranges::any_of(outputs_, &Node::unchecked);
    for (const plan::Command& command : step_.commands) {
      const auto* const launch = std::get_if<plan::Launch>(&command);
      if (launch == nullptr) continue;
      for (const plan::Slot slot : launch->buffers) {
        if (inherits && slot < nodes_.size()) inherit_faults(stream_, faults_, *nodes_[slot]);
      }
      if (launch->check && !own_fault_)
        own_fault_ = make_fault_record(stream_, nodes_[*launch->check]->name);
    }
    if (own_fault_) faults_.push_back(own_fault_);
  }

  void operator()(const plan::Launch& launch) {
    Kernel& kernel = **next_kernel_++;
    cl_uint position = 0;
    set_arguments(kernel, position, launch);
    const auto group = static_cast<std::size_t>(std::max(launch.spec.schedule.group, 1));
    stream_.launch(name_, kernel.handle,
                   {static_cast<std::size_t>(launch.geometry.work_items), group, cl::NullRange,
                    kernel.cost * static_cast<double>(core::product(launch.extents))},
                   [&] { return activity_of(step_, launch); });
    for (const codegen::Store& store : launch.spec.stores) {
      const plan::Walk& walk = launch.walks[store.access];
      stream_.count_written(walk.layout.distinct_size() * core::size_of(walk.type));
    }
  }

  void operator()(const plan::HandwrittenLaunch& launch) {
    Kernel& kernel = **next_kernel_++;
    cl_uint position = 0;
    for (const auto& argument : launch.arguments) {
      if (const auto* number = std::get_if<std::int64_t>(&argument)) {
        set(kernel, position, launch.spec.wide ? 8 : 4, number); // a narrow one is the low half
      } else {
        const auto& memory = std::get<std::optional<plan::Memory>>(argument);
        set(kernel, position, memory ? buffer_in(memory->slot) : nullptr);
      }
    }
    for (const plan::Launch& map : launch.maps) set_arguments(kernel, position, map);
    const auto group = static_cast<std::size_t>(std::max<std::int64_t>(launch.group_size, 1));
    stream_.launch(name_, kernel.handle,
                   {static_cast<std::size_t>(launch.groups) * group, group, cl::NullRange},
                   [&] { return activity_of(step_, launch, name_); });
  }

  void operator()(const plan::Copy& copy) {
    stream_.copy(buffer_in(copy.source.slot), buffer_in(copy.target.slot), copy.target.bytes);
  }

  void operator()(const plan::Zero& zero) {
    stream_.zero(buffer_in(zero.target.slot), zero.target.bytes);
  }

  void operator()(const plan::LibraryCall& call) {
    std::vector<cl_mem> buffers;
    buffers.reserve(call.buffers.size());
    for (const plan::Memory& memory : call.buffers) buffers.push_back(buffer_in(memory.slot));
    call.run(engine_, name_, buffers);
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
  cl_mem buffer_in(plan::Slot slot) const {
    return (slot < nodes_.size() ? nodes_[slot]->buffer : scratch_[slot - nodes_.size()])->memory;
  }

  static void set(Kernel& kernel, cl_uint& position, std::size_t bytes, const void* value) {
    runtime::check(kernel.handle.setArg(position++, bytes, value), "setting a kernel's argument");
  }

  static void set(Kernel& kernel, cl_uint& position, cl_mem buffer) {
    set(kernel, position, sizeof(cl_mem), &buffer);
  }

  void set_arguments(Kernel& kernel, cl_uint& position, const plan::Launch& launch) {
    for (const plan::Slot slot : launch.buffers) set(kernel, position, buffer_in(slot));
    if (launch.check) set(kernel, position, own_fault_->buffer->memory);

    numbers_ = launch.numbers;
    for (const auto& [offset, id, type] : launch.blanks) {
      const Node& node = *nodes_[id];
      // A kernel computes float16 as float32, and takes such constants that way.
      const core::ItemBytes bytes =
          type != Type::Float16
              ? node.constant
              : core::encode(node.name, core::decode(node.constant.data(), type), Type::Float32);
      std::memcpy(&numbers_[offset], bytes.data(),
                  static_cast<std::size_t>(core::size_of(core::computed_as(type))));
    }
    if (!launch.spec.numbers_in_memory)
      return set(kernel, position, numbers_.size(), numbers_.data());
    cl_mem buffer =
        scratch_.emplace_back(allocate_scratch(stream_, std::ssize(numbers_), name_))->memory;
    const cl::Event sent = stream_.transfers().upload(buffer, 0, numbers_);
    CLARET_ASSERT(sent() == nullptr); // an upload this small is copied aside
    set(kernel, position, buffer);
  }

  Engine& engine_;
  runtime::Stream& stream_;
  const plan::Step& step_;
  std::span<Node* const> nodes_;
  const char* name_;
  Kernels::const_iterator& next_kernel_;
  /// These keep each output alive while the others drop their operands.
  std::vector<NodePtr> outputs_;
  std::vector<runtime::BufferPtr> scratch_;
  std::vector<std::byte> numbers_;
  Faults faults_;
  std::shared_ptr<graph::FaultRecord> own_fault_;
};

} // namespace

void run(Engine& engine, const Executable& executable, std::span<Node* const> nodes, bool is_cut) {
  auto next_kernel = executable.kernels.begin();
  for (const plan::Step& step : executable.plan) {
    StepRun step_run(engine, step, nodes, next_kernel);
    step_run.allocate_buffers();
    step_run.gather_faults();
    for (const plan::Command& command : step.commands) std::visit(step_run, command);
    step_run.complete(is_cut);
  }
}

} // namespace claret::execute
