// Distances between all pairs of points. They are sums of differences, and not the quicker
// u² - 2uv + v², which loses the distance between points that are near each other.

#include "ops/indexing/gather_scatter.hpp"

#include <claret/distance.hpp>

#include <cmath>

namespace claret::distance {

using namespace ops;

namespace {

Array as_points(const Array& a) {
  require_rank(a, 2, "points");
  require_real(a);
  require_scalars(a);
  return as(a, a.queue().default_float());
}

Array checked(const Array& given, const Shape& shape, const char* what) {
  require_real(given);
  if (given.shape() != shape)
    fail<ValueError>("distance: needs {} of shape {}, not {}", what, shape, given.shape());
  return as(given, given.queue().default_float());
}

/// Each point of one set with each of another. The coordinates run along the first axis, so that
/// neighbouring results read neighbouring items.
class Pairs {
public:
  Pairs(const Array& a, const Array& b, std::optional<Array> weights = {})
      : u(expand_dims(a.transpose().copy(), 2)), v(expand_dims(b.transpose().copy(), 1)),
        weights_(std::move(weights)) {
    eval(u, v);
  }

  Array total(const Array& terms) const {
    return sum(weights_ ? terms * weights_->reshape(-1, 1, 1) : terms, 0, {.dtype = u.dtype()});
  }

  Array largest(const Array& terms) const {
    return max(weights_ ? where(weights_->reshape(-1, 1, 1) > 0, terms, 0) : terms, 0,
               {.initial = 0});
  }

  Array norm(double order) const {
    if (std::isinf(order)) return largest(abs(u - v));
    if (order == 1) return total(abs(u - v));
    return length_from(total(order == 2 ? square(u - v) : pow(abs(u - v), order)), order);
  }

  Array u;
  Array v;

private:
  std::optional<Array> weights_;
};

Array by_angle(const Array& a, const Array& b, const std::optional<Array>& weights, bool centres) {
  const auto direction = [&](Array rows) {
    if (centres)
      rows = rows - (weights ? average(rows, *weights, 1, keepdims) : mean(rows, 1, keepdims));
    if (weights) rows = rows * sqrt(*weights);
    return rows / vector_norm(rows, 2, 1, keepdims);
  };
  return 1 - clip(inner(direction(a), direction(b)), -1, 1);
}

/// `all` has the points whose spread stands in for one that is not given.
Array standardised(const Array& a, const Array& b, const Array& all, Metric metric,
                   const Options& options) {
  const std::int64_t count = a.shape(1);
  if (options.weights) fail<TypeError>("distance: this metric takes no weights");
  if (metric == Metric::SEuclidean) {
    const Array variances = options.variances ? checked(*options.variances, count, "variances")
                                              : var(all, 0, {.correction = 1});
    return Pairs(a, b, 1 / variances).norm(2);
  }
  if (!options.precision && all.shape(0) <= count)
    fail<ValueError>("distance: {} points are too few for the covariance of {} coordinates",
                     all.shape(0), count);
  const Array precision = options.precision
                              ? checked(*options.precision, {count, count}, "a precision")
                              : linalg::inv(atleast_nd(cov(all.transpose()), 2));
  // The matrix is applied to each point, and not to each difference. Points near 0 lose least by
  // that.
  const Array middle = stop_gradient(nanmedian(all, 0));
  const Pairs plain(a, b);
  const Pairs mapped(matmul(a - middle, precision), matmul(b - middle, precision));
  return length_from(plain.total((plain.u - plain.v) * (mapped.u - mapped.v)), 2);
}

Array between(const Array& a, const Array& b, const Array& all, Metric metric,
              const Options& options) {
  if (metric >= Metric::SEuclidean) return standardised(a, b, all, metric, options);
  std::optional<Array> weights;
  if (options.weights) weights = checked(*options.weights, a.shape(1), "weights");
  if (weights && any(*weights < 0)) fail<ValueError>("distance: the weights must not be negative");
  if (metric == Metric::Cosine || metric == Metric::Correlation)
    return by_angle(a, b, weights, metric == Metric::Correlation);
  const Pairs pairs(a, b, weights);
  const Array& u = pairs.u;
  const Array& v = pairs.v;
  const auto share = [](const Array& part, const Array& whole) {
    return where(whole == 0, 0, part / whole);
  };
  switch (metric) {
    case Metric::SqEuclidean: return pairs.total(square(u - v));
    case Metric::CityBlock: return pairs.norm(1);
    case Metric::Chebyshev: return pairs.norm(HUGE_VAL);
    case Metric::Minkowski:
      if (!(options.p > 0)) fail<ValueError>("distance: p must be positive, not {}", options.p);
      return pairs.norm(options.p);
    case Metric::Hamming:
      return pairs.total(u != v) / (weights ? Operand(sum(*weights)) : a.shape(1));
    case Metric::Jaccard:
      return share(pairs.total((u != 0) ^ (v != 0)), pairs.total(u != 0 || v != 0));
    case Metric::Canberra: return pairs.total(share(abs(u - v), abs(u) + abs(v)));
    case Metric::BrayCurtis: return pairs.norm(1) / pairs.total(abs(u + v));
    default: return pairs.norm(2);
  }
}

/// Where the pairs of each row start among those of pdist().
Array first_pairs(const Array& row, std::int64_t count) {
  return (row * (2 * count - 1 - row)) >> 1;
}

/// The items above the diagonal, row by row.
Array condensed(const Array& matrix) {
  const std::int64_t count = matrix.shape(0);
  const Array starts = first_pairs(arange(count, matrix.queue()), count);
  const Array k = arange(count * (count - 1) / 2, matrix.queue());
  const Array row = searchsorted(starts(slice(1, {})), k, {.side = Side::Right});
  const Array place = k + row * (count + 1) + 1 - first_pairs(row, count);
  return gather({matrix.ravel(), {{0, place, true}}, 0, true});
}

} // namespace

Array cdist(const Array& a, const Array& b, Metric metric, const Options& options) {
  const Caller caller("cdist");
  const Array first = as_points(a);
  const Array second = as_points(b);
  if (a.shape(1) != b.shape(1))
    fail<ValueError>("cdist: shapes {} and {} differ in their number of columns", a.shape(),
                     b.shape());
  return between(first, second, concatenate({first, second}), metric, options);
}

Array pdist(const Array& a, Metric metric, const Options& options) {
  const Caller caller("pdist");
  const Array points = as_points(a);
  return condensed(between(points, points, points, metric, options));
}

Array squareform(const Array& distances, bool checks) {
  const Caller caller("squareform");
  if (distances.ndim() == 2 && distances.shape(0) == distances.shape(1)) {
    if (checks && any(distances != distances.transpose() || diagonal(distances) != 0))
      fail<ValueError>("squareform: the matrix must be symmetric, with zeros on its diagonal");
    return condensed(distances);
  }
  const auto count =
      static_cast<std::int64_t>(std::sqrt(2 * static_cast<double>(distances.size()))) + 1;
  if (distances.ndim() != 1 || count * (count - 1) / 2 != distances.size())
    fail<ValueError>("squareform: shape {} is neither square nor one of pdist's",
                     distances.shape());
  if (count == 1) return zeros({1, 1}, distances.dtype(), distances.queue());
  const Array j = arange(count, distances.queue());
  const Array i = expand_dims(j, 1);
  const Array place = first_pairs(minimum(i, j), count) + abs(i - j) - 1;
  return where(i == j, false, pick(distances, where(i == j, 0, place)));
}

} // namespace claret::distance
