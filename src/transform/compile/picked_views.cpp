#include "transform/compile/picked_views.hpp"

#include "ops/checks.hpp"

#include <claret/creation.hpp>

#include <algorithm>

namespace claret::transform {

std::optional<Array> PickedViews::add(const Array& base, std::vector<AnyIndex> key,
                                      const Array& like) {
  if (like.size() == 0 || (!like.is_contiguous() && like.ndim() > 1)) return std::nullopt;
  Array items = Array(base.select(key)).copy(Order::C);
  ops::raise_faults_behind(items);
  // Such functions as ravel() give a view only of contiguous items, so a column must have gaps.
  if (!like.is_contiguous()) {
    const Array column =
        std::exchange(items, empty(2 * like.size(), like.dtype(), like.queue())(slice({}, {}, 2)));
    items.assign(column);
  }
  const ops::ArrayState& own = ops::state(items);
  picks_.emplace(own.storage.get(), Pick{items, base, std::move(key), log_.view_of(base).value});
  return ops::view_of(items, own.layout, own.dtype, base.is_writable());
}

PickedViews::Pick* PickedViews::find(const Array& array) {
  const auto found = picks_.find(ops::state(array).storage.get());
  return found != picks_.end() ? &found->second : nullptr;
}

bool PickedViews::has(const Array& array) const {
  return picks_.contains(ops::state(array).storage.get());
}

bool PickedViews::is_changed_with(const Array& array) const {
  return has(array) || std::ranges::any_of(picks_, [&](const auto& entry) {
           return ops::state(entry.second.base).storage == ops::state(array).storage;
         });
}

void PickedViews::before_use(const Array& array) {
  Pick* const pick = find(array);
  if (pick == nullptr || pick->is_gathering) return;
  before_use(pick->base);
  const std::optional<ValueId> now = log_.view_of(pick->base).value;
  if (std::exchange(pick->seen, now) == now) return;
  pick->is_gathering = true;
  pick->items.assign(Array(pick->base.select(pick->key)));
  pick->is_gathering = false;
}

std::vector<Array> PickedViews::add_entry(ops::Request request) {
  if (picks_.empty()) return log_.add_entry(std::move(request));
  for (const Array& operand : request.operands) before_use(operand);
  std::vector<Pick*> written;
  for (const std::size_t target : request.targets) {
    Pick* const pick = find(request.operands[target]);
    if (pick != nullptr && !pick->is_gathering) written.push_back(pick);
  }
  std::vector<Array> results = log_.add_entry(std::move(request));
  for (Pick* const pick : written) {
    pick->base.select(pick->key) = pick->items;
    pick->seen = log_.view_of(pick->base).value;
  }
  return results;
}

} // namespace claret::transform
