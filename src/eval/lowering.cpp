#include "eval/lowering.hpp"

#include "eval/tuning.hpp"

namespace claret::evaluation {
namespace {

using codegen::Code;
using codegen::Id;
using core::Layout;

constexpr std::size_t usual_walks = 6;

/// What is left of `budget` after paying for one item of `node`; it stops counting below zero.
int spend(const Node& node, int budget, std::optional<std::uint64_t> evaluation) {
  if (node.planned_in == evaluation) return budget - 1;
  switch (node.kind) {
    case NodeKind::Constant: return budget;
    case NodeKind::Reduce: return -1;
    case NodeKind::Gather:
      return spend(node.edges[1].node(), budget - tuning::gather_cost, evaluation);
    case NodeKind::Apply: budget -= core::info(node.op).cost; break;
    case NodeKind::Call: budget -= node.user->snippet->cost; break;
    default: return budget - 1;
  }
  for (const graph::Edge& edge : node.operands()) {
    if (budget >= 0) budget = spend(edge.node(), budget, evaluation);
  }
  return budget;
}

} // namespace

bool costs_more_than(const Node& node, int limit, std::optional<std::uint64_t> evaluation) {
  return spend(node, limit, evaluation) < 0;
}

Lowering::Lowering(Engine& engine, std::uint64_t evaluation, const Node& first)
    : evaluation_(evaluation), walk_(engine.next_serial()) {
  const Shape& shape = first.shape;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] == 1) continue;
    axes_.push_back(static_cast<std::int64_t>(axis));
    fusion.extents.push_back(shape[axis]);
  }
  // A guess at the length, so that the lists do not grow step by step.
  const auto length = static_cast<std::size_t>(2 * std::min(first.bounds.ops, tuning::max_ops) + 1);
  visits.reserve(length);
  fusion.instructions.reserve(length);
  fusion.constants.reserve(length);
  fusion.walks.reserve(usual_walks);
}

void Lowering::add_output(const NodePtr& node, Node& target, const Layout& layout) {
  const Id value = visit(node, node->type, core::permuted(Layout::dense(node->shape), axes_));
  fusion.add_store(value, target, padded(core::permuted(layout, axes_)));
}

void Lowering::check_broadcasts() {
  if (core::product(fusion.extents) < tuning::broadcast_items) return;
  for (std::size_t k = visits.size(); k-- > 0;) {
    const Visit& visit = visits[k];
    const std::int64_t count = evaluations(visit.map);
    if (visit.inlined && count >= tuning::broadcast_items &&
        count >= tuning::broadcast_repeats * visit.map.distinct_size() &&
        costs_more_than(visit.node(), tuning::broadcast_cost, evaluation_)) {
      need(*visit.pointer, Reason::Broadcast);
      return; // the topmost: storing it takes care of those below
    }
  }
}

bool Lowering::computes_all(const Visit& visit) const {
  return visit.inlined && visit.type == visit.node().type &&
         evaluations(visit.map) == visit.node().size &&
         core::without_repeats(visit.map).covers(visit.node().size);
}

bool Lowering::is_uniform(const Node& node, Type type) const {
  return node.kind == NodeKind::Constant && type == node.type && !is_stored(node);
}

Id Lowering::visit(const NodePtr& pointer, Type type, const Layout& map) {
  if (map.rank() < fusion.extents.size()) return visit(pointer, type, padded(map));
  Node& node = *pointer;
  const bool uniform = is_uniform(node, type);
  const auto previous = [&] {
    return node.walk == walk_ ? std::optional(node.slot) : std::nullopt;
  };
  for (std::optional<std::size_t> k = previous(); k; k = visits[*k].earlier) {
    if (visits[*k].type == type && (uniform || visits[*k].map == map)) return visits[*k].value;
  }

  const std::size_t start = fusion.instructions.size();
  const std::optional<Id> inlined = is_stored(node) ? std::nullopt : try_inline(pointer, type, map);
  const Id value = inlined ? *inlined : fusion.add_load(node, type, padded(map));
  visits.push_back({&pointer, type, map, value, inlined.has_value(),
                    fusion.instructions.size() - start, previous()});
  pad(visits.back().map); // a reduction below may have added axes
  node.walk = walk_;
  node.slot = visits.size() - 1;
  return value;
}

std::optional<Id> Lowering::try_inline(const NodePtr& pointer, Type type, const Layout& map) {
  const Node& node = *pointer;
  const auto refuse = [&](const NodePtr& culprit, Reason reason) {
    need(culprit, reason);
    return std::nullopt;
  };
  if (type != node.type && type == core::real_part(node.type)) {
    if (const std::optional<Id> part = try_part(pointer, map)) return part;
  }
  if (type != node.type || node.kind == NodeKind::Unset)
    return refuse(pointer, Reason::Reinterpreted);
  if (node.kind == NodeKind::Constant)
    return fusion.add({.code = Code::Constant, .type = type}, &node);
  if (node.kind == NodeKind::Iota) {
    const Id access = fusion.add(Walk{Walk::Use::Position, nullptr, type, map});
    return fusion.add({.code = Code::Position, .type = type, .access = access});
  }
  // This is also what keeps a loop of stencils from growing exponentially.
  if (last_visit(node) != nullptr && costs_more_than(node, tuning::cheap_cost, evaluation_)) {
    return refuse(pointer, Reason::SeveralMaps);
  }
  if (node.kind == NodeKind::Gather && !is_stored(node.edges[0].node())) {
    return refuse(node.edges[0].value().node, Reason::Gathered);
  }

  std::optional<Layout> items;
  if (node.kind == NodeKind::Reduce) {
    if (++reductions_ > tuning::max_reductions) return refuse(pointer, Reason::KernelLimit);
    items = enter_reduction(node, map);
    if (!items) return refuse(pointer, Reason::OtherRows);
  }
  // Most operands are constants or whole nodes, which are read through the node's own map.
  std::vector<Layout> composed;
  std::array<const Layout*, core::max_snippet_arity> maps;
  for (std::size_t k = 0; k < node.arity; ++k) {
    const Value& operand = node.operands()[k].value();
    maps[k] = items ? &*items : &map;
    if (is_uniform(*operand.node, operand.type)) continue;
    if (operand.layout.offset == 0 && operand.layout.is_contiguous()) continue;
    std::optional<Layout> own = core::compose(*maps[k], operand.layout);
    if (!own) return refuse(pointer, Reason::Reshaped);
    composed.reserve(node.arity);
    maps[k] = &composed.emplace_back(std::move(*own));
  }
  if (node.kind == NodeKind::Call) return add_call(node, maps);
  return add_operation(node, maps);
}

/// A view of only the real parts of a complex value, or only the imaginary ones, is an op on it.
std::optional<Id> Lowering::try_part(const NodePtr& pointer, Layout map) {
  const core::Op op = map.offset % 2 == 0 ? core::Op::real : core::Op::imag;
  map.offset /= 2;
  for (std::int64_t& stride : map.strides) {
    if (stride % 2 != 0) return std::nullopt;
    stride /= 2;
  }
  const Id whole = visit(pointer, pointer->type, map);
  return fusion.add({Code::Apply, core::real_part(pointer->type), op, 1, 0, {whole}});
}

/// A reduction fuses if the kernel's rows are its results, and the kernel's columns can number the
/// items of each. The first reduction decides what the columns are: the axes along which its result
/// is broadcast, or new axes if there are none. Returns the map to the items that it reduces.
std::optional<Layout> Lowering::enter_reduction(const Node& node, Layout map) {
  if (!core::without_repeats(map).covers(node.size)) return std::nullopt;
  const Shape& operand = node.edges[0].value().shape();
  const std::int64_t count = core::product(operand) / node.size;

  if (fusion.columns == 0 && map.size() == node.size) {
    for (const std::int64_t extent : core::part(operand, node.shape.size(), operand.size())) {
      if (extent != 1) fusion.extents.push_back(extent);
    }
    pad(map);
    for (Visit& visit : visits) pad(visit.map);
    for (Walk& walk : fusion.walks) pad(walk.layout);
  }

  std::uint64_t columns = 0;
  std::int64_t stride = 1;
  map.offset *= count;
  for (std::size_t axis = map.rank(); axis-- > 0;) {
    map.strides[axis] *= count;
    if (map.strides[axis] != 0) continue;
    columns |= std::uint64_t{1} << axis;
    map.strides[axis] = stride;
    stride *= map.shape[axis];
  }
  if (stride != count || (fusion.columns != 0 && fusion.columns != columns)) return std::nullopt;
  fusion.columns = columns;
  return map;
}

Id Lowering::add_operation(const Node& node, std::span<const Layout* const> maps) {
  codegen::Instruction instruction{.code = Code::Apply, .type = node.type, .op = node.op};
  for (std::size_t k = node.kind == NodeKind::Gather ? 1 : 0; k < node.arity; ++k) {
    const Value& operand = node.edges[k].value();
    instruction.operands[instruction.arity++] = visit(operand.node, operand.type, *maps[k]);
  }
  const Value& first = node.edges[0].value();
  if (node.literal_at) {
    const Id literal = fusion.add({.code = Code::Constant, .type = first.type}, &node);
    instruction.operands[instruction.arity++] = literal;
    if (node.literal_at == 0) std::swap(instruction.operands[0], instruction.operands[1]);
  }
  if (node.kind == NodeKind::Gather) {
    instruction.code = Code::Gather;
    instruction.access =
        fusion.add(Walk{Walk::Use::Gather, first.node.get(), first.type, padded(*maps[0])});
  } else if (node.kind == NodeKind::Reduce) {
    instruction.code = Code::Reduce;
    instruction.type = first.type;
    if (node.user) instruction.which = fusion.add(node.user->snippet);
    if (core::finds_position(node.op)) {
      const Id best = fusion.add(instruction);
      return fusion.add({.code = Code::Winner, .type = node.type, .arity = 1, .operands = {best}});
    }
  } else if (node.op == core::Op::cast && first.type == node.type) {
    return instruction.operands[0];
  }
  return fusion.add(instruction, node.op == core::Op::check_index ? &node : nullptr);
}

Id Lowering::add_call(const Node& node, std::span<const Layout* const> maps) {
  std::vector<Id> inputs;
  for (const graph::Edge& edge : node.operands()) {
    inputs.push_back(visit(edge.value().node, edge.value().type, *maps[inputs.size()]));
  }
  return fusion.add_call(node.user->snippet, std::move(inputs), node.user->output);
}

void Lowering::pad(Layout& map) const {
  while (map.rank() < fusion.extents.size()) map.push_axis(fusion.extents[map.rank()], 0);
}

Layout Lowering::padded(Layout map) const {
  pad(map);
  return map;
}

std::int64_t Lowering::evaluations(const Layout& map) const {
  const bool per_item = fusion.moves_along_columns(map);
  std::int64_t count = 1;
  for (std::size_t axis = 0; axis < map.rank(); ++axis) {
    if (per_item || !fusion.is_column(axis)) count *= map.shape[axis];
  }
  return count;
}

} // namespace claret::evaluation
