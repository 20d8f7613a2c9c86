#include "ops/indexing/masks.hpp"

#include "execute/faults.hpp"
#include "ops/indexing/gather_scatter.hpp"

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

} // namespace

Array select_by_mask(const Array& view, const Array& mask, std::size_t axis) {
  const Call call("index", view);
  check_queue("index", mask, state(view).engine);
  const MaskedItems selection{view.copy(), mask.copy(), axis};
  execute::check_now(call.engine(), state(selection.mask).storage->value);
  return remask(selection.items, selection);
}

Array remask(Array items, const MaskedItems& like) {
  const std::size_t rank = rank_of(items) - rank_of(like.mask) + 1;
  const auto selection =
      std::make_shared<ArrayState>(state(items).engine, nullptr,
                                   core::Layout::dense(core::filled(rank, 0)), items.dtype(), true);
  selection->masked =
      std::make_unique<MaskedItems>(MaskedItems{std::move(items), like.mask, like.axis});
  selection->is_uncounted = true;
  return Access::make<Array>(selection);
}

void count_selection(ArrayState& selection) {
  const auto lock = selection.engine->lock();
  if (!selection.masked) return; // another thread has done it
  const MaskedItems& masked = *selection.masked;
  std::vector<AnyIndex> indices(masked.axis, Slice());
  indices.emplace_back(masked.mask);
  const Array counted = gather(resolve(masked.items, indices));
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
  // An item that the mask leaves out could make these two loop for very long.
  const bool loops = op == Op::jn || op == Op::yn;
  if (loops || std::ranges::none_of(operands, is_uncounted)) return std::nullopt;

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
  const auto lock = state(a.mask).engine->lock();
  return are_equal(state(a.mask).value(), state(b.mask).value(), compared_depth);
}

} // namespace claret::ops
