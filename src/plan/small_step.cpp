#include "plan/small_step.hpp"

#include "core/numbering.hpp"
#include "core/overlap.hpp"
#include "plan/scheduler.hpp"
#include "plan/tuning.hpp"

#include <algorithm>
#include <bit>

namespace claret::plan {
namespace {

using codegen::Code;
using codegen::Id;
namespace limits = tuning::small;

/// The one stride of a layout, if its items are at even distances.
std::optional<std::int64_t> even_stride(const core::Layout& layout) {
  std::int64_t stride = 0;
  std::int64_t items = 1;
  for (std::size_t axis = layout.rank(); axis-- > 0;) {
    if (layout.shape[axis] == 1) continue;
    if (items == 1) stride = layout.strides[axis];
    if (layout.strides[axis] != stride * items) return std::nullopt;
    items *= layout.shape[axis];
  }
  return stride;
}

bool is_small_reduction(const graph::Node& node) {
  return node.kind == NodeKind::Reduce && node.size == 1 && node.arity == 1 && !node.details &&
         node.edges[0].value().layout.size() <= limits::max_items;
}

/// Steps share a plan if their lengths round up to the same power of two.
std::int64_t length_class(std::int64_t length) {
  return static_cast<std::int64_t>(std::bit_ceil(static_cast<std::uint64_t>(length)));
}

} // namespace

std::size_t SmallStep::FormHash::operator()(const Form& form) const {
  std::size_t hash = 0;
  for (const std::int64_t word : form) hash = std::rotl(hash, 7) + static_cast<std::size_t>(word);
  return hash;
}

bool SmallStep::take(graph::Node& root, Reason reason, const graph::Node* writable) {
  const bool writes = root.kind == NodeKind::Update && &root.edges[0].node() == writable;
  if (!writes && root.kind != NodeKind::Apply && !is_small_reduction(root)) return false;
  length_ = writes ? root.edges[0].value().layout.size() : root.size;
  if (length_ > limits::max_items || root.unchecked) return false;

  root_ = &root;
  reason_ = reason;
  has_part_ = writes;
  reduces_ = may_outlive_ = false;
  may_reduce_ = !writes && length_ == 1;
  const auto clear = [](auto&... lists) { (lists.clear(), ...); };
  clear(nodes_, reductions_, visits_, instructions_, origins_, accesses_, stores_, outputs_,
        computed_);
  outputs_.push_back({id_of(root)});
  if (writes) {
    if (!take_write(root)) return false;
  } else {
    const Line all = whole(root.size);
    const std::optional<Id> value = compute(root, all);
    // The planner would need no launch for other reductions, and plans whole arrays only once.
    if (!value || !reductions_.empty() || !has_part_) return false;
    add_store(*value, root, root.type, all);
  }
  write_form();
  return true;
}

bool SmallStep::take_write(graph::Node& update) {
  const auto& [base, region, type] = update.edges[0].value();
  const std::optional<std::int64_t> stride = even_stride(region);
  if (!stride || (*stride == 0 && length_ > 1) || base->bytes() > limits::max_bytes) return false;
  const std::optional<Id> value = visit(update.edges[1], whole(length_));
  if (!value) return false;

  // A work-item reads before it writes, so only an item that another one writes is in danger.
  const Line target{region.offset, *stride};
  const NodeId written = id_of(*base);
  const auto is_in_danger = [&](const Access& access) {
    if (access.use != Walk::Use::Load || access.node != written) return false;
    return access.type != update.edges[0].value().type ||
           (access.line != target &&
            core::may_overlap({{length_}, {access.line.stride}, access.line.offset}, 1,
                              {{length_}, {target.stride}, target.offset}, 1));
  };
  if (length_ > 1 && std::ranges::any_of(accesses_, is_in_danger)) return false;
  outputs_.front().donor = written;
  add_store(*value, update, type, target);
  return true;
}

/// `line` goes through the items of the edge's view, in row-major order.
std::optional<Id> SmallStep::visit(const graph::Edge& edge, Line line) {
  const auto& [node, layout, type] = edge.value();
  if (const std::optional<std::int64_t> stride = even_stride(layout))
    return visit(*node, type, {layout.offset + line.offset * *stride, line.stride * *stride});
  if (line.stride != 0) return std::nullopt;
  std::int64_t place = layout.offset;
  const Dims coordinates = core::unravel(line.offset, layout.shape);
  for (std::size_t axis = 0; axis < layout.rank(); ++axis)
    place += coordinates[axis] * layout.strides[axis];
  return visit(*node, type, {place, 0});
}

std::optional<Id> SmallStep::visit(graph::Node& node, Type type, Line line) {
  const auto is_same = [&](const Visit& other) {
    return other.node == &node && other.type == type && other.line == line;
  };
  // Loads are not shared, or the form would depend on whether two offsets happen to be equal.
  if (const auto known = std::ranges::find_if(visits_, is_same); known != visits_.end())
    return known->value;
  if (instructions_.size() + nodes_.size() > limits::max_parts || node.bytes() > limits::max_bytes)
    return std::nullopt;
  const bool is_stored_first =
      is_small_reduction(node) &&
      !(may_reduce_ && (!reduces_ || node.edges[0].value().layout.size() == length_));
  if (is_stored_first) core::number_in(reductions_, &node);
  if (node.kind == NodeKind::Stored || is_stored_first) {
    has_part_ = has_part_ || node.size > (line.stride == 0 ? 1 : length_);
    return add({.code = Code::Load,
                .type = type,
                .access = add_access(Walk::Use::Load, node, type, line)});
  }
  if (type != node.type || node.is_consumed) return std::nullopt;
  const bool above =
      std::exchange(may_outlive_, may_outlive_ || node.readers > 1 || graph::is_held(node));
  const std::optional<Id> value = compute(node, line);
  if (!value || !keep(node, line, *value)) return std::nullopt;
  may_outlive_ = above;
  visits_.push_back({&node, type, line, *value});
  return value;
}

std::optional<Id> SmallStep::compute(graph::Node& node, Line line) {
  const NodeId id = id_of(node);
  if (node.kind == NodeKind::Constant) return add({.code = Code::Constant, .type = node.type}, id);
  if (node.kind == NodeKind::Iota)
    return add({.code = Code::Position,
                .type = node.type,
                .access = add_access(Walk::Use::Position, node, node.type, line)});
  if (is_small_reduction(node)) return reduce(node);
  if (node.kind != NodeKind::Apply || node.arity > core::max_arity) return std::nullopt;

  codegen::Instruction instruction{.code = Code::Apply, .type = node.type, .op = node.op};
  for (const graph::Edge& edge : node.operands()) {
    const std::optional<Id> operand = visit(edge, line);
    if (!operand) return std::nullopt;
    instruction.operands[instruction.arity++] = *operand;
  }
  const Type first = node.edges[0].value().type;
  if (node.op == core::Op::cast && first == node.type) return instruction.operands[0];
  if (node.literal_at) {
    instruction.operands[instruction.arity++] = add({.code = Code::Constant, .type = first}, id);
    if (node.literal_at == 0) std::swap(instruction.operands[0], instruction.operands[1]);
  }
  return add(instruction, id);
}

std::optional<Id> SmallStep::reduce(graph::Node& node) {
  length_ = node.edges[0].value().layout.size();
  reduces_ = true;
  may_reduce_ = false; // that would take a second pass
  const std::optional<Id> items = visit(node.edges[0], whole(length_));
  may_reduce_ = true;
  return items ? std::optional(add({Code::Reduce, node.type, node.op, 1, 0, {*items}}))
               : std::nullopt;
}

/// The state of a loop, and a value that is needed a second time, are stored on the way, or else
/// each step would have more to compute than the last. So is a reduction that may be asked for
/// again, since another kernel might add it up in another order. Returns false if that cannot be
/// done.
bool SmallStep::keep(graph::Node& node, Line line, Id value) {
  if (node.arity == 0) return true;
  const NodeId id = id_of(node);
  const bool is_kept = node.kind == NodeKind::Reduce
                           ? may_outlive_
                           : (node.is_state || node.was_computed) && graph::is_held(node);
  if (!is_kept) computed_.push_back(id);
  if (!is_kept || std::ranges::count(outputs_, id, &Output::node) > 0) return true;
  if (line != whole(node.size) || (node.size != length_ && !(reduces_ && node.size == 1)))
    return false;
  outputs_.push_back({id});
  add_store(value, node, node.type, line);
  return true;
}

NodeId SmallStep::id_of(graph::Node& node) {
  return static_cast<NodeId>(core::number_in(nodes_, &node));
}

Id SmallStep::add(codegen::Instruction instruction, NodeId origin) {
  instructions_.push_back(instruction);
  origins_.push_back(origin);
  return static_cast<Id>(instructions_.size() - 1);
}

Id SmallStep::add_access(Walk::Use use, graph::Node& node, Type type, Line line) {
  accesses_.push_back({use, id_of(node), type, line});
  return static_cast<Id>(accesses_.size() - 1);
}

void SmallStep::add_store(Id value, graph::Node& node, Type type, Line line) {
  stores_.push_back({value, add_access(Walk::Use::Store, node, type, line)});
}

/// A kernel knows only whether a stride is 0, 1 or something else. One item has its own axis.
std::int64_t SmallStep::stride_class(const Access& access) const {
  const std::int64_t stride = length_ == 1 ? 1 : access.line.stride;
  return stride == 0 || stride == 1 ? stride : 2;
}

void SmallStep::write_form() {
  const auto word_of = [](std::int64_t a, std::int64_t b, std::int64_t c = 0, std::int64_t d = 0) {
    return a | b << 16 | c << 32 | d << 48;
  };
  form_.assign({word_of(length_class(length_), static_cast<int>(reason_), std::ssize(instructions_),
                        std::ssize(accesses_)),
                word_of(std::ssize(outputs_), std::ssize(computed_),
                        outputs_.front().donor.value_or(0), std::ssize(nodes_))});
  for (std::size_t id = 0; id < instructions_.size(); ++id) {
    const codegen::Instruction& own = instructions_[id];
    form_.push_back(word_of(static_cast<int>(own.code), static_cast<int>(own.type),
                            static_cast<int>(own.op), origins_[id]));
    form_.push_back(word_of(own.operands[0], own.operands[1], own.operands[2], own.access));
  }
  for (const Access& access : accesses_)
    form_.push_back(word_of(static_cast<int>(access.use), access.node,
                            static_cast<int>(access.type), stride_class(access)));
  for (const auto [value, access] : stores_) form_.push_back(word_of(value, access));
  form_.insert(form_.end(), computed_.begin(), computed_.end());
}

std::optional<Plan> SmallStep::make_plan(const Traits& traits) const {
  const Shape shape{length_class(length_)};
  Fusion fusion(shape);
  fusion.columns = reduces_ ? 1 : 0;
  fusion.instructions = instructions_;
  fusion.origins = origins_;
  fusion.stores = stores_;
  // No access is taken to be aligned, since that differs from step to step.
  for (const Access& access : accesses_)
    fusion.walks.push_back(
        {access.use, {access.node, 0, false}, access.type, {shape, {stride_class(access)}}});

  Step step{0, reason_, {static_cast<Slot>(nodes_.size())}, outputs_, {}, computed_};
  std::vector<Launch> launches = schedule(std::move(fusion), traits, step.scratch);
  if (launches.size() != 1 || !launches.front().pack_arguments(traits.max_argument_bytes))
    return std::nullopt;
  step.commands.emplace_back(std::move(launches.front()));
  return Plan{std::move(step)};
}

void SmallStep::adapt(Launch& launch, std::span<const codegen::Number> fields) const {
  launch.work *= static_cast<double>(length_) / static_cast<double>(launch.extents[0]);
  launch.extents[0] = launch.boxes[0].shape[0] = length_;
  (reduces_ ? launch.geometry.steps : launch.geometry.rows) =
      core::ceil_div(length_, launch.spec.schedule.lanes);
  for (std::size_t id = 0; id < accesses_.size(); ++id) {
    const Access& access = accesses_[id];
    Walk& walk = launch.walks[id];
    walk.memory.bytes = nodes_[access.node]->bytes();
    walk.layout.shape[0] = length_;
    walk.layout.offset = access.line.offset;
    if (length_ > 1) walk.layout.strides[0] = access.line.stride;
  }
  launch.stored_shapes.resize(stores_.size());
  for (std::size_t k = 0; k < stores_.size(); ++k)
    launch.stored_shapes[k] = nodes_[accesses_[stores_[k].access].node]->shape;
  launch.write_numbers(fields);
}

} // namespace claret::plan
