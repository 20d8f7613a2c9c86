#include "plan/split.hpp"

#include <algorithm>
#include <bit>

namespace claret::plan {
namespace {

using codegen::Code;
using codegen::Id;
using core::Layout;

} // namespace

bool has_several_passes(const Fusion& fusion) {
  if (fusion.columns == 0) return false;
  const std::vector<int> stages = codegen::stages_of(fusion.instructions);
  return std::ranges::max(stages) > 1 ||
         std::ranges::any_of(fusion.stores, [&](const codegen::Store& store) {
           return stages[store.value] > 0 &&
                  fusion.moves_along_columns(fusion.walks[store.access].layout);
         });
}

Split split(const Fusion& fusion, std::int64_t parts, Scratch& scratch) {
  const auto row_axes = static_cast<std::size_t>(std::countr_zero(fusion.columns));
  const auto rows_of = [&](const Dims& dims) { return core::part(dims, 0, row_axes); };
  const Shape rows = rows_of(fusion.extents());
  Split result{fusion, fusion};

  Fusion& first = result.parts;
  first.columns <<= 1;
  first.stores.clear();
  for (Box& box : first.boxes)
    box = {core::joined(0, box.first), core::joined(parts, box.shape), box.parent};
  for (Walk& walk : first.walks)
    walk.layout = {first.extents(), core::joined(0, walk.layout.strides), walk.layout.offset};
  Layout written = Layout::dense(core::joined(parts, rows));
  written.shape = first.extents();
  written.strides.resize(written.rank());

  // The second kernel keeps the row axes, and has the parts for columns. Its walks along the old
  // columns mean nothing now, but only the reductions' old operands used them.
  Fusion& second = result.total;
  second.columns = std::uint64_t{1} << row_axes;
  second.instructions.clear();
  second.origins.clear();
  second.stores.clear();
  for (Box& box : second.boxes) box = {rows_of(box.first), rows_of(box.shape), box.parent};
  for (Walk& walk : second.walks)
    walk.layout = {rows, rows_of(walk.layout.strides), walk.layout.offset};
  second.push_axis(parts);
  Layout read = Layout::dense(rows);
  read.push_axis(parts, core::product(rows));

  const auto hand_over = [&](Id value) {
    const Type type = first.instructions[value].type;
    const Memory memory = scratch.add(read.size() * core::size_of(type));
    first.add_store(value, memory, written);
    return second.add_load(memory, type, read);
  };
  std::vector<Id> renamed;
  for (std::size_t id = 0; id < fusion.instructions.size(); ++id) {
    codegen::Instruction instruction = fusion.instructions[id];
    for (Id& input : std::span(instruction.operands).first(instruction.arity))
      input = renamed[input];
    if (instruction.code == Code::Reduce) {
      const auto reduction = static_cast<Id>(id);
      instruction.operands[0] = hand_over(reduction);
      if (core::finds_position(instruction.op)) {
        const Type type = fusion.instructions[fusion.instructions[id].operands[1]].type;
        instruction.operands[1] = hand_over(
            first.add({.code = Code::Winner, .type = type, .arity = 1, .operands = {reduction}}));
      }
    }
    renamed.push_back(second.add(instruction, fusion.origins[id]));
    second.instructions.back().box = instruction.box;
  }
  for (const codegen::Store& store : fusion.stores) {
    if (fusion.moves_along_columns(fusion.walks[store.access].layout)) {
      first.stores.push_back(store);
    } else {
      second.stores.push_back({renamed[store.value], store.access});
    }
  }
  first.prune();
  second.prune();
  return result;
}

} // namespace claret::plan
