#include "ops/sorting/selection.hpp"

#include "ops/indexing/gather_scatter.hpp"

#include <set>

namespace claret {

using namespace ops;

namespace {

bool selects(const Array& rows, std::int64_t ranks) {
  return rows.size() > 0 && rows.dtype().kind() != Kind::Complex && rows.dtype().lanes() == 1 &&
         primitives::should_select(state(rows).engine->traits(), rows.shape(-1), ranks);
}

std::vector<std::int64_t> distinct_ranks(const Dims& kth, std::int64_t extent) {
  std::set<std::int64_t> ranks;
  for (const std::int64_t place : kth) {
    if (place < -extent || place >= extent)
      fail<ValueError>("partition: {} is out of range for an axis of extent {}", place, extent);
    ranks.insert(place < 0 ? place + extent : place);
  }
  return {ranks.begin(), ranks.end()};
}

Array sorts_before(const Array& a, const Array& b) {
  return a.dtype().kind() == Kind::Real ? a < b || (isnan(b) && !isnan(a)) : a < b;
}

/// The order that partitions an axis, or nothing if a sort would be as quick. Each item gets a byte
/// that tells where it lies among the pivots, so that one pass of a sort does the rest.
std::optional<Array> order_by_pivots(const Array& a, const Dims& kth, Int axis) {
  const std::vector<std::int64_t> ranks = distinct_ranks(kth, a.shape(axis));
  const Array rows = swapaxes(a, axis, -1);
  if (core::size_of(a.dtype().scalar_type()) == 1 || !selects(rows, std::ssize(ranks)))
    return std::nullopt;
  const Array pivots = items_of_rank(rows, to_device(ranks, a.queue()));
  Array side = zeros({}, uint8, a.queue());
  for (std::int64_t k = 0; k < pivots.shape(-1); ++k) {
    const Array pivot = pivots(ellipsis, slice(k, k + 1));
    side = std::move(side) + !sorts_before(rows, pivot) + sorts_before(pivot, rows);
  }
  return argsort(swapaxes(side, axis, -1), axis);
}

} // namespace

Array ops::items_of_rank(const Array& rows, const Array& ranks) {
  if (is_logging()) return logged("select", items_of_rank, rows, ranks);
  Shape shape = rows.shape();
  shape.back() = ranks.shape(-1);
  const Array places = broadcast_to(ranks, shape);
  if (!selects(rows, shape.back()))
    return gather(index_along(sort(rows), places, rank_of(rows) - 1, true));
  Call call("select", rows);
  const Type index = primitives::index_type(call.engine().traits(), rows.size());
  return call.result(primitives::select(site_of(call), call.capture(rows),
                                        call.cast(call.capture(places), index)));
}

Array partition(const Array& a, const Dims& kth, Int axis) {
  const Caller caller("partition");
  const std::optional<Array> order = order_by_pivots(a, kth, axis);
  return order ? gather(index_along(a, *order, axis_of(a, axis), true)) : sort(a, axis);
}

Array argpartition(const Array& a, const Dims& kth, Int axis) {
  const Caller caller("argpartition");
  const std::optional<Array> order = order_by_pivots(a, kth, axis);
  return order ? *order : argsort(a, axis);
}

} // namespace claret
