// NumPy's advanced indexing: from a list of indices to AdvancedIndex.

#include "execute/known_items.hpp"
#include "ops/indexing/gather_scatter.hpp"
#include "ops/indexing/masks.hpp"

#include <algorithm>

namespace claret {

using namespace ops;

namespace {

const Array* mask_in(const AnyIndex& index) {
  const auto* array = std::get_if<Array>(&index);
  return array != nullptr && array->dtype() == bool_ ? array : nullptr;
}

/// Returns whether the index is a slice, a new axis or an ellipsis.
bool add_basic(std::vector<Index>& basic, const AnyIndex& index) {
  const std::size_t before = basic.size();
  if (const auto* range = std::get_if<Slice>(&index)) basic.emplace_back(*range);
  if (std::holds_alternative<NewAxis>(index)) basic.emplace_back(newaxis);
  if (std::holds_alternative<Ellipsis>(index)) basic.emplace_back(ellipsis);
  return basic.size() > before;
}

/// An index list cut in two: a basic view, and the arrays that pick along its axes.
class Parsed {
public:
  struct Entry {
    const AnyIndex* index;
    /// In the view. A mask covers as many axes as it has; a 0-d one gets a new axis.
    std::size_t axis;
  };

  Parsed(const Array& a, const std::vector<AnyIndex>& indices) {
    std::size_t named = 0;
    for (const AnyIndex& index : indices) named += axes_named_by(index);
    std::vector<Index> basic;
    std::size_t axis = 0;
    bool ended = false;
    for (const AnyIndex& index : indices) {
      if (add_basic(basic, index)) {
        axis +=
            std::holds_alternative<Ellipsis>(index) ? rank_of(a) - std::min(named, rank_of(a)) : 1;
        ended = position.has_value();
        continue;
      }
      // Beside arrays, integers count as arrays for where the new axes go: first, if any are apart.
      position = ended ? 0 : position.value_or(axis);
      if (const auto* integer = std::get_if<Int>(&index)) {
        basic.emplace_back(*integer);
        continue;
      }
      entries.push_back({&index, axis});
      const std::size_t count = axes_named_by(index);
      for (std::size_t k = 0; k < count; ++k) basic.emplace_back(std::in_place_type<Slice>);
      if (count == 0) basic.emplace_back(newaxis);
      axis += std::max<std::size_t>(count, 1);
    }
    view = a.index(basic);
    for (const auto& [index, first] : entries) {
      const Array* const mask = mask_in(*index);
      if (mask == nullptr) continue;
      const Shape covered = core::part(view.shape(), first, first + rank_of(*mask));
      const auto fits = [](std::int64_t own, std::int64_t extent) {
        return own == extent || own == 0;
      };
      if (std::ranges::equal(mask->shape(), covered, fits)) continue;
      fail<IndexError>("index: a mask of shape {} does not match axes of extents {}", mask->shape(),
                       covered);
    }
  }

  /// The only array among the indices, if that is a mask whose axis stays in its place, and there
  /// are items to select from.
  const Array* lone_mask() const {
    const Array* const mask = entries.size() == 1 ? mask_in(*entries[0].index) : nullptr;
    return mask != nullptr && mask->ndim() > 0 && mask->size() > 0 && view.size() > 0 &&
                   position == entries[0].axis && view.dtype().lanes() == 1
               ? mask
               : nullptr;
  }

  Array view;
  std::vector<Entry> entries;
  std::optional<std::size_t> position;

private:
  static std::size_t axes_named_by(const AnyIndex& index) {
    if (const Array* mask = mask_in(index)) return rank_of(*mask);
    return std::holds_alternative<NewAxis>(index) || std::holds_alternative<Ellipsis>(index) ? 0
                                                                                             : 1;
  }
};

Array checked(IndexList list, const Array& view, std::size_t axis) {
  const std::int64_t extent = view.shape(axis);
  for (std::int64_t& index : list.items) {
    if (index < -extent || index >= extent) {
      fail<IndexError>("index: {} is out of range for an axis of extent {}", index, extent);
    }
    index += index < 0 ? extent : 0;
  }
  if (!is_logging()) {
    const Call call("index", view);
    if (graph::NodePtr known =
            execute::index_list(call.engine(), call.name(), list.items, list.shape))
      return call.result(Value::of(std::move(known)));
  }
  return to_device(list.items, list.shape, view.queue());
}

/// With one mask, a write is a where() if its source is the same for all that the mask picks, or is
/// an uncounted selection by that mask.
bool try_masked_write(const Array& a, const std::vector<AnyIndex>& indices, const Operand& source) {
  const Parsed parsed(a, indices);
  const Array* const mask =
      parsed.entries.size() == 1 ? mask_in(*parsed.entries[0].index) : nullptr;
  if (mask == nullptr || mask->size() == 0) return false;
  const auto* const array = std::get_if<Array>(&Access::value(source));
  if (const auto selection = array != nullptr ? masked_items(*array) : std::nullopt) {
    if (parsed.lone_mask() != nullptr &&
        have_same_mask(*selection, {parsed.view, mask->copy(), parsed.entries[0].axis})) {
      copyto(parsed.view, selection->items, {Casting::Unsafe, spread_mask(*selection)});
      return true;
    }
  }
  const std::size_t after =
      rank_of(parsed.view) - parsed.entries[0].axis - std::max<std::size_t>(rank_of(*mask), 1);
  const Shape shape = shape_of(source);
  if (shape.size() > after && core::product(shape) != 1) return false;
  if (parsed.position != parsed.entries[0].axis && core::product(shape) != 1) return false;
  copyto(parsed.view, source,
         {Casting::Unsafe, mask->reshape(core::joined(mask->shape(), core::filled(after, 1)))});
  return true;
}

/// The view that the indices name, if their only arrays are single integers that the host knows.
std::optional<Array> view_by_known_items(const Array& a, const std::vector<AnyIndex>& indices) {
  if (is_logging()) return std::nullopt;
  std::vector<Index> basic;
  for (const AnyIndex& index : indices) {
    if (const auto* const integer = std::get_if<Int>(&index)) {
      basic.emplace_back(*integer);
    } else if (!add_basic(basic, index)) {
      const auto* const array = std::get_if<Array>(&index);
      if (array == nullptr || array->ndim() > 0 || array->dtype().kind() != Kind::Signed ||
          array->dtype().lanes() > 1)
        return std::nullopt;
      Call call("index", a);
      const std::optional<Scalar> item = execute::known_item(call.capture(*array));
      if (!item) return std::nullopt;
      basic.emplace_back(Int(static_cast<std::int64_t>(item->bits())));
    }
  }
  return a.index(basic);
}

} // namespace

AdvancedIndex ops::resolve(const Array& a, const std::vector<AnyIndex>& indices) {
  const Parsed parsed(a, indices);
  AdvancedIndex picks{parsed.view, {}, parsed.entries.empty() ? 0 : parsed.position.value_or(0)};
  for (const auto& [index, axis] : parsed.entries) {
    if (const Array* mask = mask_in(*index)) {
      check_queue("index", *mask, state(a).engine);
      std::size_t next = axis;
      for (Array& along :
           coordinates(true_positions(*mask), mask->ndim() > 0 ? mask->shape() : 1)) {
        picks.list.push_back({next++, std::move(along), true});
      }
      picks.distinct = parsed.entries.size() == 1;
    } else if (const auto* list = std::get_if<IndexList>(index)) {
      picks.list.push_back({axis, checked(*list, picks.view, axis), true});
    } else {
      picks.list.push_back({axis, std::get<Array>(*index)});
    }
  }
  return picks;
}

Selection Array::select(std::vector<AnyIndex> indices) const {
  return {*this, std::move(indices)};
}

Selection::Selection(Array base, std::vector<AnyIndex> indices)
    : base_(std::move(base)), indices_(std::move(indices)) {}

Selection::~Selection() = default;

Selection::operator Array() && {
  const Caller caller("index");
  if (const std::optional<Array> view = view_by_known_items(base_, indices_)) return view->copy();
  const Parsed parsed(base_, indices_);
  if (const Array* mask = parsed.lone_mask())
    return select_by_mask(parsed.view, *mask, parsed.entries[0].axis);
  return gather(resolve(base_, indices_));
}

// NOLINTNEXTLINE(misc-unconventional-assign-operator): a write has no result to chain.
void Selection::operator=(Operand source) && {
  const Caller caller("assign");
  if (std::optional<Array> view = view_by_known_items(base_, indices_)) {
    view->assign(std::move(source));
  } else if (!try_masked_write(base_, indices_, source)) {
    scatter(resolve(base_, indices_), std::move(source));
  }
}

void Selection::update(Array& (Array::*change)(Operand), Operand other) {
  if (Parsed(base_, indices_).lone_mask() != nullptr) {
    Array items = Selection(base_, indices_);
    Selection(base_, indices_) = (items.*change)(std::move(other));
    return;
  }
  const AdvancedIndex picks = resolve(base_, indices_);
  Array items = gather(picks);
  scatter(picks, (items.*change)(std::move(other)));
}

} // namespace claret
