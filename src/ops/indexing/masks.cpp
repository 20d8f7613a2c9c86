#include "ops/indexing/masks.hpp"

#include "ops/checks.hpp"
#include "ops/elementwise/domains.hpp"
#include "ops/indexing/gather_scatter.hpp"
#include "ops/indexing/uncounted.hpp"

#include <algorithm>

namespace claret::ops {
namespace {

/// How deep two masks that were computed apart are compared, as in `a[a > 0] = a[a > 0] * 2`.
constexpr int compared_depth = 4;

/// Whether two values are sure to have the same items.
bool are_equal(const Value& a, const Value& b, int depth) {
  if (a.type != b.type || !(a.layout == b.layout)) return false;
  const graph::Node& left = *a.node;
  const graph::Node& right = *b.node;
  if (&left == &right) return true;
  const bool is_pure =
      left.kind == graph::NodeKind::Apply || left.kind == graph::NodeKind::Constant;
  if (depth == 0 || !is_pure || left.kind != right.kind || left.op != right.op ||
      left.type != right.type || left.shape != right.shape || left.literal_at != right.literal_at ||
      left.constant != right.constant) {
    return false;
  }
  return std::ranges::equal(left.operands(), right.operands(), [&](const auto& x, const auto& y) {
    return are_equal(x.value(), y.value(), depth - 1);
  });
}

/// Picks from `items`, which has the shape of picks.view. The gather goes below any short formula,
/// so that only the picked items are computed.
Value picked(Call& call, const Value& items, AdvancedIndex& picks, const EnginePtr& engine) {
  const graph::Node& node = *items.node;
  if (node.kind != graph::NodeKind::Apply || node.unchecked || items.type != node.type ||
      node.bounds.ops > plan::tuning::max_ops_under_mask ||
      !(items.layout == core::Layout::dense(node.shape))) {
    picks.view = new_array(engine, items.node, core::Layout(items.layout), DType(items.type));
    return call.capture(gather(picks));
  }
  // The gathers may evaluate this node, so all that is needed of it is copied first.
  const Op op = node.op;
  const Type type = node.type;
  const std::optional<std::uint8_t> literal_at = node.literal_at;
  const core::ItemBytes literal = node.constant;
  std::vector<Value> operands;
  for (const graph::Edge& edge : node.operands()) operands.push_back(edge.value());
  for (Value& operand : operands) operand = picked(call, operand, picks, engine);
  if (op == Op::cast) return call.cast(std::move(operands[0]), type);
  if (!literal_at) return call.apply(op, operands);
  const Scalar number = core::decode(literal.data(), operands[0].type);
  return call.apply_with(op, number, *literal_at, std::move(operands[0]));
}

} // namespace

Array select_by_mask(const Array& view, const Array& mask, std::size_t axis) {
  const Call call("index", view);
  check_queue("index", mask, state(view).engine);
  const MaskedItems selection{view.copy(), mask.copy(), axis};
  raise_faults_behind(selection.mask);
  return remask(selection.items, selection);
}

Array remask(Array items, const MaskedItems& like) {
  const EnginePtr engine = state(items).engine;
  const auto lock = engine->lock();
  const std::size_t rank = rank_of(items) - rank_of(like.mask) + 1;
  const auto selection = std::make_shared<ArrayState>(
      engine, nullptr, core::Layout::dense(core::filled(rank, 0)), items.dtype(), true);
  selection->masked =
      std::make_unique<MaskedItems>(MaskedItems{std::move(items), like.mask, like.axis});
  selection->is_uncounted = true;
  watch_selection(selection);
  return Access::make<Array>(selection);
}

void count_selection(ArrayState& selection) {
  Call call("index", selection.engine);
  if (!selection.masked) return; // another thread has done it
  const CountingPause pause(call.engine());
  const MaskedItems& masked = *selection.masked;
  std::vector<AnyIndex> indices(masked.axis, Slice());
  indices.emplace_back(masked.mask);
  AdvancedIndex picks = resolve(masked.items, indices);
  const Array counted =
      selection.dtype.lanes() > 1 || is_logging()
          ? gather(std::move(picks))
          : call.result(picked(call, call.capture(masked.items), picks, selection.engine));
  selection.storage = state(counted).storage;
  selection.layout = state(counted).layout;
  selection.is_uncounted.store(false, std::memory_order_release);
  selection.masked.reset();
}

std::optional<MaskedItems> masked_items(const Array& array) {
  const ArrayState& own = peek(array);
  if (!own.is_uncounted) return std::nullopt;
  const auto lock = own.engine->lock();
  return own.masked ? std::optional(*own.masked) : std::nullopt;
}

std::optional<MaskedItems> unmask(core::Op op, std::span<Operand> operands) {
  const auto array_in = [](Operand& operand) {
    return std::get_if<Array>(&Access::value(operand));
  };
  const auto is_uncounted = [&](Operand& operand) {
    return array_in(operand) != nullptr && peek(*array_in(operand)).is_uncounted;
  };
  if (std::ranges::none_of(operands, is_uncounted)) return std::nullopt;
  // An item that the mask leaves out could be refused, or make a Bessel function loop for long.
  const std::optional<std::size_t> checked = checked_operand(op, operands);
  if (checked && (op != Op::pow || strong_dtype(operands[*checked]))) return std::nullopt;

  std::vector<std::pair<Array*, MaskedItems>> selections;
  for (Operand& operand : operands) {
    Array* const array = array_in(operand);
    if (strong_dtype(operand).value_or(bool_).lanes() > 1) return std::nullopt;
    if (array == nullptr || array->ndim() == 0) continue;
    std::optional<MaskedItems> own = masked_items(*array);
    if (!own || (!selections.empty() && !have_same_mask(*own, selections[0].second)))
      return std::nullopt;
    selections.emplace_back(array, std::move(*own));
  }
  for (const auto& [array, selection] : selections) *array = selection.items;
  return std::move(selections.front().second);
}

Array spread_mask(const MaskedItems& selection) {
  const std::size_t after = rank_of(selection.items) - selection.axis - rank_of(selection.mask);
  return selection.mask.reshape(core::joined(selection.mask.shape(), core::filled(after, 1)));
}

bool have_same_mask(const MaskedItems& a, const MaskedItems& b) {
  if (a.axis != b.axis || a.items.shape() != b.items.shape() ||
      state(a.mask).engine != state(b.mask).engine) {
    return false;
  }
  return are_surely_equal(a.mask, b.mask);
}

bool are_surely_equal(const Array& a, const Array& b) {
  if (is_logging()) return current_logger()->are_equal(a, b);
  const auto lock = state(a).engine->lock();
  return are_equal(state(a).value(), state(b).value(), compared_depth);
}

} // namespace claret::ops
