// Sorting and searching.

#include "ops/entries.hpp"
#include "ops/indexing/gather_scatter.hpp"

namespace claret {

using namespace ops;

namespace {

/// Keys of real items for lexsort, in its order.
void add_keys(std::vector<Array>& keys, const Array& a) {
  if (a.dtype().kind() != Kind::Complex) return keys.push_back(a);
  const Array nans = isnan(real(a)).astype(uint8) * 2 + isnan(imag(a));
  keys.insert(keys.end(), {imag(a), real(a), nans});
}

Array order_by(const std::vector<Array>& given, Int axis, bool descending) {
  const std::size_t along = axis_of(given.front(), axis);
  std::vector<Array> keys;
  for (const Array& key : given) {
    if (key.shape() != given.front().shape()) {
      fail<ValueError>("lexsort: keys of shapes {} and {} differ", given.front().shape(),
                       key.shape());
    }
    add_keys(keys, key);
  }
  const auto through = [&](const Array& items, const Array& order) {
    return gather(index_along(items, order, along, true));
  };
  Array order = radix_sort(keys.front(), along, descending, true);
  for (const Array& key : std::span(keys).subspan(1)) {
    order = through(order, radix_sort(through(key, order), along, descending, true));
  }
  return order;
}

} // namespace

Array ops::places_among(const Array& items, const Array& wanted, Side side) {
  if (is_logging()) return logged("searchsorted", places_among, items, wanted, side);
  Call call("searchsorted", items);
  Value places = primitives::search(site_of(call), call.capture(items), call.capture(wanted),
                                    side == Side::Right);
  return call.result(call.cast(std::move(places), Type::Int64));
}

Array ops::radix_sort(const Array& a, std::size_t axis, bool descending, bool order) {
  if (is_logging()) return logged("sort", radix_sort, a, axis, descending, order);
  require_scalars(a);
  if (a.size() == 0) return a.astype(order ? int64 : a.dtype());
  Call call("sort", a);
  Value sorted =
      primitives::sort(site_of(call), call.capture(swapaxes(a, axis, -1)), {descending, order});
  const Array rows =
      call.result(order ? call.cast(std::move(sorted), Type::Int64) : std::move(sorted));
  return swapaxes(rows, axis, -1).copy();
}

Array sort(const Array& a, Int axis, const SortOptions& options) {
  const Caller caller("sort");
  const std::size_t along = axis_of(a, axis);
  if (a.dtype().kind() != Kind::Complex) return radix_sort(a, along, options.descending, false);
  return gather(index_along(a, argsort(a, axis, options), along, true));
}

Array argsort(const Array& a, Int axis, const SortOptions& options) {
  const Caller caller("argsort");
  return order_by({a}, axis, options.descending);
}

Array sort_complex(const Array& a) {
  const Caller caller("sort_complex");
  if (a.dtype().kind() == Kind::Complex) return sort(a);
  const bool is_narrow = core::is_integer(a.dtype().kind()) && a.itemsize() <= 2;
  return sort(a).astype(is_narrow ? complex64 : available(a, Type::Complex128));
}

Array lexsort(const std::vector<Array>& keys, Int axis) {
  const Caller caller("lexsort");
  if (keys.empty()) fail<ValueError>("lexsort: needs at least one key");
  return order_by(keys, axis, false);
}

Array searchsorted(const Array& sorted, Operand values, const SearchOptions& options) {
  const Caller caller("searchsorted");
  require_rank(sorted, 1, "a sorted array");
  if (options.sorter && options.sorter->shape() != sorted.shape()) {
    fail<ValueError>("searchsorted: a sorter of shape {} does not match shape {}",
                     options.sorter->shape(), sorted.shape());
  }
  // A number that the items' dtype cannot hold still has a place among them.
  if (const auto* number = std::get_if<Scalar>(&Access::value(values));
      number != nullptr && core::is_integer(number->kind()) &&
      core::is_integer(sorted.dtype().kind()) &&
      !core::fits(*number, sorted.dtype().scalar_type())) {
    return full({}, number->real() < 0 ? 0 : sorted.size(), int64, sorted.queue());
  }
  const auto [items, wanted] =
      promoted(options.sorter ? take(sorted, *options.sorter) : sorted, std::move(values));
  require_scalars(items);
  if (items.size() == 0 || wanted.size() == 0) return zeros(wanted.shape(), int64, sorted.queue());
  return places_among(items, wanted, options.side);
}

Array digitize(const Array& a, const Array& edges, bool right) {
  const Caller caller("digitize");
  require_real(a);
  require_rank(edges, 1, "edges");
  const SearchOptions options{.side = right ? Side::Left : Side::Right};
  const Array earlier = edges(slice(-1));
  const Array later = edges(slice(1, {}));
  if (!any(later < earlier)) return searchsorted(edges, a, options);
  if (any(later > earlier))
    fail<ValueError>("digitize: the edges {} neither rise nor fall", to_string(edges));
  return edges.size() - searchsorted(edges.reverse(), a, options);
}

} // namespace claret
