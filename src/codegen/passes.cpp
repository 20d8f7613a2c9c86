#include "codegen/passes.hpp"

#include <algorithm>

namespace claret::codegen {
namespace {

/// A CPU finds a row's items in its cache again, so it keeps only values that cost this much.
constexpr int cost_worth_keeping = 8;

/// For each instruction, a bit for each axis along which its value changes.
std::vector<std::uint64_t> axes_of(const KernelSpec& spec, std::uint64_t columns) {
  std::vector<std::uint64_t> axes;
  for (const Instruction& instruction : spec.instructions) {
    std::uint64_t varies = instruction.has_access() ? spec.accesses[instruction.access].axes : 0;
    if (instruction.code == Code::Select) varies |= spec.boxes[instruction.which];

    for (const Id input : instruction.inputs()) varies |= axes[input];
    axes.push_back(instruction.code == Code::Reduce ? ~columns : varies);
  }
  return axes;
}

/// For each instruction, whether it is computed at each step along the columns. What is inside a
/// box is computed where its Select is.
std::vector<bool> items_among(const KernelSpec& spec, const std::vector<std::uint64_t>& axes,
                              std::uint64_t columns) {
  std::vector<bool> is_item(axes.size());
  std::vector<bool> box_is_item(spec.boxes.size());
  for (std::size_t id = axes.size(); id-- > 0;) {
    const Instruction& instruction = spec.instructions[id];
    is_item[id] = instruction.box != 0 ? box_is_item[instruction.box] : (axes[id] & columns) != 0;
    if (instruction.code == Code::Select) box_is_item[instruction.which] = is_item[id];
  }
  return is_item;
}

/// For each instruction, whether keeping it beats computing it again.
std::vector<bool> worth_keeping(const KernelSpec& spec, const std::vector<bool>& is_item) {
  std::vector<bool> worth;
  for (const Instruction& instruction : spec.instructions) {
    bool costly =
        instruction.code == Code::Gather ||
        (instruction.code == Code::Call &&
         spec.snippets[instruction.which]->cost >= cost_worth_keeping) ||
        (instruction.code == Code::Apply && info(instruction.op).cost >= cost_worth_keeping);
    for (const Id input : instruction.inputs()) costly = costly || (is_item[input] && worth[input]);
    const bool free = instruction.code == Code::Position;
    worth.push_back(spec.schedule.resident_steps > 0 && (spec.schedule.on_gpu() ? !free : costly));
  }
  return worth;
}

/// The item values that a pass must compute, in order. It stops at those that are `available`
/// from an earlier pass, and marks them as kept.
std::vector<Id> needed_by(const Pass& pass, const KernelSpec& spec,
                          const std::vector<bool>& is_item, const std::vector<bool>& available,
                          std::vector<bool>& is_kept) {
  std::vector<bool> needed(spec.instructions.size());
  for (const Store& store : pass.item_stores) needed[store.value] = true;
  for (const Id reduction : pass.reductions) {
    for (const Id input : spec.instructions[reduction].inputs()) needed[input] = true;
  }
  std::vector<Id> values;
  for (auto id = static_cast<Id>(needed.size()); id-- > 0;) {
    if (!needed[id] || !is_item[id]) continue;
    if (available[id]) {
      is_kept[id] = true;
      continue;
    }
    if (spec.instructions[id].box == 0) values.push_back(id);
    for (const Id input : spec.instructions[id].inputs()) needed[input] = true;
  }
  std::ranges::reverse(values);
  return values;
}

} // namespace

Passes::Passes(const KernelSpec& spec) : is_kept(spec.instructions.size()) {
  const Schedule& schedule = spec.schedule;
  const std::uint64_t columns = ~std::uint64_t{0} << schedule.row_axes;
  const std::vector<std::uint64_t> axes = axes_of(spec, columns);
  const std::vector<int> stages = stages_of(spec.instructions);
  list.resize(static_cast<std::size_t>(std::ranges::max(stages)) + 1);

  const std::vector<bool> is_item = items_among(spec, axes, columns);
  for (std::size_t id = 0; id < axes.size(); ++id) {
    is_vector.push_back((axes[id] >> schedule.vector_axis & 1) != 0);
    const auto stage = static_cast<std::size_t>(stages[id]);
    if (spec.instructions[id].code == Code::Reduce) {
      list[stage - 1].reductions.push_back(static_cast<Id>(id));
    } else if (!is_item[id] && spec.instructions[id].box == 0) {
      list[stage].row_values.push_back(static_cast<Id>(id));
    }
  }
  for (const Store& store : spec.stores) {
    const bool per_item = (spec.accesses[store.access].axes & columns) != 0;
    Pass& pass = list[static_cast<std::size_t>(stages[store.value])];
    (per_item ? pass.item_stores : row_stores).push_back(store);
  }

  const std::vector<bool> worth = worth_keeping(spec, is_item);
  std::vector<bool> available(axes.size());
  for (Pass& pass : list) {
    pass.item_values = needed_by(pass, spec, is_item, available, is_kept);
    for (const Id id : pass.item_values)
      available[id] = worth[id] && spec.instructions[id].is_value();
  }
}

} // namespace claret::codegen
