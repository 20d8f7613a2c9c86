// Counting items into bins.

#include "ops/statistics/counting.hpp"

#include "graph/range.hpp"
#include "ops/entries.hpp"
#include "ops/indexing/gather_scatter.hpp"

namespace claret {

using namespace ops;

namespace {

graph::Range known_range(const Array& integers) {
  Call call("count", integers);
  return graph::range_of(call.capture(integers));
}

/// `bins` holds numbers from 0 up to `count`, and that last one stands for no bin.
Array add_weights(const Array& bins, std::int64_t count, const Array& weights) {
  if (weights.shape() != bins.shape()) {
    fail<ValueError>("count: weights of shape {} do not match shape {}", weights.shape(),
                     bins.shape());
  }
  if (bins.size() == 0 || count == 0) return zeros(count, weights.dtype(), bins.queue());
  Call call("count", bins);
  const plan::Traits& traits = call.engine().traits();
  const std::optional<std::int64_t> parts = primitives::tally_parts(traits, bins.size(), count);
  // A scatter sums in a tree, which floats of less than double precision need to stay accurate.
  const Type part = core::real_part(weights.dtype().scalar_type());
  if (!parts || weights.dtype().lanes() > 1 || (core::is_inexact(part) && part != Type::Float64)) {
    const Array sums = zeros(count + 1, weights.dtype(), bins.queue());
    scatter({sums, {{0, bins, true}}, 0}, weights, Op::add);
    return sums(slice(count));
  }
  const Type index = primitives::index_type(traits, std::max(bins.size(), *parts * count));
  const Value sums = primitives::tally(site_of(call), call.cast(call.capture(bins), index),
                                       call.capture(weights), *parts, count);
  return sum(call.result(sums), 0, {.dtype = weights.dtype()});
}

} // namespace

Array ops::tally(const Array& bins, std::int64_t count, const std::optional<Array>& weights) {
  if (is_logging()) return logged("count", ops::tally, bins, count, weights);
  core::check_shape("bins", count);
  if (weights) return add_weights(bins, count, *weights);
  if (bins.size() == 0 || count == 0) return zeros(count, int64, bins.queue());
  Call call("count", bins);
  return call.result(primitives::count(site_of(call), call.capture(bins), count));
}

Array ops::count_in_bins(const Array& a, const std::optional<Array>& weights, Int minlength) {
  return bincount(a, {weights, minlength});
}

Array bincount(const Array& a, const CountOptions& options) {
  const Caller caller("bincount");
  if (is_logging()) return logged("bincount", count_in_bins, a, options.weights, options.minlength);
  require_rank(a, 1);
  const Array bins = a.dtype() == bool_ ? a.astype(uint8) : a;
  require_integers(bins, "the items");
  std::int64_t count = options.minlength.value;
  core::check_shape("minlength", count);
  // The length depends on the largest item, unless that is known to be below minlength.
  if (a.size() > 0 && !known_range(bins).lies_within(0, count)) {
    cannot_replay("bincount",
                  "cannot make an array whose length depends on the items; give a minlength, "
                  "and bound the items below it with % or clip()");
    const std::vector<Array> extremes{min(bins).astype(int64), max(bins).astype(int64)};
    eval(extremes);
    const auto range = stack(extremes).get<std::int64_t>();
    if (std::min(range[0], range[1]) < 0 || range[1] == INT64_MAX) {
      fail<ValueError>("bincount: the items from {} to {} are not all bins", scalar_of(min(bins)),
                       scalar_of(max(bins)));
    }
    count = std::max(count, range[1] + 1);
  }
  if (options.weights) require_real(*options.weights);
  return tally(bins, count,
               options.weights ? std::optional(as(*options.weights, a.queue().default_float()))
                               : std::nullopt);
}

} // namespace claret
