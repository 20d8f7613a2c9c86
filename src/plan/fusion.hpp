// A kernel on its way from the graph to a launch: a KernelSpec's structure, with its real numbers.
#pragma once

#include "codegen/spec.hpp"
#include "plan/dag.hpp"
#include "plan/slot.hpp"

namespace claret::plan {

/// A rectangle of a kernel's coordinates.
struct Box {
  Dims first;
  Shape shape;
  /// The box that encloses it.
  codegen::Id parent = 0;
};

/// A strided walk through a buffer.
struct Walk {
  enum class Use : std::uint8_t { Position, Load, Gather, Store };

  Use use;
  /// A Position has none.
  Memory memory;
  Type type;
  /// Has the shape of the kernel, but only the part inside `box` is visited or in range.
  core::Layout layout;
  codegen::Id box = 0;

  bool is_in(Slot slot) const { return use != Use::Position && memory.slot == slot; }
};

struct Fusion {
  Fusion() = default;
  explicit Fusion(const Shape& shape) : boxes{{core::filled(shape.size(), 0), shape}} {}

  /// The first box is the whole kernel.
  std::vector<Box> boxes;
  /// A bit for each axis that the kernel reduces over.
  std::uint64_t columns = 0;
  std::vector<codegen::Instruction> instructions;
  /// By instruction, the node of each Constant and of each check of indices.
  std::vector<NodeId> origins;
  /// What the instructions and stores mean by an access.
  std::vector<Walk> walks;
  std::vector<codegen::Store> stores;
  std::vector<core::SnippetPtr> snippets;
  /// The box that new instructions and walks go into.
  codegen::Id open_box = 0;

  const Shape& extents() const { return boxes.front().shape; }
  bool is_column(std::size_t axis) const { return (columns >> axis & 1) != 0; }
  bool moves_along_columns(const core::Layout& layout) const;

  /// A measure of how long its kernel takes to build.
  std::size_t build_size() const;

  /// The part of a layout over the box `outer` that lies in the box `inner`.
  core::Layout part_in(core::Layout layout, codegen::Id inner, codegen::Id outer = 0) const;

  /// Adds a last axis, along which no walk moves yet.
  void push_axis(std::int64_t extent);

  codegen::Id add(codegen::Instruction instruction, NodeId origin = 0);
  /// `layout` has the shape of the open box.
  codegen::Id add_walk(Walk::Use use, Memory memory, Type type, core::Layout layout);
  codegen::Id add(const core::SnippetPtr& snippet);
  /// Takes any number of inputs. An instruction that is there already is not added again.
  codegen::Id add_with_inputs(codegen::Instruction instruction, std::vector<codegen::Id> inputs);
  /// One output of a snippet. Those of the same inputs share a call.
  codegen::Id add_call(const core::SnippetPtr& snippet, std::vector<codegen::Id> inputs,
                       std::size_t output);
  codegen::Id add_load(Memory memory, Type type, core::Layout layout);
  void add_store(codegen::Id value, Memory memory, core::Layout layout);

  /// Drops the instructions and walks that no store depends on.
  void prune();

  /// Orders the axes rows first, and as memory is laid out.
  void order_axes();
  /// Merges neighbouring axes wherever all walks and boxes allow it.
  void merge_axes();
};

/// Whether the kernel's stores to `target` could as well go to the buffer of `source`. They can if
/// each load from there reads either the item that its own work-item then writes, or items that
/// nobody writes.
bool can_overwrite(const Fusion& fusion, Slot target, Slot source);

} // namespace claret::plan
