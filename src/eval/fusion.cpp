#include "eval/fusion.hpp"

#include <algorithm>
#include <numeric>
#include <tuple>

namespace claret::evaluation {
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

} // namespace

bool Fusion::moves_along_columns(const core::Layout& layout) const {
  for (std::size_t axis = 0; axis < layout.rank(); ++axis) {
    if (is_column(axis) && layout.strides[axis] != 0) return true;
  }
  return false;
}

Id Fusion::add(const codegen::Instruction& instruction, const graph::Node* constant) {
  instructions.push_back(instruction);
  constants.push_back(constant);
  return static_cast<Id>(instructions.size() - 1);
}

Id Fusion::add(Walk walk) {
  walks.push_back(std::move(walk));
  return static_cast<Id>(walks.size() - 1);
}

Id Fusion::add(const core::SnippetPtr& snippet) {
  const auto place = static_cast<Id>(std::ranges::find(snippets, snippet) - snippets.begin());
  if (place == snippets.size()) snippets.push_back(snippet);
  return place;
}

Id Fusion::add_call(const core::SnippetPtr& snippet, std::vector<Id> inputs, std::size_t output) {
  // Replaces the last few inputs by an instruction that has them as its operands.
  const auto fold = [&](codegen::Instruction group) {
    group.arity = static_cast<std::uint8_t>(std::min(inputs.size(), core::max_arity));
    std::copy(inputs.end() - group.arity, inputs.end(), group.operands.begin());
    inputs.resize(inputs.size() - group.arity);
    const auto same =
        static_cast<Id>(std::ranges::find(instructions, group) - instructions.begin());
    inputs.push_back(same < instructions.size() ? same : add(group));
  };
  while (inputs.size() > core::max_arity) fold({.code = codegen::Code::Bundle});
  fold({.code = codegen::Code::Call, .which = add(snippet)});
  return add({.code = codegen::Code::Result,
              .type = snippet->outputs[output].type,
              .arity = 1,
              .operands = {inputs[0]},
              .which = static_cast<Id>(output)});
}

Id Fusion::add_load(graph::Node& node, Type type, core::Layout layout) {
  const Id access = add(Walk{Walk::Use::Load, &node, type, std::move(layout)});
  return add({.code = codegen::Code::Load, .type = type, .access = access});
}

void Fusion::add_store(Id value, graph::Node& node, core::Layout layout) {
  const Type type = instructions[value].type;
  stores.push_back({value, add(Walk{Walk::Use::Store, &node, type, std::move(layout)})});
}

void Fusion::prune() {
  std::vector<bool> live(instructions.size());
  for (const codegen::Store& store : stores) live[store.value] = true;
  for (std::size_t id = instructions.size(); id-- > 0;) {
    if (!live[id]) continue;
    for (const Id input : instructions[id].inputs()) live[input] = true;
  }

  Fusion kept;
  kept.extents = extents;
  kept.columns = columns;
  kept.snippets = snippets;
  std::vector<Id> renamed(instructions.size());
  for (std::size_t id = 0; id < instructions.size(); ++id) {
    if (!live[id]) continue;
    codegen::Instruction instruction = instructions[id];
    for (Id& input : std::span(instruction.operands).first(instruction.arity))
      input = renamed[input];
    if (instruction.has_access()) instruction.access = kept.add(walks[instruction.access]);
    renamed[id] = kept.add(instruction, constants[id]);
  }
  for (const codegen::Store& store : stores) {
    kept.stores.push_back({renamed[store.value], kept.add(walks[store.access])});
  }
  *this = std::move(kept);
}

void Fusion::simplify_axes() {
  const Strides guide = guide_of(*this).layout.strides;
  Dims order = core::filled(extents.size(), 0);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::int64_t axis) {
    return std::tuple(is_column(static_cast<std::size_t>(axis)), guide[axis] != 0,
                      -std::abs(guide[axis]), axis);
  });

  // For each new axis, the old one whose strides it takes.
  Dims sources;
  Shape merged;
  std::uint64_t merged_columns = 0;
  for (const std::int64_t axis : order) {
    for (Walk& walk : walks) {
      if (guide[axis] >= 0) break;
      walk.layout.offset += walk.layout.strides[axis] * (extents[axis] - 1);
      walk.layout.strides[axis] *= -1;
    }
    const bool column = is_column(static_cast<std::size_t>(axis));
    const auto continues = [&](const Walk& walk) {
      return walk.layout.strides[sources.back()] == walk.layout.strides[axis] * extents[axis];
    };
    if (!sources.empty() && column == (merged_columns != 0) &&
        std::ranges::all_of(walks, continues)) {
      merged.back() *= extents[axis];
      sources.back() = axis;
    } else {
      if (column) merged_columns |= std::uint64_t{1} << merged.size();
      merged.push_back(extents[axis]);
      sources.push_back(axis);
    }
  }

  extents = merged.empty() ? Shape{1} : merged; // a kernel always has an axis for its lanes
  columns = merged_columns;
  for (Walk& walk : walks) {
    walk.layout = core::permuted(walk.layout, sources);
    walk.layout.strides.resize(extents.size(), 1);
    walk.layout.shape = extents;
  }
}

} // namespace claret::evaluation
