#include "eval/explain.hpp"

#include "codegen/generator.hpp"
#include "core/error.hpp"
#include "eval/planner.hpp"

#include <algorithm>
#include <map>

namespace claret::evaluation {
namespace {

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

std::string describe_outputs(const Step& step) {
  std::string text;
  for (const Output& output : step.outputs) {
    const Node& node = *output.node;
    text += fmt::format("{}{} {} {}", text.empty() ? "" : ", ", node.name, node.type, node.shape);
  }
  return text;
}

/// Such as "sin x2, multiply, reduce(add)".
std::string describe_ops(const codegen::KernelSpec& spec) {
  std::vector<std::pair<std::string, int>> counts;
  for (const codegen::Instruction& instruction : spec.instructions) {
    std::string name(
        instruction.code == codegen::Code::Gather ? "gather" : codegen::op_name(spec, instruction));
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

/// Views of one buffer that overlap, as a stencil's do, count once.
std::int64_t bytes_moved(const Launch& launch) {
  std::map<std::pair<const Node*, bool>, std::int64_t> by_use;
  for (const Walk& walk : launch.walks) {
    if (walk.node == nullptr) continue;
    const bool gathers = walk.use == Walk::Use::Gather;
    std::int64_t& bytes = by_use[{walk.node, walk.use == Walk::Use::Store}];
    bytes += std::min((gathers ? walk.layout.size() : walk.layout.distinct_size()) *
                          core::size_of(walk.type),
                      walk.node->bytes() - bytes);
  }
  std::int64_t total = 0;
  for (const auto& [use, bytes] : by_use) total += bytes;
  return total;
}

} // namespace

runtime::Activity activity_of(const Step& step, const Launch& launch) {
  return {.name = codegen::kernel_name(launch.spec),
          .ops = describe_ops(launch.spec),
          .reason = describe(step.reason_for(launch)),
          .bytes = bytes_moved(launch),
          .identity = codegen::KernelSpecHash()(launch.spec)};
}

std::string explain(Engine& engine, std::span<const NodePtr> nodes) {
  std::string text;
  int count = 0;
  rehearse(engine, nodes, [&](const Step& step) {
    for (const Launch& launch : step.launches.list) {
      text += fmt::format("\n// Kernel {}: {}\n// ops:      {}\n// stores:   {}{}\n// because:  "
                          "{}\n// geometry: {}\n{}",
                          ++count, codegen::kernel_name(launch.spec), describe_ops(launch.spec),
                          launch.spec.schedule.split ? "partial results for " : "",
                          describe_outputs(step), describe(step.reason_for(launch)),
                          describe_geometry(launch), codegen::generate(launch.spec));
    }
  });
  return fmt::format("// {} kernel{} on {}\n{}", count, count == 1 ? "" : "s",
                     engine.device().name(), text);
}

} // namespace claret::evaluation
