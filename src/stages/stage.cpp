#include "stages/stage.hpp"

#include "plan/tuning.hpp"

#include <algorithm>
#include <numeric>

namespace claret::stages {

using codegen::Code;
using codegen::Instruction;

namespace {

std::vector<Id> numbered(std::size_t count) {
  std::vector<Id> ids(count);
  std::iota(ids.begin(), ids.end(), Id{0});
  return ids;
}

void rename_operands(Instruction& instruction, const std::vector<Id>& names) {
  for (Id& operand : std::span(instruction.operands).first(instruction.arity))
    operand = names[operand];
}

} // namespace

Point shortest_way(Point shift, const Point& grid) {
  for (std::size_t axis = 0; axis < axes; ++axis) {
    if (2 * std::abs(shift[axis]) > grid[axis])
      shift[axis] -= shift[axis] > 0 ? grid[axis] : -grid[axis];
  }
  return shift;
}

bool is_short(const Point& shift) {
  return std::ranges::all_of(
      shift, [](std::int64_t step) { return std::abs(step) <= plan::tuning::passes::short_shift; });
}

Id Stage::add(const Instruction& instruction) {
  instructions.push_back(instruction);
  return static_cast<Id>(instructions.size() - 1);
}

Id Stage::add_load(const Tap& tap, Type type) {
  taps.push_back(tap);
  return add({.code = Code::Load, .type = type, .access = static_cast<Id>(taps.size() - 1)});
}

void Stage::absorb(const Stage& earlier) {
  Stage whole = earlier;
  std::vector<Id> names;
  for (Instruction instruction : instructions) {
    const auto made = std::ranges::find_if(earlier.results, [&](const Result& result) {
      return instruction.code == Code::Load && taps[instruction.access].field == result.field;
    });
    rename_operands(instruction, names);
    if (instruction.has_access()) instruction.access += static_cast<Id>(earlier.taps.size());
    if (instruction.code == Code::Constant)
      instruction.which += static_cast<Id>(earlier.constants.size());
    names.push_back(made != earlier.results.end() ? made->value : whole.add(instruction));
  }
  whole.taps.insert(whole.taps.end(), taps.begin(), taps.end());
  whole.constants.insert(whole.constants.end(), constants.begin(), constants.end());
  whole.results = results;
  for (Result& result : whole.results) result.value = names[result.value];
  *this = std::move(whole);
}

void Stage::prune() {
  std::vector<bool> is_needed(instructions.size());
  for (const Result& result : results) is_needed[result.value] = true;
  for (std::size_t id = instructions.size(); id-- > 0;) {
    if (!is_needed[id]) continue;
    for (const Id input : instructions[id].inputs()) is_needed[input] = true;
  }
  std::vector<Id> names(instructions.size());
  Id kept = 0;
  for (std::size_t id = 0; id < instructions.size(); ++id) {
    if (!is_needed[id]) continue;
    rename_operands(instructions[kept] = instructions[id], names);
    names[id] = kept++;
  }
  instructions.resize(kept);
  for (Result& result : results) result.value = names[result.value];
}

Stage Stage::restricted(const Region& region) const {
  Stage part = *this;
  for (Region& box : part.boxes) {
    for (std::size_t axis = 0; axis < axes; ++axis) {
      box.first[axis] = std::max(box.first[axis], region.first[axis]);
      box.end[axis] = std::min(box.end[axis], region.end[axis]);
    }
  }
  std::vector<Id> values = numbered(instructions.size());
  // A box that fills the one around it gives its instructions to that one.
  std::vector<Id> heirs = numbered(boxes.size());
  for (std::size_t id = 0; id < instructions.size(); ++id) {
    Instruction& instruction = part.instructions[id];
    rename_operands(instruction, values);
    if (instruction.code != Code::Select) continue;
    if (part.boxes[instruction.which].is_empty()) {
      values[id] = instruction.operands[1];
    } else if (part.boxes[instruction.which] == part.boxes[instruction.box]) {
      values[id] = instruction.operands[0];
      heirs[instruction.which] = instruction.box;
    }
  }
  for (Instruction& instruction : part.instructions) {
    while (heirs[instruction.box] != instruction.box) instruction.box = heirs[instruction.box];
  }
  for (Result& result : part.results) result.value = values[result.value];
  part.prune();
  return part;
}

void Stage::speculate() {
  const auto is_outside = [&](Id id) { return instructions[id].box == 0; };
  for (Instruction& instruction : instructions) {
    const bool must_stay =
        (instruction.code == Code::Load && !taps[instruction.access].is_safe_anywhere()) ||
        (instruction.code == Code::Apply &&
         core::info(instruction.op).cost > plan::tuning::passes::most_speculated_cost);
    if (!must_stay && std::ranges::all_of(instruction.inputs(), is_outside)) instruction.box = 0;
  }
}

bool Stage::is_safe_anywhere() const {
  bool is_safe = true;
  each_load([&](const Tap& tap, Type) { is_safe = is_safe && tap.is_safe_anywhere(); });
  return is_safe;
}

std::vector<std::int64_t> Stage::edges(std::size_t axis) const {
  std::vector list{boxes.front().first[axis], boxes.front().end[axis]};
  for (const Instruction& instruction : instructions) {
    if (instruction.code != Code::Select) continue;
    list.insert(list.end(),
                {boxes[instruction.which].first[axis], boxes[instruction.which].end[axis]});
  }
  std::ranges::sort(list);
  list.erase(std::unique(list.begin(), list.end()), list.end());
  return list;
}

} // namespace claret::stages
