// Distinct items, found as the starts of runs after a sort.

#include "ops/indexing/gather_scatter.hpp"

#include <claret/inspection.hpp>

namespace claret {

using namespace ops;

namespace {

/// Distinct slices along the first axis.
Unique unique_rows(const Array& rows, const UniqueOptions& options) {
  const std::int64_t count = rows.shape(0);
  const Queue queue = rows.queue();
  const std::int64_t width = core::product(core::part(rows.shape(), 1, rank_of(rows)));
  Array order;
  if (rows.ndim() > 1 || options.indices || options.inverse_indices) {
    order =
        width > 0 ? lexsort(unstack(flip(rows.reshape(count, width), 1), 1)) : arange(count, queue);
  }
  const bool has_order = Access::state(order) != nullptr;
  const Array sorted = has_order ? pick(rows, order) : sort(rows);

  const Array earlier = sorted(slice(-1));
  const Array later = sorted(slice(1, {}));
  Array differs = earlier != later;
  if (options.equal_nan && rows.ndim() == 1)
    differs = std::move(differs) && !(isnan(earlier) && isnan(later));
  const Array is_first =
      pad(any(differs.reshape(later.shape(0), width), 1), count > 0 ? 1 : 0, 0, {.value = true});
  const Array starts = true_positions(is_first);

  Unique result{pick(sorted, starts)};
  if (options.indices) result.indices = pick(order, starts);
  if (options.counts) result.counts = diff(pad(starts.astype(int64), 0, 1, {.value = count}));
  if (options.inverse_indices) {
    result.inverse_indices = empty(count, int64, queue);
    scatter({result.inverse_indices, {{0, order, true}}, 0, true}, cumsum(is_first) - 1);
  }
  return result;
}

} // namespace

Unique unique(const Array& a, const UniqueOptions& options) {
  const Caller caller("unique");
  Unique result =
      unique_rows(options.axis ? moveaxis(a, *options.axis, 0) : a.reshape(a.size()), options);
  if (options.axis) {
    result.values = moveaxis(result.values, 0, *options.axis).copy();
  } else if (options.inverse_indices) {
    result.inverse_indices = result.inverse_indices.reshape(a.shape());
  }
  return result;
}

Array unique_values(const Array& a) {
  return unique(a, {.equal_nan = false}).values;
}
Unique unique_counts(const Array& a) {
  return unique(a, {.counts = true, .equal_nan = false});
}
Unique unique_inverse(const Array& a) {
  return unique(a, {.inverse_indices = true, .equal_nan = false});
}
Unique unique_all(const Array& a) {
  return unique(a, {.indices = true, .inverse_indices = true, .counts = true, .equal_nan = false});
}

Array isin(Operand items, Operand candidates) {
  const Caller caller("isin");
  const auto* list = std::get_if<Array>(&Access::value(candidates));
  if (list == nullptr) return equal(std::move(items), std::move(candidates));
  if (!std::holds_alternative<Array>(Access::value(items)))
    return any(equal(std::move(items), *list));
  if (list->size() == 0) return zeros(shape_of(items), bool_, list->queue());
  const Array sorted = sort(list->reshape(list->size()));
  // int64 and uint64 would meet in float64, which rounds. An item that the clip changes is in any
  // case equal to no candidate.
  Array wanted = std::get<Array>(Access::value(items));
  if (core::is_integer(wanted.dtype().kind()) && core::is_integer(sorted.dtype().kind())) {
    const IntegerInfo range = iinfo(sorted.dtype());
    wanted = as(clip(wanted, range.min, range.max), sorted.dtype());
  }
  const Array nearest = pick(sorted, minimum(searchsorted(sorted, wanted), sorted.size() - 1));
  return equal(std::move(items), nearest);
}

Array union1d(const Array& a, const Array& b) {
  const Caller caller("union1d");
  return unique(concatenate({a.ravel(), b.ravel()})).values;
}

Array intersect1d(const Array& a, const Array& b) {
  const Caller caller("intersect1d");
  const Array values = promoted(unique(a).values, b).first;
  return values(isin(values, b));
}

Array setxor1d(const Array& a, const Array& b) {
  const Caller caller("setxor1d");
  const Array values = union1d(a, b);
  return values(!(isin(values, a) && isin(values, b)));
}

Array setdiff1d(const Array& a, const Array& b) {
  const Caller caller("setdiff1d");
  const Array values = unique(a).values;
  return values(!isin(values, b));
}

} // namespace claret
