#include "eval/launcher.hpp"

#include "codegen/generator.hpp"
#include "core/error.hpp"
#include "eval/explain.hpp"
#include "eval/faults.hpp"
#include "eval/memory.hpp"
#include "eval/tuning.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

namespace claret::evaluation {
namespace {

using codegen::Role;

std::int64_t index_argument(const Launch& launch, const codegen::Parameter& parameter) {
  const Geometry& geometry = launch.geometry;
  switch (parameter.role) {
    case Role::Offset: return launch.walks[parameter.id].layout.offset;
    case Role::Stride: return launch.walks[parameter.id].layout.strides[parameter.axis];
    case Role::Extent: return launch.extents[parameter.axis];
    case Role::Rows: return geometry.rows;
    case Role::Steps: return geometry.steps;
    case Role::PartSteps: return geometry.part_steps;
    case Role::Span: return geometry.span;
    case Role::TeamShift: return std::countr_zero(static_cast<std::uint64_t>(geometry.team));
    default: return geometry.aligned ? 1 : 0;
  }
}

core::ItemBytes argument(const Launch& launch, const codegen::Parameter& parameter, cl_mem fault) {
  switch (parameter.role) {
    case Role::Buffer: return core::bytes_of(launch.buffers[parameter.id]->buffer->memory);
    case Role::Fault: return core::bytes_of(fault);
    case Role::Constant: {
      const Node& node = *launch.constants[parameter.id];
      const Type type = launch.spec.instructions[parameter.id].type;
      if (type != Type::Float16) return node.constant;
      return core::encode(node.name, core::decode(node.constant.data(), type), Type::Float32);
    }
    default: return core::bytes_of(index_argument(launch, parameter)); // its low half, if narrow
  }
}

double cost_of(const codegen::KernelSpec& spec) {
  double cost = 0;
  for (const codegen::Instruction& instruction : spec.instructions) {
    if (instruction.has_snippet()) {
      const core::Snippet& snippet = *spec.snippets[instruction.which];
      if (snippet.loops) return runtime::Backlog::unknown;
      cost += snippet.cost;
    } else if (instruction.code != codegen::Code::Apply) {
      cost += 1;
    } else if (instruction.op == core::Op::jn || instruction.op == core::Op::yn) {
      return runtime::Backlog::unknown; // they loop up to their order
    } else {
      cost += core::info(instruction.op).cost;
    }
  }
  return cost;
}

/// Takes the buffers back from a step's outputs, unless they have become stored.
class Provisional {
public:
  explicit Provisional(const std::vector<Output>& outputs) : outputs_(outputs) {}
  Provisional(const Provisional&) = delete;
  Provisional& operator=(const Provisional&) = delete;
  ~Provisional() {
    if (confirmed) return;
    for (const Output& output : outputs_) output.node->buffer.reset();
  }

  bool confirmed = false;

private:
  const std::vector<Output>& outputs_;
};

} // namespace

Launcher::Launcher(runtime::Stream& stream, bool exact_division)
    : stream_(stream), exact_division_(exact_division), kernels_(tuning::kernels_kept) {}

std::optional<std::int64_t> Launcher::exceeded_group_limit(const Step& step) {
  for (const Launch& launch : step.launches.list) {
    if (launch.spec.schedule.group <= 1) continue;
    const std::int64_t limit = kernel_for(launch, step.name).group_limit;
    if (launch.spec.schedule.group > limit) return limit;
  }
  return std::nullopt;
}

void Launcher::run(const Step& step) {
  // All that can fail for lack of memory or in the compiler comes before the first launch.
  const std::vector<Launch>& launches = step.launches.list;
  if (launches.size() > 1) kernel_for(launches.back(), step.name);
  Provisional provisional(step.outputs);
  for (const auto [node, donor] : step.outputs) {
    node->buffer = donor != nullptr ? donor->buffer : allocate(stream_, *node);
  }
  for (const NodePtr& node : step.launches.scratch)
    node->buffer = allocate(stream_, *node, step.name);

  Faults faults;
  cl_mem fault = nullptr;
  for (const Launch& launch : launches) {
    for (const Node* node : launch.buffers) inherit_faults(stream_, faults, *node);
    for (const Node* node : launch.constants) {
      if (fault != nullptr || node == nullptr || node->op != core::Op::check_index) continue;
      fault = faults.emplace_back(make_fault_record(stream_, node->name))->buffer->memory;
    }
  }
  for (const Launch& launch : launches) enqueue(step, launch, fault);

  provisional.confirmed = true;
  for (const Output& output : step.outputs) {
    if (output.node->unchecked) output.node->faults = faults;
    output.node->become_stored(output.node->buffer);
  }
}

const char* Launcher::build_options(const codegen::Target& target) const {
  return exact_division_ && !target.fast_math ? "-cl-fp32-correctly-rounded-divide-sqrt" : "";
}

Launcher::Kernel& Launcher::kernel_for(const Launch& launch, const char* name) {
  return kernels_.get(launch.spec, [&] {
    const codegen::KernelSpec& spec = launch.spec;
    const std::string kernel_name = codegen::kernel_name(spec);
    const cl::Program program = stream_.compiler().build_generated(
        {kernel_name, fmt::format("{}: the generated kernel '{}'", name, kernel_name)},
        codegen::generate(spec), build_options(spec.target));
    const auto kernel =
        runtime::create<cl::Kernel>("creating a kernel", program, kernel_name.c_str());
    return Kernel{kernel, codegen::parameters_of(spec), cost_of(spec),
                  stream_.work_group_limit(kernel)};
  });
}

void Launcher::enqueue(const Step& step, const Launch& launch, cl_mem fault) {
  auto& [kernel, parameters, cost, group_limit, arguments] = kernel_for(launch, step.name);
  std::vector<core::ItemBytes> held = std::exchange(arguments, {});
  const bool is_set = !held.empty();
  held.resize(parameters.size());
  for (cl_uint index = 0; index < parameters.size(); ++index) {
    const core::ItemBytes bytes = argument(launch, parameters[index], fault);
    // A new buffer can have the handle of one that is gone, so buffers are always set.
    if (is_set && parameters[index].role >= Role::Constant && held[index] == bytes) continue;
    held[index] = bytes;
    runtime::check(
        kernel.setArg(index, codegen::size_of(parameters[index], launch.spec), bytes.data()),
        "setting a generated kernel's argument");
  }
  arguments = std::move(held);
  const auto group = static_cast<std::size_t>(std::max(launch.spec.schedule.group, 1));
  stream_.launch(step.name, kernel,
                 {static_cast<std::size_t>(launch.geometry.work_items), group, cl::NullRange,
                  cost * static_cast<double>(core::product(launch.extents))},
                 [&] { return activity_of(step, launch); });
  for (const Walk& walk : launch.walks) {
    if (walk.use == Walk::Use::Store) {
      stream_.count_written(walk.layout.distinct_size() * core::size_of(walk.type));
    }
  }
}

} // namespace claret::evaluation
