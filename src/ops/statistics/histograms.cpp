// Histograms, and the choice of their edges.

#include "ops/checks.hpp"
#include "ops/statistics/counting.hpp"

#include <cmath>

namespace claret {

using namespace ops;

namespace {

/// The bin of each item, or the number of bins for one that lies outside them.
Array bins_of(const Array& a, const Array& edges) {
  const std::int64_t count = edges.size() - 1;
  const Array above = searchsorted(edges, a, {.side = Side::Right});
  return where(a == edges(-1), count - 1, where(above == 0, count, above - 1));
}

Array count_in(const Array& bins, std::int64_t count, std::optional<Array> weights) {
  if (weights && weights->dtype() == bool_) weights = weights->astype(int64);
  return tally(as(bins, count < INT32_MAX ? int32 : int64), count, weights);
}

Histogram between(const Array& a, const Array& edges, const HistogramOptions& options) {
  Array counts = count_in(bins_of(a, edges), edges.size() - 1, options.weights);
  if (options.density) counts = counts / as(diff(edges), a.queue().default_float()) / sum(counts);
  return {counts, edges};
}

void check_edges(const Array& edges) {
  require_rank(edges, 1, "edges");
  if (edges.size() < 2 || any(edges(slice(1, {})) < edges(slice(-1))).item<bool>()) {
    fail<ValueError>("histogram: the edges {} are not two or more that rise", to_string(edges));
  }
}

/// The outer edges, which are never equal.
std::pair<double, double> range_of_bins(const Array& a, const HistogramOptions& options) {
  require_real(a);
  require_scalars(a);
  auto [low, high] = options.range.value_or(std::pair(0.0, 1.0));
  if (!options.range && a.size() > 0) {
    const std::vector<Array> extremes{min(a), max(a)};
    eval(extremes);
    low = scalar_of(extremes[0]).real();
    high = scalar_of(extremes[1]).real();
  }
  if (!(low <= high) || !std::isfinite(low) || !std::isfinite(high)) {
    fail<ValueError>("histogram: [{}, {}] is not a finite range", low, high);
  }
  const double margin = low == high ? 0.5 : 0;
  return {low - margin, high + margin};
}

/// Whether evenly spaced edges are finite and distinct in this dtype, however their steps round.
bool are_surely_apart(double low, double high, std::int64_t bins, DType dtype) {
  constexpr double roundings = 8;
  const FloatInfo limits = finfo(dtype);
  const double size = std::max({-low, high, limits.smallest_normal});
  return 2 * size <= limits.max &&
         (high - low) / static_cast<double>(bins) > roundings * limits.eps * size;
}

double number_of(const Array& a) {
  return scalar_of(a).real();
}

/// Stone's rule tries each number of bins, and takes the least estimate of the squared error.
double stone_width(const Array& items, double spread, const HistogramOptions& options) {
  const auto size = static_cast<double>(items.size());
  const auto most = std::max<std::int64_t>(100, static_cast<std::int64_t>(std::sqrt(size)));
  std::vector<Array> errors;
  for (std::int64_t bins = 1; bins <= most; ++bins) {
    const Array shares = histogram(items, bins, options).counts / size;
    errors.push_back((2 - (size + 1) * vdot(shares, shares)) * bins);
    eval(errors.back());
  }
  return spread / (number_of(argmin(stack(errors))) + 1);
}

double width_by(BinRule rule, const Array& items, const HistogramOptions& options) {
  const auto size = static_cast<double>(items.size());
  const double spread = number_of(ptp(items));
  if (spread == 0) return 0;
  switch (rule) {
    case BinRule::Sqrt: return spread / std::sqrt(size);
    case BinRule::Sturges: return spread / (std::log2(size) + 1);
    case BinRule::Rice: return spread / (2 * std::pow(size, 1.0 / 3));
    case BinRule::Scott:
      return std::cbrt(24 * std::sqrt(std::numbers::pi) / size) * number_of(claret::std(items));
    case BinRule::Fd:
      return 2 * number_of(diff(quantile(items, {0.25, 0.75}))) * std::pow(size, -1.0 / 3);
    case BinRule::Doane: {
      if (size <= 2) return 0;
      const double skew = number_of(mean(pow((items - mean(items)) / claret::std(items), 3)));
      const double usual = std::sqrt(6 * (size - 2) / ((size + 1) * (size + 3)));
      return spread / (1 + std::log2(size) + std::log2(1 + std::abs(skew) / usual));
    }
    case BinRule::Stone: return stone_width(items, spread, options);
    default:
      return std::min(std::max(width_by(BinRule::Fd, items, options),
                               width_by(BinRule::Sqrt, items, options) / 2),
                      width_by(BinRule::Sturges, items, options));
  }
}

} // namespace

std::int64_t count_bins(const Array& a, BinRule rule, const HistogramOptions& options) {
  const Caller caller("histogram");
  if (options.weights) fail<TypeError>("histogram: a rule cannot choose bins for weighted items");
  const auto [low, high] = range_of_bins(a, options);
  const Array items = as(a(a >= low && a <= high), a.queue().default_float());
  double width = items.size() == 0 ? 0 : width_by(rule, items, {.range = std::pair(low, high)});
  if (width == 0) return 1;
  if (a.dtype().kind() < Kind::Real) width = std::max(width, 1.0);
  return static_cast<std::int64_t>(std::min(std::ceil((high - low) / width), 0x1p62));
}

Array histogram_bin_edges(const Array& a, Int bins, const HistogramOptions& options) {
  const Caller caller("histogram_bin_edges");
  if (bins.value < 1 || bins.value == INT64_MAX)
    fail<ValueError>("histogram: cannot make {} bins", bins.value);
  const auto [low, high] = range_of_bins(a, options);
  // As in NumPy, the edges are computed in the precision of their ends, and then cast.
  const Queue queue = a.queue();
  const DType given = options.range  ? options.range_dtype.value_or(int64)
                      : a.size() > 0 ? a.dtype()
                                     : int64;
  const DType working = given.kind() == Kind::Real ? given : queue.default_float();
  DType dtype = options.range && options.range_dtype ? promote_types(given, a.dtype()) : a.dtype();
  dtype = dtype.kind() == Kind::Real ? available(a, dtype.scalar_type()) : queue.default_float();
  const auto end = [&](double value) {
    return full({}, value, available(a, working.scalar_type()), queue);
  };
  Array edges = linspace(end(low), end(high), bins.value + 1, {.dtype = dtype});
  if (!are_surely_apart(low, high, bins.value, working) ||
      !are_surely_apart(low, high, bins.value, dtype)) {
    refuse_now(!(edges(slice(1, {})) > edges(slice(-1))) || any(isinf(edges)), Failure::NarrowBins);
  }
  return edges;
}

Histogram histogram(const Array& a, Int bins, const HistogramOptions& options) {
  const Caller caller("histogram");
  return between(a, histogram_bin_edges(a, bins, options), options);
}

Histogram histogram(const Array& a, const Array& edges, const HistogramOptions& options) {
  const Caller caller("histogram");
  require_real(a);
  check_edges(edges);
  return between(a, edges.copy(), options);
}

Array histogramdd(const Array& points, const std::vector<Array>& edges,
                  const HistogramOptions& options) {
  const Caller caller("histogramdd");
  require_real(points);
  if (points.ndim() != 2 || points.shape(1) != std::ssize(edges)) {
    fail<ValueError>("histogramdd: needs a row of {} coordinates for each point, not shape {}",
                     edges.size(), points.shape());
  }
  const Queue queue = points.queue();
  Shape shape;
  Array bins = zeros(points.shape(0), int64, queue);
  Array is_outside = zeros({}, bool_, queue);
  Array volumes = ones({}, queue);
  for (const Array& own : edges) {
    check_edges(own);
    const Array bin = bins_of(points(slice(), shape.size()), own);
    shape.push_back(own.size() - 1);
    bins = bins * shape.back() + bin;
    is_outside = is_outside || bin == shape.back();
    volumes = expand_dims(volumes, -1) * diff(own);
  }
  const std::int64_t count = volumes.size();
  const Array counts =
      as(count_in(where(is_outside, count, bins), count, options.weights), queue.default_float())
          .reshape(shape);
  return options.density ? counts / volumes / sum(counts) : counts;
}

} // namespace claret
