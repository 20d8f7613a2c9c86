// A step for a few items along one axis, which needs no plan of its own.
//
// Loops over items and slices never repeat their offsets and lengths, so no two of their steps
// would have the same trace. Here those are left out of the key. All steps of one form share a
// plan, and each writes its own numbers into it.
#pragma once

#include "codegen/numbers.hpp"
#include "plan/plan.hpp"
#include "plan/traits.hpp"

namespace claret::plan {

/// It is meant to be used again and again, so that its lists keep their memory.
class SmallStep {
public:
  using Form = std::vector<std::int64_t>;

  struct FormHash {
    std::size_t operator()(const Form& form) const;
  };

  /// Returns whether one such step can store the root. That is a map, one item made of short
  /// reductions, or with `writable`, an Update of that node in place.
  bool take(graph::Node& root, Reason reason, const graph::Node* writable);

  /// Small reductions that the step loads, and so must be stored first. It must then be taken
  /// again.
  const std::vector<graph::Node*>& reductions() const { return reductions_; }
  /// The graph's nodes, by the ids that the plan knows them by.
  const std::vector<graph::Node*>& nodes() const { return nodes_; }
  const Form& form() const { return form_; }

  /// The plan for all steps of this form. There is none if the device would need several launches.
  std::optional<Plan> make_plan(const Traits& traits) const;
  /// Gives that plan's launch the numbers of this step. `fields` are those of its spec.
  void adapt(Launch& launch, std::span<const codegen::Number> fields) const;

private:
  /// Items of a node at even distances.
  struct Line {
    std::int64_t offset = 0;
    std::int64_t stride = 0;

    bool operator==(const Line&) const = default;
  };

  struct Access {
    Walk::Use use;
    NodeId node;
    Type type;
    Line line;
  };

  struct Visit {
    graph::Node* node;
    Type type;
    Line line;
    codegen::Id value;
  };

  static Line whole(std::int64_t items) { return {0, items > 1 ? 1 : 0}; }

  bool take_write(graph::Node& update);
  std::optional<codegen::Id> visit(graph::Node& node, Type type, Line line);
  std::optional<codegen::Id> visit(const graph::Edge& edge, Line line);
  std::optional<codegen::Id> compute(graph::Node& node, Line line);
  std::optional<codegen::Id> reduce(graph::Node& node);
  bool keep(graph::Node& node, Line line, codegen::Id value);
  NodeId id_of(graph::Node& node);
  codegen::Id add(codegen::Instruction instruction, NodeId origin = 0);
  codegen::Id add_access(Walk::Use use, graph::Node& node, Type type, Line line);
  void add_store(codegen::Id value, graph::Node& node, Type type, Line line);
  std::int64_t stride_class(const Access& access) const;
  void write_form();

  graph::Node* root_ = nullptr;
  Reason reason_ = Reason::Asked;
  std::int64_t length_ = 0;
  /// Whether the items are columns, and whether a reduction that is met now could be over those.
  bool reduces_ = false;
  bool may_reduce_ = false;
  /// Whether the node at hand, or one between it and the root, has other owners.
  bool may_outlive_ = false;
  /// Whether it reads or writes only a part of some stored node.
  bool has_part_ = false;
  std::vector<graph::Node*> nodes_;
  std::vector<graph::Node*> reductions_;
  std::vector<Visit> visits_;
  std::vector<codegen::Instruction> instructions_;
  std::vector<NodeId> origins_;
  std::vector<Access> accesses_;
  std::vector<codegen::Store> stores_;
  std::vector<Output> outputs_;
  std::vector<NodeId> computed_;
  Form form_;
};

} // namespace claret::plan
