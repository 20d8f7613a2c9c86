#include "plan/lowering.hpp"

#include "core/region.hpp"
#include "plan/cost.hpp"
#include "plan/tuning.hpp"

namespace claret::plan {

using codegen::Code;
using codegen::Id;
using core::Layout;

namespace {

/// Whether an operand is read through the same map as the node that reads it.
bool is_in_order(const Operand& operand) {
  return operand.layout.offset == 0 && operand.layout.is_contiguous();
}

} // namespace

Memory memory_of(const Dag& dag, NodeId id) {
  const Node& node = dag[id];
  // An Update that is made to write in place has the buffer of its base.
  const bool borrows =
      node.kind == NodeKind::Update && dag[node.operands[0].node].facts.may_be_written;
  return {id, node.bytes(), !dag[borrows ? node.operands[0].node : id].facts.is_unaligned};
}

Lowering::Lowering(const Dag& dag, const Shape& extents, Reductions reductions)
    : fusion(extents), dag_(dag), last_visit_(dag.size()), reductions_(reductions) {
  // This guess at the length keeps the lists from growing step by step.
  const std::size_t length = std::min<std::size_t>(dag.size(), tuning::max_ops);
  visits.reserve(length);
  fusion.instructions.reserve(2 * length);
  fusion.origins.reserve(2 * length);
}

Id Lowering::visit(NodeId id, Type type, const Layout& map) {
  if (map.rank() < fusion.extents().size()) return visit(id, type, padded(map));
  if (const std::optional<Id> known = find_visit(id, type, map)) return *known;

  const std::size_t start = fusion.instructions.size();
  const std::optional<Id> inlined = dag_[id].is_stored() ? std::nullopt : try_inline(id, type, map);
  return record_visit(id, type, map, inlined, start);
}

/// `start` is the number of instructions before the visit. A node that was not inlined is loaded.
Id Lowering::record_visit(NodeId id, Type type, const Layout& map, std::optional<Id> inlined,
                          std::size_t start) {
  const Id value = inlined ? *inlined : fusion.add_load(memory_of(dag_, id), type, padded(map));
  visits.push_back({id, type, padded(map), fusion.open_box, value, inlined.has_value(),
                    fusion.instructions.size() - start, last_visit_[id]});
  last_visit_[id] = visits.size() - 1;
  return value;
}

void Lowering::add_output(NodeId id, const Layout& map, NodeId target) {
  outputs_.push_back(id);
  const Id value = visit(id, dag_[id].type, map);
  fusion.add_store(value, memory_of(dag_, target), padded(map));
}

void Lowering::check_broadcasts() {
  if (core::product(fusion.extents()) < tuning::broadcast_items) return;
  for (std::size_t k = visits.size(); k-- > 0;) {
    const Visit& visit = visits[k];
    const std::int64_t count = evaluations(visit.map);
    const std::int64_t repeats = count / visit.map.distinct_size();
    if (visit.inlined && count >= tuning::broadcast_items && repeats > 1 &&
        costs_more_than(dag_, visit.node,
                        repeats >= tuning::broadcast_repeats ? tuning::broadcast_cost
                                                             : tuning::never_repeated_cost)) {
      refuse(visit.node, Reason::Broadcast);
      return; // This is the topmost, and storing it takes care of those below.
    }
  }
}

bool Lowering::computes_all(const Visit& visit) const {
  const Node& node = dag_[visit.node];
  return visit.inlined && visit.box == 0 && visit.type == node.type &&
         evaluations(visit.map) == node.size && core::without_repeats(visit.map).covers(node.size);
}

/// A value can be used again in its own box, and in those inside that.
std::optional<Id> Lowering::find_visit(NodeId id, Type type, const Layout& map) const {
  for (std::optional<std::size_t> k = last_visit_[id]; k; k = visits[*k].earlier) {
    const Visit& visit = visits[*k];
    Id box = fusion.open_box;
    while (box != visit.box && box != 0) box = fusion.boxes[box].parent;
    if (visit.type != type || box != visit.box) continue;
    if (is_uniform(id, type) ||
        (box == fusion.open_box ? visit.map == map
                                : fusion.part_in(visit.map, fusion.open_box, box) == map)) {
      return visit.value;
    }
  }
  return std::nullopt;
}

/// Whether all items are alike, so that no map matters.
bool Lowering::is_uniform(NodeId id, Type type) const {
  return dag_[id].kind == NodeKind::Constant && type == dag_[id].type;
}

/// Whether one more visit would compute many items twice, or repeat the node's code too often.
bool Lowering::is_read_too_often(NodeId id, const Layout& map) const {
  std::int64_t items = map.distinct_size();
  int count = 1;
  int boxed = fusion.open_box != 0 ? 1 : 0;
  for (std::optional<std::size_t> k = last_visit_[id]; k; k = visits[*k].earlier) {
    if (visits[*k].type != dag_[id].type) continue;
    // Another box may have the same items at the same work-items, whose inputs are then cached.
    const bool is_twin = fusion.part_in(visits[*k].map, 0, visits[*k].box) ==
                             fusion.part_in(map, 0, fusion.open_box) &&
                         !costs_more_than(dag_, id, tuning::broadcast_cost);
    if (!is_twin) items += visits[*k].map.distinct_size();
    ++count;
    if (visits[*k].box != 0) ++boxed;
  }
  return tuning::reads_overlap(items, dag_[id].size) || count > tuning::max_visits ||
         boxed > tuning::max_boxed_visits;
}

std::optional<Id> Lowering::refuse(NodeId id, Reason reason) {
  needs.push_back({id, reason});
  return std::nullopt;
}

std::optional<Id> Lowering::try_inline(NodeId id, Type type, const Layout& map) {
  const Node& node = dag_[id];
  if (type != node.type && type == core::real_part(node.type)) {
    if (const std::optional<Id> part = try_part(id, map)) return part;
  }
  if (type != node.type || node.kind == NodeKind::Unset) return refuse(id, Reason::Reinterpreted);
  if (node.kind == NodeKind::Primitive) return refuse(id, Reason::Unfused);
  if (node.is_consumed && std::ranges::count(outputs_, id) == 0)
    return refuse(id, Reason::Consumed);
  // A check of only the items that are read would let a bad one among the others pass.
  if (core::is_check(node.op) && !core::without_repeats(map).covers(node.size))
    return refuse(id, Reason::PartlyRead);
  if (node.kind == NodeKind::Constant)
    return fusion.add({.code = Code::Constant, .type = type}, id);
  if (node.kind == NodeKind::Iota) {
    const Id access = fusion.add_walk(Walk::Use::Position, {}, type, map);
    return fusion.add({.code = Code::Position, .type = type, .access = access});
  }
  // This is also what keeps a loop of stencils from growing exponentially.
  if (last_visit_[id] && is_read_too_often(id, map) && is_too_costly_to_repeat(dag_, id)) {
    return refuse(id, Reason::SeveralMaps);
  }
  if (fusion.build_size() > tuning::max_build_size) return refuse(id, Reason::KernelLimit);
  if (node.kind == NodeKind::Update) return try_update(id, map);
  // Long formulas recurse through here, so the usual op takes a way that needs less of the stack.
  if (node.kind == NodeKind::Apply && node.operands.size() <= core::max_arity &&
      std::ranges::all_of(node.operands, is_in_order))
    return add_operation(id, std::array{&map, &map, &map});
  return try_operation(id, map);
}

/// A view of only the real parts of a complex value, or only the imaginary ones, is an op on it.
std::optional<Id> Lowering::try_part(NodeId id, Layout map) {
  const core::Op op = map.offset % 2 == 0 ? core::Op::real : core::Op::imag;
  map.offset /= 2;
  for (std::int64_t& stride : map.strides) {
    if (stride % 2 != 0) return std::nullopt;
    stride /= 2;
  }
  const Type type = dag_[id].type;
  const Id whole = visit(id, type, map);
  return fusion.add({Code::Apply, core::real_part(type), op, 1, 0, {whole}});
}

/// A read that misses the written region goes to the base, and one that lies in it goes to the new
/// value. A read across its border selects between the two by coordinate.
std::optional<Id> Lowering::try_update(NodeId id, const Layout& map) {
  using Form = core::Intersection::Form;
  const Node& node = dag_[id];
  const Operand& source = node.operands[1];
  // In an elimination, each item would otherwise compute the pivot's row and column again.
  if (map.size() >= tuning::broadcast_repeats * map.distinct_size() &&
      evaluations(map) == map.size() && costs_more_than(dag_, id, tuning::cheap_cost)) {
    return refuse(id, Reason::Broadcast);
  }
  const auto [form, first, items] = core::intersect(map, node.operands[0].layout, node.shape);
  if (form == Form::Empty) return visit_base(id, map);
  if (form == Form::Irregular) return refuse(id, Reason::Scattered);
  const std::optional<Layout> source_map = core::compose(items, source.layout);
  if (!source_map) return refuse(id, Reason::Reshaped);
  if (items.shape == map.shape) return visit(source.node, source.type, *source_map);

  note_stacking(node, items.shape);
  const Id outside = visit_base(id, map);
  const Layout inside_map = padded(*source_map);
  const Id parent = fusion.open_box;
  Box box{fusion.boxes[parent].first, inside_map.shape, parent};
  for (std::size_t axis = 0; axis < first.size(); ++axis) box.first[axis] += first[axis];
  fusion.open_box = static_cast<Id>(fusion.boxes.size());
  fusion.boxes.push_back(std::move(box));
  const Id inside = visit(source.node, source.type, inside_map);
  const Id which = std::exchange(fusion.open_box, parent);
  return fusion.add({.code = Code::Select,
                     .type = node.type,
                     .arity = 2,
                     .operands = {inside, outside},
                     .which = which});
}

/// Items that were never written may be anything, so they need no memory.
Id Lowering::visit_base(NodeId id, const Layout& map) {
  const Operand& base = dag_[id].operands[0];
  if (dag_[base.node].kind != NodeKind::Unset) return visit(base.node, base.type, map);
  return fusion.add({.code = Code::Constant, .type = base.type}, base.node);
}

void Lowering::note_stacking(const Node& update, const Shape& box) {
  if (fusion.open_box != 0 || dag_[update.operands[1].node].operands.empty()) return;
  const Shape& extents = fusion.extents();
  for (std::size_t axis = 0; axis < box.size(); ++axis) {
    if (box[axis] == 1 && extents[axis] <= tuning::max_unrolled_extent &&
        core::product(box) * extents[axis] == core::product(extents)) {
      stacked_axis = axis;
    }
  }
}

std::optional<Id> Lowering::try_operation(NodeId id, const Layout& map) {
  const Node& node = dag_[id];
  if (node.kind == NodeKind::Gather && !dag_[node.operands[0].node].is_stored())
    return refuse(node.operands[0].node, Reason::Gathered);

  std::optional<Layout> items;
  if (node.kind == NodeKind::Reduce) {
    if (reductions_ == Reductions::Refuse) return refuse(id, Reason::Consumed);
    if (fusion.open_box != 0) return refuse(id, Reason::OtherRows);
    if (--reductions_left_ < 0) return refuse(id, Reason::KernelLimit);
    items = enter_reduction(node, map);
    if (!items) return refuse(id, Reason::OtherRows);
  }
  // Most operands are constants or whole nodes, which are read through the node's own map.
  std::vector<Layout> composed;
  std::array<const Layout*, core::max_snippet_arity> maps;
  for (std::size_t k = 0; k < node.operands.size(); ++k) {
    const Operand& operand = node.operands[k];
    maps[k] = items ? &*items : &map;
    if (is_uniform(operand.node, operand.type)) continue;
    if (is_in_order(operand)) continue;
    std::optional<Layout> own = core::compose(*maps[k], operand.layout);
    if (!own) return refuse(id, Reason::Reshaped);
    composed.reserve(node.operands.size());
    maps[k] = &composed.emplace_back(std::move(*own));
  }
  const bool has_list = node.kind == NodeKind::Call || node.operands.size() > core::max_arity;
  return has_list ? add_with_list(node, maps) : add_operation(id, maps);
}

/// A reduction fuses if the kernel's rows are its results, and the kernel's columns can number the
/// items of each. The first reduction decides what the columns are: the axes along which its result
/// is broadcast, or new axes if there are none. Returns the map to the items that it reduces.
std::optional<Layout> Lowering::enter_reduction(const Node& node, Layout map) {
  if (!core::without_repeats(map).covers(node.size)) return std::nullopt;
  const Shape& operand = node.operands[0].layout.shape;
  const std::int64_t count = core::product(operand) / node.size;

  if (fusion.columns == 0 && map.size() == node.size) {
    for (const std::int64_t extent : core::part(operand, node.shape.size(), operand.size())) {
      if (extent != 1) fusion.push_axis(extent);
    }
    map = padded(std::move(map));
    for (Visit& visit : visits) visit.map = padded(std::move(visit.map));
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

Id Lowering::add_operation(NodeId id, std::span<const Layout* const> maps) {
  const Node& node = dag_[id];
  codegen::Instruction instruction{.code = Code::Apply, .type = node.type, .op = node.op};
  for (std::size_t k = node.kind == NodeKind::Gather ? 1 : 0; k < node.operands.size(); ++k) {
    const Operand& operand = node.operands[k];
    instruction.operands[instruction.arity++] = visit(operand.node, operand.type, *maps[k]);
  }
  const Operand& first = node.operands[0];
  if (node.literal_at) {
    const Id literal = fusion.add({.code = Code::Constant, .type = first.type}, id);
    instruction.operands[instruction.arity++] = literal;
    if (node.literal_at == 0) std::swap(instruction.operands[0], instruction.operands[1]);
  }
  if (node.kind == NodeKind::Gather) {
    instruction.code = Code::Gather;
    instruction.access = fusion.add_walk(Walk::Use::Gather, memory_of(dag_, first.node), first.type,
                                         padded(*maps[0]));
  } else if (node.kind == NodeKind::Reduce) {
    instruction.code = Code::Reduce;
    instruction.type = first.type;
    if (node.snippet) instruction.which = fusion.add(node.snippet);
    if (core::finds_position(node.op)) {
      const Id best = fusion.add(instruction);
      return fusion.add({.code = Code::Winner, .type = node.type, .arity = 1, .operands = {best}});
    }
  } else if (node.op == core::Op::cast && first.type == node.type) {
    return instruction.operands[0];
  }
  return fusion.add(instruction, id);
}

Id Lowering::add_with_list(const Node& node, std::span<const Layout* const> maps) {
  std::vector<Id> inputs;
  inputs.reserve(node.operands.size());
  for (const Operand& operand : node.operands)
    inputs.push_back(visit(operand.node, operand.type, *maps[inputs.size()]));
  if (!node.snippet)
    return fusion.add_with_inputs({Code::Apply, node.type, node.op}, std::move(inputs));
  return fusion.add_call(node.snippet, std::move(inputs), node.output);
}

Layout Lowering::padded(Layout map) const {
  const Shape& extents = fusion.extents();
  while (map.rank() < extents.size()) map.push_axis(extents[map.rank()], 0);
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

} // namespace claret::plan
