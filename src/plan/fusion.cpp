#include "plan/fusion.hpp"

#include "core/overlap.hpp"
#include "plan/tuning.hpp"

#include <algorithm>
#include <bit>
#include <numeric>
#include <tuple>

namespace claret::plan {
namespace {

using codegen::Id;

/// The walk whose order of memory the kernel should follow: a map's result, since scattered writes
/// cost more than scattered reads, or a reduction's largest input.
const Walk& guide_of(const Fusion& fusion) {
  if (fusion.columns == 0) return fusion.walks[fusion.stores.front().access];
  return *std::ranges::max_element(fusion.walks, {}, [](const Walk& walk) {
    return walk.use == Walk::Use::Position ? 0
                                           : walk.layout.distinct_size() * core::size_of(walk.type);
  });
}

Dims picked(const Dims& dims, const Dims& axes) {
  Dims result;
  for (const std::int64_t axis : axes) result.push_back(dims[axis]);
  return result;
}

} // namespace

bool Fusion::moves_along_columns(const core::Layout& layout) const {
  for (std::size_t axis = 0; axis < layout.rank(); ++axis) {
    if (is_column(axis) && layout.strides[axis] != 0) return true;
  }
  return false;
}

std::size_t Fusion::build_size() const {
  return instructions.size() + tuning::access_build_size * walks.size() +
         tuning::box_build_size * boxes.size();
}

core::Layout Fusion::part_in(core::Layout layout, Id inner, Id outer) const {
  for (std::size_t axis = 0; axis < layout.rank(); ++axis) {
    layout.offset += (boxes[inner].first[axis] - boxes[outer].first[axis]) * layout.strides[axis];
  }
  layout.shape = boxes[inner].shape;
  return layout;
}

void Fusion::push_axis(std::int64_t extent) {
  for (Walk& walk : walks) walk.layout.push_axis(extent, 0);
  for (Box& box : boxes) {
    box.first.push_back(0);
    box.shape.push_back(extent);
  }
}

Id Fusion::add(codegen::Instruction instruction, NodeId origin) {
  instruction.box = open_box;
  instructions.push_back(instruction);
  origins.push_back(origin);
  return static_cast<Id>(instructions.size() - 1);
}

Id Fusion::add_walk(Walk::Use use, Memory memory, Type type, core::Layout layout) {
  if (open_box != 0) {
    for (std::size_t axis = 0; axis < layout.rank(); ++axis) {
      if (layout.shape[axis] == 1) layout.strides[axis] = 0;
    }
    layout = part_in(std::move(layout), 0, open_box);
  }
  walks.push_back({use, memory, type, std::move(layout), open_box});
  return static_cast<Id>(walks.size() - 1);
}

Id Fusion::add(const core::SnippetPtr& snippet) {
  const auto place = static_cast<Id>(std::ranges::find(snippets, snippet) - snippets.begin());
  if (place == snippets.size()) snippets.push_back(snippet);
  return place;
}

Id Fusion::add_with_inputs(codegen::Instruction instruction, std::vector<Id> inputs) {
  // Replaces the last few inputs by an instruction that has them as its operands.
  const auto fold = [&](codegen::Instruction group) {
    group.arity = static_cast<std::uint8_t>(std::min(inputs.size(), core::max_arity));
    group.box = open_box;
    std::copy(inputs.end() - group.arity, inputs.end(), group.operands.begin());
    inputs.resize(inputs.size() - group.arity);
    const auto same =
        static_cast<Id>(std::ranges::find(instructions, group) - instructions.begin());
    inputs.push_back(same < instructions.size() ? same : add(group));
  };
  while (inputs.size() > core::max_arity) fold({.code = codegen::Code::Bundle});
  fold(instruction);
  return inputs[0];
}

Id Fusion::add_call(const core::SnippetPtr& snippet, std::vector<Id> inputs, std::size_t output) {
  const Id call =
      add_with_inputs({.code = codegen::Code::Call, .which = add(snippet)}, std::move(inputs));
  return add({.code = codegen::Code::Result,
              .type = snippet->outputs[output].type,
              .arity = 1,
              .operands = {call},
              .which = static_cast<Id>(output)});
}

Id Fusion::add_load(Memory memory, Type type, core::Layout layout) {
  const Id access = add_walk(Walk::Use::Load, memory, type, std::move(layout));
  return add({.code = codegen::Code::Load, .type = type, .access = access});
}

void Fusion::add_store(Id value, Memory memory, core::Layout layout) {
  const Type type = instructions[value].type;
  stores.push_back({value, add_walk(Walk::Use::Store, memory, type, std::move(layout))});
}

void Fusion::prune() {
  std::vector<bool> live(instructions.size());
  for (const codegen::Store& store : stores) live[store.value] = true;
  for (std::size_t id = instructions.size(); id-- > 0;) {
    if (!live[id]) continue;
    for (const Id input : instructions[id].inputs()) live[input] = true;
  }

  const std::vector<codegen::Instruction> old_instructions = std::exchange(instructions, {});
  const std::vector<NodeId> old_origins = std::exchange(origins, {});
  const std::vector<Walk> old_walks = std::exchange(walks, {});
  const auto keep_walk = [&](Id& access) {
    walks.push_back(old_walks[access]);
    access = static_cast<Id>(walks.size() - 1);
  };
  std::vector<Id> renamed(live.size());
  for (std::size_t id = 0; id < live.size(); ++id) {
    if (!live[id]) continue;
    renamed[id] = static_cast<Id>(instructions.size());
    origins.push_back(old_origins[id]);
    codegen::Instruction& instruction = instructions.emplace_back(old_instructions[id]);
    for (Id& input : std::span(instruction.operands).first(instruction.arity))
      input = renamed[input];
    if (instruction.has_access()) keep_walk(instruction.access);
  }
  for (codegen::Store& store : stores) {
    store.value = renamed[store.value];
    keep_walk(store.access);
  }
}

void Fusion::order_axes() {
  const Strides guide = guide_of(*this).layout.strides;
  const Shape shape = extents();
  Dims order = core::filled(shape.size(), 0);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::int64_t axis) {
    return std::tuple(is_column(static_cast<std::size_t>(axis)), guide[axis] != 0,
                      -std::abs(guide[axis]), axis);
  });

  // An axis along which the guide runs backwards is reversed.
  for (const std::int64_t axis : order) {
    if (guide[axis] >= 0) continue;
    for (Walk& walk : walks) {
      walk.layout.offset += walk.layout.strides[axis] * (shape[axis] - 1);
      walk.layout.strides[axis] *= -1;
    }
    for (Box& box : boxes) box.first[axis] = shape[axis] - box.first[axis] - box.shape[axis];
  }
  for (Walk& walk : walks) walk.layout = core::permuted(walk.layout, order);
  for (Box& box : boxes) {
    box.first = picked(box.first, order);
    box.shape = picked(box.shape, order);
  }
  const auto column_axes = static_cast<std::size_t>(std::popcount(columns));
  columns = ((std::uint64_t{1} << column_axes) - 1) << (shape.size() - column_axes);
}

void Fusion::merge_axes() {
  // A kernel always has an axis for its lanes.
  if (extents().empty()) {
    push_axis(1);
    for (Walk& walk : walks) walk.layout.strides.back() = 1;
  }
  const Shape shape = extents();
  Dims kept;
  std::uint64_t kept_columns = 0;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    const auto continues = [&](const Walk& walk) {
      return walk.layout.strides[axis - 1] == walk.layout.strides[axis] * shape[axis];
    };
    const auto is_full = [&](const Box& box) { return box.shape[axis] == shape[axis]; };
    if (axis > 0 && is_column(axis) == is_column(axis - 1) &&
        std::ranges::all_of(walks, continues) && std::ranges::all_of(boxes, is_full)) {
      kept.pop_back();
      for (Box& box : boxes) {
        box.first[axis] = box.first[axis - 1] * shape[axis];
        box.shape[axis] *= box.shape[axis - 1];
      }
    }
    if (is_column(axis)) kept_columns |= std::uint64_t{1} << kept.size();
    kept.push_back(static_cast<std::int64_t>(axis));
  }

  columns = kept_columns;
  for (Box& box : boxes) {
    box.first = picked(box.first, kept);
    box.shape = picked(box.shape, kept);
  }
  for (Walk& walk : walks)
    walk.layout = {extents(), picked(walk.layout.strides, kept), walk.layout.offset};
}

bool can_overwrite(const Fusion& fusion, Slot target, Slot source) {
  const auto is_safe = [&](const Walk& load, const Walk& store) {
    if (load.use == Walk::Use::Gather) return false;
    const std::int64_t read_size = core::size_of(load.type);
    const std::int64_t written_size = core::size_of(store.type);
    const core::Layout read = fusion.part_in(load.layout, load.box);
    if (fusion.columns == 0 && read_size == written_size &&
        read == fusion.part_in(store.layout, load.box)) {
      return true;
    }
    return !core::may_overlap(read, read_size, store.layout, written_size);
  };
  for (const Walk& load : fusion.walks) {
    if (!load.is_in(source) || load.use == Walk::Use::Store) continue;
    for (const codegen::Store& store : fusion.stores) {
      const Walk& written = fusion.walks[store.access];
      if (written.is_in(target) && !is_safe(load, written)) return false;
    }
  }
  return true;
}

} // namespace claret::plan
