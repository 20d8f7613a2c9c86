// A kernel on its way from the graph to a launch: a KernelSpec's structure, with its real numbers.
#pragma once

#include "codegen/spec.hpp"
#include "graph/node.hpp"

#include <vector>

namespace claret::evaluation {

/// A strided walk through a node's items. Its layout has the shape of the kernel.
struct Walk {
  enum class Use : std::uint8_t { Position, Load, Gather, Store };

  Use use;
  /// Null for a Position.
  graph::Node* node;
  Type type;
  core::Layout layout;
};

struct Fusion {
  Shape extents;
  /// A bit for each axis that the kernel reduces over.
  std::uint64_t columns = 0;
  std::vector<codegen::Instruction> instructions;
  /// By instruction, the node of each Constant and of each check of indices.
  std::vector<const graph::Node*> constants;
  /// What the instructions and stores mean by an access.
  std::vector<Walk> walks;
  std::vector<codegen::Store> stores;
  std::vector<core::SnippetPtr> snippets;

  bool is_column(std::size_t axis) const { return (columns >> axis & 1) != 0; }
  bool moves_along_columns(const core::Layout& layout) const;

  codegen::Id add(const codegen::Instruction& instruction, const graph::Node* constant = nullptr);
  codegen::Id add(Walk walk);
  codegen::Id add(const core::SnippetPtr& snippet);
  /// One output of a snippet. Those of the same inputs share a call.
  codegen::Id add_call(const core::SnippetPtr& snippet, std::vector<codegen::Id> inputs,
                       std::size_t output);
  codegen::Id add_load(graph::Node& node, Type type, core::Layout layout);
  void add_store(codegen::Id value, graph::Node& node, core::Layout layout);

  /// Drops the instructions and walks that no store depends on.
  void prune();

  /// Orders the axes rows first and as memory is laid out, and merges those that all walks can.
  void simplify_axes();
};

} // namespace claret::evaluation
