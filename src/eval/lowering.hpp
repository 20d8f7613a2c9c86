// Walks the pending graph below some nodes and fuses it into one kernel, pushing views down to the
// loads. Where that cannot or should not be done, it names the nodes to store first.
#pragma once

#include "eval/engine.hpp"
#include "eval/fusion.hpp"
#include "eval/reason.hpp"

#include <optional>
#include <vector>

namespace claret::evaluation {

/// Whether computing one item of `node` from stored values costs more than `limit`.
/// What a rehearsed `evaluation` has planned counts as stored.
bool costs_more_than(const Node& node, int limit, std::optional<std::uint64_t> evaluation = {});

class Lowering {
public:
  /// A node that must be stored before the kernel can be made.
  struct Need {
    NodePtr node;
    Reason reason;
  };

  /// One node read through one view.
  struct Visit {
    /// Not a copy of the pointer, which would make the node look held.
    const NodePtr* pointer;
    Type type;
    /// From the kernel's axes to the node's items.
    core::Layout map;
    codegen::Id value;
    /// Whether the kernel computes it, rather than loading it.
    bool inlined;
    /// The instructions that were made for it and its operands.
    std::size_t length;
    /// The node's previous visit.
    std::optional<std::size_t> earlier;

    Node& node() const { return **pointer; }
  };

  /// Starts a kernel over the shape of `first`. Nodes planned in `evaluation` count as stored.
  Lowering(Engine& engine, std::uint64_t evaluation, const Node& first);

  /// Adds a node of the kernel's shape, to be stored in `target` at `layout`.
  void add_output(const NodePtr& node, Node& target, const core::Layout& layout);

  /// Records a need for a costly value that the kernel would compute many times over.
  void check_broadcasts();

  void need(const NodePtr& node, Reason reason) { needs.push_back({node, reason}); }

  bool is_stored(const Node& node) const {
    return node.kind == NodeKind::Stored || node.planned_in == evaluation_;
  }

  /// The node's last visit, if it has any. Valid until another walk of the graph starts.
  const Visit* last_visit(const Node& node) const {
    return node.walk == walk_ ? &visits[node.slot] : nullptr;
  }

  /// Whether a visit computes each of its node's items exactly once.
  bool computes_all(const Visit& visit) const;

  Fusion fusion;
  /// Operands come before their readers.
  std::vector<Visit> visits;
  /// If there are any, `fusion` is of no use.
  std::vector<Need> needs;

private:
  /// Whether all items are alike, so that no map matters.
  bool is_uniform(const Node& node, Type type) const;
  codegen::Id visit(const NodePtr& pointer, Type type, const core::Layout& map);
  std::optional<codegen::Id> try_inline(const NodePtr& pointer, Type type, const core::Layout& map);
  std::optional<codegen::Id> try_part(const NodePtr& pointer, core::Layout map);
  std::optional<core::Layout> enter_reduction(const Node& node, core::Layout map);
  codegen::Id add_operation(const Node& node, std::span<const core::Layout* const> maps);
  codegen::Id add_call(const Node& node, std::span<const core::Layout* const> maps);
  /// Gives a map the axes that the kernel has gained since it was made.
  void pad(core::Layout& map) const;
  core::Layout padded(core::Layout map) const;
  /// How many times the kernel evaluates a value that it reads through `map`.
  std::int64_t evaluations(const core::Layout& map) const;

  std::uint64_t evaluation_;
  std::uint64_t walk_;
  /// The axes of the outputs whose extent is not 1.
  Dims axes_;
  int reductions_ = 0;
};

} // namespace claret::evaluation
