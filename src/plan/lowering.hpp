// Walks the pending graph below some nodes and fuses it into one kernel, pushing views down to the
// loads. Where that cannot or should not be done, it names the nodes to store first.
#pragma once

#include "plan/fusion.hpp"
#include "plan/tuning.hpp"

namespace claret::plan {

/// The buffer that a node has, or will have.
Memory memory_of(const Dag& dag, NodeId id);

class Lowering {
public:
  /// One node read through one view.
  struct Visit {
    NodeId node;
    Type type;
    /// From the axes of its box to the node's items.
    core::Layout map;
    codegen::Id box;
    codegen::Id value;
    /// Whether the kernel computes it, rather than loading it.
    bool inlined;
    /// The number of instructions that were made for it and its operands.
    std::size_t length;
    /// The node's previous visit.
    std::optional<std::size_t> earlier;
  };

  enum class Reductions : std::uint8_t { Fuse, Refuse };

  /// Starts a kernel over `extents`, none of which is 1.
  Lowering(const Dag& dag, const Shape& extents, Reductions reductions = Reductions::Fuse);

  /// Computes the items of a node that `map` picks, and returns the instruction that has them.
  codegen::Id visit(NodeId id, Type type, const core::Layout& map);

  /// Computes those items, and stores them at the same places in the buffer of `target`.
  void add_output(NodeId id, const core::Layout& map, NodeId target);

  /// Records a need for a costly value that the kernel would compute many times over.
  void check_broadcasts();

  /// Whether a visit computes each of its node's items exactly once.
  bool computes_all(const Visit& visit) const;

  Fusion fusion;
  /// Operands come before their readers.
  std::vector<Visit> visits;
  /// If there are any, `fusion` is of no use.
  std::vector<Need> needs;
  /// A short axis along which the kernel selects among stacked values. Unrolling it would let them
  /// share their work.
  std::optional<std::size_t> stacked_axis;

private:
  std::optional<codegen::Id> find_visit(NodeId id, Type type, const core::Layout& map) const;
  codegen::Id record_visit(NodeId id, Type type, const core::Layout& map,
                           std::optional<codegen::Id> inlined, std::size_t start);
  bool is_uniform(NodeId id, Type type) const;
  bool is_read_too_often(NodeId id, const core::Layout& map) const;
  std::optional<codegen::Id> refuse(NodeId id, Reason reason);
  std::optional<codegen::Id> try_inline(NodeId id, Type type, const core::Layout& map);
  std::optional<codegen::Id> try_part(NodeId id, core::Layout map);
  std::optional<codegen::Id> try_update(NodeId id, const core::Layout& map);
  std::optional<codegen::Id> try_operation(NodeId id, const core::Layout& map);
  codegen::Id visit_base(NodeId id, const core::Layout& map);
  void note_stacking(const Node& update, const Shape& box);
  std::optional<core::Layout> enter_reduction(const Node& node, core::Layout map);
  codegen::Id add_operation(NodeId id, std::span<const core::Layout* const> maps);
  codegen::Id add_with_list(const Node& node, std::span<const core::Layout* const> maps);
  /// Gives a map the axes that the kernel has gained since it was made.
  core::Layout padded(core::Layout map) const;
  /// How many times the kernel evaluates a value that it reads through `map`.
  std::int64_t evaluations(const core::Layout& map) const;

  const Dag& dag_;
  /// By node, its position in `visits`.
  std::vector<std::optional<std::size_t>> last_visit_;
  std::vector<NodeId> outputs_;
  Reductions reductions_;
  /// How many more reductions the kernel may take.
  int reductions_left_ = tuning::max_reductions;
};

} // namespace claret::plan
