// Medians and quantiles.

#include "ops/reduction/reduction.hpp"
#include "ops/sorting/selection.hpp"

#include <cmath>

namespace claret {

using namespace ops;

namespace {

/// An array's items along some axes, as rows.
class Sample {
public:
  Sample(const Array& a, const Axes& axes, const ReduceOptions& options, bool skip_nans)
      : dtype(options.dtype.value_or(inexact_dtype(a))) {
    require_real(a);
    const Dims chosen = axes_of(a, axes);
    const Dims kept = other_axes(a, chosen);
    const std::int64_t length = count_along(a, chosen);
    order_ = core::joined(kept, chosen);
    shape_ = core::permuted(state(a).layout, kept).shape;
    rows_ = length > 0 ? a.transpose(order_).reshape(core::joined(shape_, length))
                       : full(core::joined(shape_, 1), NAN, inexact_dtype(a), a.queue());
    const bool has_nans = a.dtype().kind() == Kind::Real || length == 0;
    if (length == 0 && dtype.kind() < Kind::Real)
      fail<IndexError>("quantile: there are no items to pick");
    skips_nans_ = skip_nans || !has_nans;
    last = skip_nans && has_nans
               ? maximum(sum(!isnan(rows_), -1, keepdims) - 1, 0)
               : full(core::filled(rank_of(rows_), 1), rows_.shape(-1) - 1, int64, a.queue());
    if (options.keepdims) {
      shape_ = a.shape();
      for (const std::int64_t axis : chosen) shape_[axis] = 1;
    }
  }

  /// The items at two sets of ranks, which lie along a last axis. A row with a NaN that counts
  /// gives NaNs.
  std::pair<Array, Array> at(const Array& low, const Array& high) const {
    std::vector<Array> ranks{low, high};
    if (!skips_nans_) ranks.push_back(last);
    Array items = as(items_of_rank(rows_, concatenate(ranks, -1)), dtype);
    if (!skips_nans_) items = where(isnan(items(ellipsis, slice(-1, {}))), NAN, items);
    const std::int64_t count = low.shape(-1);
    return {items(ellipsis, slice(count)), items(ellipsis, slice(count, 2 * count))};
  }

  /// The first items at which the running share of the weights reaches each of the fractions.
  Array at_weight(const Array& weights, const Array& fractions) const {
    if (any(!(weights >= 0) || isinf(weights)))
      fail<ValueError>("quantile: the weights must be finite numbers from 0 up");
    const Array order = argsort(rows_);
    const Array sorted = take_along_axis(rows_, order);
    const Array ordered = take_along_axis(weights.transpose(order_).reshape(rows_.shape()), order);
    const Array sums = cumsum(where(isnan(sorted), 0, as(ordered, fractions.dtype())), -1);
    const Array totals = sums(ellipsis, slice(-1, {}));
    // A row whose result is a NaN needs no weight.
    const Array has_result = !isnan(sorted(ellipsis, skips_nans_ ? slice(1) : slice(-1, {})));
    if (any(has_result && (totals == 0 || isinf(totals))))
      fail<ValueError>("quantile: the weights must add up to a finite number above 0");
    const Array shares = expand_dims(sums / totals, -2);
    const Array ranks = count_nonzero(shares < expand_dims(fractions, -1) || shares == 0, -1);
    const Array items = as(take_along_axis(sorted, minimum(ranks, last)), dtype);
    return skips_nans_ ? items : where(isnan(sorted(ellipsis, slice(-1, {}))), NAN, items);
  }

  /// Moves that last axis to the front, where it takes the shape of the fractions.
  Array finish(const Array& values, const Shape& of_fractions) const {
    return moveaxis(values, -1, 0).reshape(core::joined(of_fractions, shape_)).copy();
  }

  DType dtype;
  /// The rank of the largest item that counts.
  Array last;

private:
  Shape shape_;
  /// The axes of the array, with those of the rows last.
  Dims order_;
  Array rows_;
  bool skips_nans_;
};

Array middle(const char* name, const Array& a, const Axes& axes, const ReduceOptions& options,
             bool skip_nans) {
  const Caller caller(name);
  refuse_mask(name, options);
  const Sample sample(a, axes, {options.keepdims}, skip_nans);
  const auto [low, high] = sample.at(sample.last >> 1, (sample.last + 1) >> 1);
  const DType wide(core::computed_as(sample.dtype.scalar_type()));
  return sample.finish(where(low == high, low, as((as(low, wide) + high) / 2, sample.dtype)), {});
}

/// Where the quantiles lie among sorted items whose last rank is `last`. They may fall outside
/// those.
Array places_of(const Array& q, const Array& last, QuantileMethod method) {
  const Array count = last + 1;
  // The family of Hyndman and Fan, "Sample quantiles in statistical packages", 1996.
  const auto continuous = [&](double alpha, double beta) {
    return count * q + (alpha + q * (1 - alpha - beta)) - 1;
  };
  switch (method) {
    case QuantileMethod::InvertedCdf: return ceil(count * q - 1);
    case QuantileMethod::ClosestObservation: return rint(count * q) - 1;
    case QuantileMethod::Lower: return floor(last * q);
    case QuantileMethod::Higher: return ceil(last * q);
    case QuantileMethod::Nearest: return rint(last * q);
    case QuantileMethod::Midpoint: return (floor(last * q) + ceil(last * q)) / 2;
    case QuantileMethod::AveragedInvertedCdf: return (floor(count * q) + ceil(count * q - 1)) / 2;
    case QuantileMethod::InterpolatedInvertedCdf: return continuous(0, 1);
    case QuantileMethod::Hazen: return continuous(0.5, 0.5);
    case QuantileMethod::Weibull: return continuous(0, 0);
    case QuantileMethod::MedianUnbiased: return continuous(1.0 / 3, 1.0 / 3);
    case QuantileMethod::NormalUnbiased: return continuous(0.375, 0.375);
    default: return last * q;
  }
}

bool picks_an_item(QuantileMethod method) {
  return method <= QuantileMethod::Nearest;
}

DType quantile_dtype(const Array& a, const Fractions& q, QuantileMethod method) {
  const bool is_whole = q.dtype.kind() < Kind::Real;
  if (picks_an_item(method) || (is_whole && method == QuantileMethod::Linear)) return a.dtype();
  if (q.is_weak) return inexact_dtype(a);
  return available(a, promote_types(a.dtype(), is_whole ? float64 : q.dtype).scalar_type());
}

Fractions from_per_cent(Fractions q) {
  for (double& value : q.values) value /= 100;
  if (q.dtype.kind() < Kind::Real) q.dtype = float64;
  return q;
}

Array quantiles(const char* name, const Array& a, const Fractions& q, const Axes& axes,
                ReduceOptions options, const QuantileRule& rule, bool skip_nans) {
  const Caller caller(name);
  refuse_mask(name, options);
  if (rule.weights && rule.method != QuantileMethod::InvertedCdf)
    fail<ValueError>("quantile: only the method inverted_cdf takes weights");
  const bool picks = picks_an_item(rule.method);
  const DType dtype = options.dtype.value_or(quantile_dtype(a, q, rule.method));
  options.dtype = dtype;
  for (const double fraction : q.values) {
    if (!(fraction >= 0 && fraction <= 1))
      fail<ValueError>("quantile: the fraction {} is not from 0 to 1", fraction);
    if (!picks && dtype.kind() < Kind::Real && fraction != 0 && fraction != 1)
      fail<TypeError>("quantile: the fraction {} needs a floating dtype, not {}", fraction, dtype);
  }
  const Sample sample(a, axes, options, skip_nans);
  const Queue queue = a.queue();
  const Array fractions =
      queue.default_float() == float64
          ? to_device(q.values, queue)
          : to_device(std::vector<float>(q.values.begin(), q.values.end()), queue);
  if (rule.weights) {
    const Array weights = broadcast_to(spread_weights(a, *rule.weights, axes), a.shape());
    return sample.finish(sample.at_weight(weights, fractions), q.shape);
  }
  const Array place = maximum(places_of(fractions, sample.last, rule.method), 0);
  const Array below = minimum(place.astype(int64), sample.last);
  const auto [low, high] = sample.at(below, minimum(below + 1, sample.last));
  if (picks || sample.dtype.kind() < Kind::Real) return sample.finish(low, q.shape);
  const Array share = as(place - below, sample.dtype);
  // Starting from the nearer end keeps the result between the two.
  const Array between =
      where(share < 0.5, low + (high - low) * share, high - (high - low) * (1 - share));
  return sample.finish(where(low == high || share == 0, low, between), q.shape);
}

} // namespace

// NOLINTBEGIN(performance-unnecessary-value-param): all reductions have one signature.
Array median(Array a, const Axes& axes, const ReduceOptions& options) {
  return middle("median", a, axes, options, false);
}
Array nanmedian(Array a, const Axes& axes, const ReduceOptions& options) {
  return middle("nanmedian", a, axes, options, true);
}
// NOLINTEND(performance-unnecessary-value-param)

Array quantile(const Array& a, const Fractions& q, const Axes& axes, const ReduceOptions& options,
               const QuantileRule& rule) {
  return quantiles("quantile", a, q, axes, options, rule, false);
}
Array nanquantile(const Array& a, const Fractions& q, const Axes& axes,
                  const ReduceOptions& options, const QuantileRule& rule) {
  return quantiles("nanquantile", a, q, axes, options, rule, true);
}
Array percentile(const Array& a, const Fractions& q, const Axes& axes, const ReduceOptions& options,
                 const QuantileRule& rule) {
  return quantiles("percentile", a, from_per_cent(q), axes, options, rule, false);
}
Array nanpercentile(const Array& a, const Fractions& q, const Axes& axes,
                    const ReduceOptions& options, const QuantileRule& rule) {
  return quantiles("nanpercentile", a, from_per_cent(q), axes, options, rule, true);
}

} // namespace claret
