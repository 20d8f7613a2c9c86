// Measurements of an image's items by their labels.

#include "ops/indexing/gather_scatter.hpp"
#include "ops/ndimage/windows.hpp"
#include "ops/statistics/counting.hpp"

#include <cmath>

namespace claret::ndimage {

using namespace ops;

namespace {

/// What an extreme starts from, which any item of the dtype replaces or equals.
Scalar start_of(Op extreme, DType dtype) {
  if (extreme == Op::fmin) return NAN;
  const bool is_high = extreme == Op::minimum;
  if (dtype.kind() == Kind::Real) return is_high ? HUGE_VAL : -HUGE_VAL;
  if (dtype == bool_) return is_high;
  return is_high ? Scalar(iinfo(dtype).max) : Scalar(iinfo(dtype).min);
}

/// The least or the greatest of the values in each of `count` bins, and in one more that stands for
/// none.
Array extremes_in(const Array& bins, std::int64_t count, const Array& values, Op extreme) {
  Array found = full(count + 1, start_of(extreme, values.dtype()), values.dtype(), bins.queue());
  scatter({found, {{0, bins, true}}, 0}, values, extreme);
  return found;
}

/// An image with its items in bins by the wanted labels, which may be any numbers in any order.
/// The items of other labels go to one more bin, after those.
class Regions {
public:
  Regions(const Array& a, const Array& labels, const Array& wanted) : count_(wanted.size()) {
    require_real(labels);
    require_scalars(a);
    const Array known = sort(wanted.reshape(count_));
    places_ = searchsorted(known, wanted);
    Array bins = zeros(labels.shape(), int32, labels.queue());
    if (count_ > 0) {
      const Array place = minimum(searchsorted(known, labels), count_ - 1);
      bins = where(pick(known, place) == labels, place, count_)
                 .astype(count_ < INT32_MAX ? int32 : int64);
    }
    const std::vector<Array> both = broadcast_arrays({a, bins});
    items_ = both[0];
    bins_ = both[1];
  }

  const Array& items() const { return items_; }

  // These give a value for each bin, and for_wanted() puts those in the order that was asked for.

  Array sizes() const { return tally(bins_, count_ + 1, {}); }

  Array sums(const Array& weights) const {
    const DType dtype = promote_types(weights.dtype(), weights.queue().default_float());
    return pad(tally(bins_, count_, broadcast_to(as(weights, dtype), bins_.shape())), 0, 1);
  }

  Array means(const Array& values) const { return sums(values) / sizes(); }

  Array variances() const { return means(square(abs(items_ - pick(means(items_), bins_)))); }

  Array extremes(Op extreme) const {
    require_real(items_);
    // SciPy sorts the items for a list of labels, which leaves NaNs last.
    const bool skips = extreme == Op::minimum && places_.ndim() > 0 && is_float();
    return extremes_in(bins_, count_, items_, skips ? Op::fmin : extreme);
  }

  /// The row-major position of the first item that is its bin's extreme.
  Array positions_of(Op extreme) const {
    const Array best = pick(extremes(extreme), bins_);
    const Array is_best = items_ == best || (isnan(items_) && isnan(best));
    const Array own = positions(bins_.queue(), bins_.size()).reshape(bins_.shape());
    return extremes_in(bins_, count_, where(is_best, own, bins_.size()), Op::minimum).astype(int64);
  }

  Array medians() const {
    require_real(items_);
    const Array flat = as(items_, inexact_dtype(items_)).ravel();
    if (flat.size() == 0) return zeros(count_ + 1, flat.dtype(), flat.queue());
    const Array order = lexsort({items_.ravel(), bins_.ravel()});
    const Array counts = sizes();
    const auto at_rank = [&](const Array& ranks) {
      return pick(flat, pick(order, clip(cumsum(counts) - counts + ranks, 0, flat.size() - 1)));
    };
    return (at_rank((counts - 1) >> 1) + at_rank(counts >> 1)) / 2;
  }

  Array histograms(const Array& edges) const {
    require_real(items_);
    const std::int64_t width = edges.size() - 1;
    const Array below = searchsorted(edges(slice(1, -1)), items_, {.side = Side::Right});
    const Array is_inside = items_ >= edges(0) && items_ <= edges(-1);
    core::check_shape("histogram", {count_ + 1, width});
    const std::int64_t cells = (count_ + 1) * width;
    return tally(where(is_inside, bins_.astype(int64) * width + below, cells), cells, {})
        .reshape(count_ + 1, width);
  }

  Array for_wanted(const Array& by_bin) const { return pick(by_bin, places_); }

  /// The same, but with 0 for a label that no item has.
  Array for_present(const Array& by_bin) const {
    return for_wanted(where(sizes() > 0, by_bin, false));
  }

private:
  bool is_float() const { return items_.dtype().kind() == Kind::Real; }

  std::int64_t count_;
  Array places_;
  Array items_;
  Array bins_;
};

Array place_of(const Regions& regions, Op extreme) {
  const Array flat = regions.for_present(regions.positions_of(extreme));
  if (regions.items().ndim() == 0) return zeros(core::joined(flat.shape(), 0), int64, flat.queue());
  return stack(coordinates(flat, regions.items().shape()), -1);
}

} // namespace

Array sum_labels(const Array& a, const Array& labels, const Array& wanted) {
  const Caller caller("sum_labels");
  const Regions regions(a, labels, wanted);
  return regions.for_wanted(regions.sums(a));
}

Array mean(const Array& a, const Array& labels, const Array& wanted) {
  const Caller caller("mean");
  const Regions regions(a, labels, wanted);
  return regions.for_wanted(regions.means(a));
}

Array variance(const Array& a, const Array& labels, const Array& wanted) {
  const Caller caller("variance");
  const Regions regions(a, labels, wanted);
  return regions.for_wanted(regions.variances());
}

Array standard_deviation(const Array& a, const Array& labels, const Array& wanted) {
  const Caller caller("standard_deviation");
  return length_from(variance(a, labels, wanted), 2);
}

Array center_of_mass(const Array& a, const Array& labels, const Array& wanted) {
  const Caller caller("center_of_mass");
  const Regions regions(a, labels, wanted);
  std::vector<Array> moments;
  for (const Array& coordinate : open_indices(a.shape(), a.queue().default_float(), a.queue()))
    moments.push_back(regions.sums(a * coordinate));
  return regions.for_wanted(stack(moments, -1) / expand_dims(regions.sums(a), -1));
}

Array minimum(const Array& a, const Array& labels, const Array& wanted) {
  const Caller caller("minimum");
  const Regions regions(a, labels, wanted);
  return regions.for_present(regions.extremes(Op::minimum));
}

Array maximum(const Array& a, const Array& labels, const Array& wanted) {
  const Caller caller("maximum");
  const Regions regions(a, labels, wanted);
  return regions.for_present(regions.extremes(Op::maximum));
}

Array minimum_position(const Array& a, const Array& labels, const Array& wanted) {
  const Caller caller("minimum_position");
  return place_of({stop_gradient(a), labels, wanted}, Op::minimum);
}

Array maximum_position(const Array& a, const Array& labels, const Array& wanted) {
  const Caller caller("maximum_position");
  return place_of({stop_gradient(a), labels, wanted}, Op::maximum);
}

Array median(const Array& a, const Array& labels, const Array& wanted) {
  const Caller caller("median");
  const Regions regions(a, labels, wanted);
  return regions.for_present(regions.medians());
}

Array histogram(const Array& a, double low, double high, Int bins, const Array& labels,
                const Array& wanted) {
  const Caller caller("histogram");
  if (bins.value < 1 || bins.value == INT64_MAX || !(low <= high) || !std::isfinite(high - low))
    fail<ValueError>("histogram: cannot make {} bins from {} to {}", bins.value, low, high);
  const Regions regions(a, labels, wanted);
  return regions.for_wanted(
      regions.histograms(linspace(low, high, bins.value + 1, {.queue = a.queue()})));
}

Array find_objects(const Array& labels, OptionalInt count) {
  const Caller caller("find_objects");
  const Array numbers = labels.dtype() == bool_ ? labels.astype(uint8) : labels;
  require_integers(numbers, "the labels");
  const std::int64_t last =
      count ? *count : max(numbers.astype(int64), Axes::all(), {.initial = 0}).item<std::int64_t>();
  core::check_shape("find_objects", last);
  if (labels.ndim() == 0) return zeros({last, 0, 2}, int64, labels.queue());
  const Array bins = where(numbers > 0 && numbers <= last, numbers.astype(int64) - 1, last);
  std::vector<Array> sides;
  for (std::size_t axis = 0; axis < rank_of(labels); ++axis) {
    const Array own = positions(labels.queue(), labels.shape(axis), rank_of(labels) - axis);
    const Array stops = maximum(extremes_in(bins, last, own + 1, Op::maximum), 0);
    sides.push_back(stack({minimum(extremes_in(bins, last, own, Op::minimum), stops), stops}, -1));
  }
  return stack(sides, 1)(slice(last)).astype(int64);
}

} // namespace claret::ndimage
