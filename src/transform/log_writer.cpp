#include "transform/log_writer.hpp"

#include "core/assert.hpp"

#include <algorithm>

namespace claret::transform {
namespace {

/// How far back two values that were computed apart are compared, as in `a[a > 0] = a[a > 0] * 2`.
constexpr int compared_entries = 6;
constexpr std::size_t least_sweep = 64;

} // namespace

ValueId LogWriter::new_value(std::optional<ValueId> before) {
  const auto value = static_cast<ValueId>(program_.first_values.size());
  program_.first_values.push_back(before ? program_.first_values[*before] : value);
  makers_.emplace_back();
  return value;
}

void LogWriter::sweep() {
  std::erase_if(cells_, [](const auto& entry) { return entry.second.storage.expired(); });
  next_sweep_ = 2 * cells_.size() + least_sweep;
}

View LogWriter::view_of(const Array& array) {
  return view_of(array, admit(array), false);
}

View LogWriter::view_of(const Array& given, const Array& admitted, bool is_upload) {
  const ops::ArrayState& own = ops::state(admitted);
  View view{std::nullopt, own.layout, own.dtype, own.writable, own.is_scalar};
  if (own.layout.size() == 0) return view;
  auto cell = cells_.find(own.storage.get());
  if (cell == cells_.end()) {
    cell =
        cells_.emplace(own.storage.get(), Cell{own.storage, own.engine, new_value(), true}).first;
    const ops::AudienceScope unlogged({});
    const Array whole = ops::whole_storage_of(given);
    program_.inputs.push_back({cell->second.value, is_upload ? whole.copy() : whole, is_upload});
  }
  view.value = cell->second.value;
  return view;
}

void LogWriter::add_upload(const Array& array) {
  view_of(array, admit(array), true);
}

std::vector<Array> LogWriter::add_entry(ops::Request request) {
  // Counting a selection makes entries of its own, which must come first.
  for (const Array& operand : request.operands) ops::state(operand);
  if (cells_.size() >= next_sweep_) sweep();
  Entry entry{request.name, std::move(request.operation), {}};
  entry.operands.reserve(request.operands.size());
  std::vector<Cell*> targets;
  for (std::size_t k = 0; k < request.operands.size(); ++k) {
    Array& operand = request.operands[k];
    const Array given = std::exchange(operand, admit(operand));
    const View& view = entry.operands.emplace_back(view_of(given, operand, false));
    if (!view.value || std::ranges::count(request.targets, k) == 0) continue;
    Cell* const cell = &cells_.at(ops::state(operand).storage.get());
    if (std::ranges::count(targets, cell) == 0) targets.push_back(cell);
  }

  std::vector<Array> results = perform(*entry.operation, std::move(request.operands));

  for (Cell* const cell : targets) {
    const ValueId before = std::exchange(cell->value, new_value(cell->value));
    entry.writes.push_back({before, cell->value});
  }
  const auto first_result = static_cast<ValueId>(program_.first_values.size());
  for (const Array& result : results) {
    const ops::ArrayState& own = ops::state(result);
    std::optional<ValueId>& value = entry.results.emplace_back();
    if (own.layout.size() == 0) continue;
    if (!cells_.contains(own.storage.get()))
      cells_.emplace(own.storage.get(), Cell{own.storage, own.engine, new_value(), false});
    value = cells_.at(own.storage.get()).value;
    CLARET_ASSERT(*value >= first_result);
    makers_[*value] = static_cast<std::uint32_t>(program_.entries.size());
  }
  program_.entries.push_back(std::move(entry));
  return results;
}

bool LogWriter::shows_equal(const Array& a, const Array& b) {
  return are_equal(view_of(a), view_of(b), compared_entries);
}

bool LogWriter::are_equal(const View& a, const View& b, int depth) const {
  if (a.dtype != b.dtype || !(a.layout == b.layout)) return false;
  if (a.value == b.value) return true;
  if (depth == 0 || !a.value || !b.value || !makers_[*a.value] || !makers_[*b.value]) return false;
  const Entry& left = program_.entries[*makers_[*a.value]];
  const Entry& right = program_.entries[*makers_[*b.value]];
  return left.results.size() == 1 && left.operation->equals(*right.operation) &&
         std::ranges::equal(left.operands, right.operands, [&](const View& x, const View& y) {
           return are_equal(x, y, depth - 1);
         });
}

std::vector<std::pair<ValueId, Array>> LogWriter::living_values() {
  sweep();
  std::vector<std::pair<ValueId, Array>> living;
  for (const auto& [address, cell] : cells_) {
    const std::shared_ptr<graph::Storage> storage = cell.storage.lock();
    if (storage && storage->is_open_here())
      living.emplace_back(cell.value, ops::whole_of(cell.engine.lock(), storage));
  }
  std::ranges::sort(living, {}, &std::pair<ValueId, Array>::first);
  return living;
}

bool LogWriter::has_computed(const Array& array) const {
  const auto cell = cells_.find(ops::state(array).storage.get());
  return cell != cells_.end() && !cell->second.is_input;
}

std::unordered_map<const graph::Storage*, long> LogWriter::living_storages() const {
  std::unordered_map<const graph::Storage*, long> living;
  for (const auto& [address, cell] : cells_) {
    if (!cell.is_input && !cell.storage.expired())
      living.emplace(address, cell.storage.use_count());
  }
  return living;
}

} // namespace claret::transform
