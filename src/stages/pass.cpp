#include "stages/pass.hpp"

#include "codegen/numbers.hpp"

#include <algorithm>
#include <functional>
#include <set>

namespace claret::stages {

Halo Pass::computed(Halo wanted) const {
  for (std::size_t axis = 0; axis < axes; ++axis) {
    if (!is_cut(axis)) wanted.before[axis] = wanted.after[axis] = 0;
  }
  return wanted;
}

Point Pass::with(const Halo& wanted) const {
  const Halo own = computed(wanted);
  return {tile[0] + own.width(0), tile[1] + own.width(1), tile[2] + own.width(2)};
}

Point Pass::nearest(const Tap& tap) const {
  return shortest_way(tap.shift, grid);
}

Point Pass::shift(const Tap& tap) const {
  Point way = nearest(tap);
  for (std::size_t axis = 0; axis < axes; ++axis) {
    if (!is_cut(axis)) way[axis] = tap.shift[axis];
  }
  return way;
}

std::int64_t Pass::age(const PlacedStage& reader, const Tap& tap) const {
  return fields[tap.field.value()].lead - reader.lead - nearest(tap)[0];
}

std::int64_t Pass::first_front() const {
  std::int64_t first = INT64_MAX;
  for (const PlacedStage& stage : stages)
    first = std::min(first, -stage.halo.before[0] - stage.lead);
  return first;
}

std::int64_t Pass::end_front() const {
  std::int64_t end = INT64_MIN;
  for (const PlacedStage& stage : stages) end = std::max(end, stage.halo.after[0] - stage.lead);
  return end;
}

Region Pass::interior() const {
  Region region;
  for (std::size_t axis = 0; axis < axes; ++axis) {
    std::set<std::int64_t> edges;
    for (const PlacedStage& stage : stages) {
      for (const std::int64_t edge : stage.edges(axis)) edges.insert(edge);
    }
    std::int64_t last = 0;
    for (const std::int64_t edge : edges) {
      if (edge - last > region.extents()[axis]) {
        region.first[axis] = last;
        region.end[axis] = edge;
      }
      last = edge;
    }
  }
  return region;
}

std::vector<Id> Pass::constant_order() const {
  std::vector<Id> order;
  for (const PlacedStage& stage : stages)
    order.insert(order.end(), stage.constants.begin(), stage.constants.end());
  std::ranges::stable_sort(order, std::greater(),
                           [&](Id id) { return constant_size(constants[id].type); });
  return order;
}

std::int64_t Pass::constant_bytes() const {
  constexpr auto alignment = static_cast<std::int64_t>(codegen::numbers_alignment);
  std::int64_t bytes = 0;
  for (const PlacedStage& stage : stages) {
    for (const Id id : stage.constants) bytes += constant_size(constants[id].type);
  }
  return core::ceil_div(bytes, alignment) * alignment;
}

std::size_t PassHash::operator()(const Pass& pass) const {
  auto hash = static_cast<std::size_t>(volume(pass.grid));
  for (const PlacedStage& stage : pass.stages) hash = hash * 31 + stage.instructions.size();
  return hash;
}

} // namespace claret::stages
