#include "eval/explain.hpp"

#include "codegen/generator.hpp"
#include "core/error.hpp"
#include "eval/planner.hpp"
#include "eval/step.hpp"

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

} // namespace

std::string explain(Engine& engine, std::span<const NodePtr> nodes) {
  std::string text;
  int count = 0;
  rehearse(engine, nodes, [&](const Step& step) {
    for (const Launch& launch : step.launches.list) {
      text += fmt::format(
          "\n// Kernel {}: {}\n// stores:   {}{}\n// because:  {}\n// geometry: {}\n{}", ++count,
          codegen::kernel_name(launch.spec),
          launch.spec.schedule.split ? "partial results for " : "", describe_outputs(step),
          describe(step.reason), describe_geometry(launch), codegen::generate(launch.spec));
    }
  });
  return fmt::format("// {} kernel{} on {}\n{}", count, count == 1 ? "" : "s",
                     engine.device().name(), text);
}

} // namespace claret::evaluation
