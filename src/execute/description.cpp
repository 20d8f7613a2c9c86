#include "execute/description.hpp"

#include "codegen/generator.hpp"
#include "core/error.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>

namespace claret::execute {
namespace {

using plan::Launch;
using plan::Reason;
using plan::Step;
using plan::Walk;

std::string describe_geometry(const Launch& launch) {
  const codegen::Schedule& schedule = launch.spec.schedule;
  std::string text = fmt::format("rows {}", core::part(launch.extents, 0, schedule.row_axes));
  if (schedule.column_axes > 0) {
    text +=
        fmt::format(", columns {}", core::part(launch.extents, schedule.row_axes, schedule.rank()));
  }
  text += fmt::format("; {} lanes; {} work-items", schedule.lanes, launch.geometry.work_items);
  if (schedule.on_gpu()) text += fmt::format(" in groups of {}", schedule.group);
  if (schedule.teams) text += fmt::format(", {} to a row", launch.geometry.team);
  if (schedule.band > 0) text += fmt::format("; bands of {} rows", schedule.band);
  if (const auto& tile = schedule.tile)
    text += fmt::format("; tiles of {} by {}", tile->length, tile->chunks * schedule.lanes);
  return text;
}

std::string describe_outputs(const Step& step, std::span<graph::Node* const> nodes) {
  std::string text;
  for (const plan::Output& output : step.outputs) {
    const graph::Node& node = *nodes[output.node];
    text += fmt::format("{}{} {} {}{}", text.empty() ? "" : ", ", node.name, node.type, node.shape,
                        output.donor ? " in place" : "");
  }
  return text;
}

/// Such as "sin x2, multiply, reduce(add)".
std::string describe_ops(const codegen::KernelSpec& spec) {
  std::vector<std::pair<std::string, int>> counts;
  for (const codegen::Instruction& instruction : spec.instructions) {
    std::string name(instruction.code == codegen::Code::Gather ? "gather"
                     : instruction.code == codegen::Code::Select
                         ? "select"
                         : codegen::op_name(spec, instruction));
    if (name.empty()) continue;
    if (instruction.code == codegen::Code::Reduce) name = fmt::format("reduce({})", name);
    const auto found = std::ranges::find(counts, name, &decltype(counts)::value_type::first);
    ++(found != counts.end() ? *found : counts.emplace_back(name, 0)).second;
  }
  std::string text;
  for (const auto& [name, count] : counts) {
    text += fmt::format("{}{}{}", text.empty() ? "" : ", ", name,
                        count > 1 ? fmt::format(" x{}", count) : "");
  }
  return text;
}

/// The call, and then the ops that are fused into its kernel.
std::string describe_ops(const plan::HandwrittenLaunch& launch, const char* call) {
  std::string text = call;
  for (const Launch& map : launch.maps) {
    if (const std::string ops = describe_ops(map.spec); !ops.empty()) text += ", " + ops;
  }
  return text;
}

std::string describe_ops(const plan::JointLaunch& launch) {
  std::vector<std::string> parts;
  parts.reserve(launch.parts.size());
  for (const Launch& part : launch.parts) parts.push_back(describe_ops(part.spec));
  return fmt::format("{}", fmt::join(parts, "; "));
}

/// Views of one buffer that overlap, as a stencil's do, count once.
std::int64_t bytes_moved(const Launch& launch) {
  std::map<std::pair<plan::Slot, bool>, std::int64_t> by_use;
  for (const Walk& walk : launch.walks) {
    if (walk.use == Walk::Use::Position) continue;
    const core::Layout visited{launch.boxes[walk.box].shape, walk.layout.strides};
    const bool gathers = walk.use == Walk::Use::Gather;
    std::int64_t& bytes = by_use[{walk.memory.slot, walk.use == Walk::Use::Store}];
    bytes +=
        std::min((gathers ? visited.size() : visited.distinct_size()) * core::size_of(walk.type),
                 walk.memory.bytes - bytes);
  }
  std::int64_t total = 0;
  for (const auto& [use, bytes] : by_use) total += bytes;
  return total;
}

Reason reason_for(const Launch& launch, Reason of_step) {
  return launch.spec.schedule.split ? Reason::Parts : of_step;
}

} // namespace

/// Adds the commands of one step to a description.
class Description::StepWriter {
public:
  StepWriter(Description& whole, const Step& step, std::span<graph::Node* const> nodes,
             Prospect prospect)
      : whole_(whole), text_(whole.text_), step_(step), nodes_(nodes),
        prospect_(std::move(prospect)) {}

  void operator()(const Launch& launch) {
    add_heading(codegen::kernel_name(launch.spec), describe_ops(launch.spec),
                launch.spec.schedule.split ? "partial results for " : "",
                reason_for(launch, step_.reason));
    text_ += fmt::format("// geometry: {}\n", describe_geometry(launch));
    add_source(codegen::generate(launch.spec));
  }

  void operator()(const plan::HandwrittenLaunch& launch) {
    add_heading(launch.kernel, describe_ops(launch, call()), is_last(launch) ? "" : "a stage of ",
                step_.reason);
    text_ += fmt::format("// geometry: {} work-groups of {}\n", launch.groups,
                         std::max<std::int64_t>(launch.group_size, 1));
    add_source(codegen::instantiate(launch.spec));
  }

  void operator()(const plan::JointLaunch& launch) {
    add_heading(codegen::joint_kernel_name, describe_ops(launch), "", step_.reason);
    for (const Launch& part : launch.parts)
      text_ += fmt::format("// geometry: {}\n", describe_geometry(part));
    add_source(codegen::generate(launch.spec));
  }

  void operator()(const plan::LibraryCall& library_call) {
    add_heading(fmt::format("a call of {}", library_call.library), call(), "", step_.reason);
  }

  void operator()(const plan::Copy& copy) {
    whole_.add_note(
        fmt::format("A copy of {} bytes, which {} then changes.", copy.target.bytes, call()));
  }

  void operator()(const plan::Zero& zero) {
    whole_.add_note(
        fmt::format("A fill of {} bytes with zeros, for {}.", zero.target.bytes, call()));
  }

private:
  const char* call() const { return nodes_[step_.subject]->name; }

  bool is_last(const plan::HandwrittenLaunch& launch) const {
    return &launch == std::get_if<plan::HandwrittenLaunch>(&step_.commands.back());
  }

  void add_heading(std::string_view name, std::string_view ops, std::string_view part,
                   Reason reason) {
    whole_.add_kernel(name);
    text_ += fmt::format("// ops:      {}\n// stores:   {}{}\n// because:  {}\n", ops, part,
                         describe_outputs(step_, nodes_), plan::describe(reason));
    if (!prospect_.way.empty()) text_ += fmt::format("// runs:     {}\n", prospect_.way);
    if (!prospect_.pass.empty()) text_ += fmt::format("// pass:     {}\n", prospect_.pass);
  }

  void add_source(const std::string& source) {
    const auto [shown, is_new] = whole_.shown_.emplace(source, whole_.kernels_);
    text_ += is_new ? source : fmt::format("// Its source is that of kernel {}.\n", shown->second);
  }

  Description& whole_;
  std::string& text_;
  const Step& step_;
  std::span<graph::Node* const> nodes_;
  Prospect prospect_;
};

void Description::add(const Step& step, std::span<graph::Node* const> nodes,
                      const Forecast& forecast) {
  for (std::size_t k = 0; k < step.commands.size(); ++k)
    std::visit(StepWriter(*this, step, nodes, forecast(k)), step.commands[k]);
}

void Description::add_kernel(std::string_view name) {
  text_ += fmt::format("\n// Kernel {}: {}\n", ++kernels_, name);
}

void Description::add_note(std::string_view sentence) {
  text_ += fmt::format("\n// {}\n", sentence);
}

std::string Description::text(std::string_view device) const {
  return fmt::format("// {} kernel{} on {}\n{}", kernels_, kernels_ == 1 ? "" : "s", device, text_);
}

runtime::Activity activity_of(const Launch& launch, Reason reason, bool is_interpreted) {
  return {.name = codegen::kernel_name(launch.spec) + (is_interpreted ? " (interpreted)" : ""),
          .ops = describe_ops(launch.spec),
          .reason = plan::describe(reason_for(launch, reason)),
          .bytes = bytes_moved(launch),
          .identity = codegen::KernelSpecHash()(launch.spec)};
}

runtime::Activity activity_of(const plan::JointLaunch& launch, Reason reason) {
  runtime::Activity activity{.name = codegen::joint_kernel_name,
                             .ops = describe_ops(launch),
                             .reason = plan::describe(reason),
                             .identity = codegen::JointSpecHash()(launch.spec)};
  for (const Launch& part : launch.parts) activity.bytes += bytes_moved(part);
  return activity;
}

runtime::Activity activity_of(const plan::HandwrittenLaunch& launch, Reason reason,
                              const char* call) {
  runtime::Activity activity{
      .name = launch.kernel, .ops = describe_ops(launch, call), .reason = plan::describe(reason)};
  for (const auto& argument : launch.arguments) {
    const auto* const memory = std::get_if<std::optional<plan::Memory>>(&argument);
    if (memory != nullptr && memory->has_value()) activity.bytes += memory->value().bytes;
  }
  for (const Launch& map : launch.maps) activity.bytes += bytes_moved(map);
  return activity;
}

} // namespace claret::execute
