// Distances between points, which are the rows of matrices, as in scipy.spatial.distance. They have
// the queue's default float.
#pragma once

#include <claret/array.hpp>

#include <optional>

namespace claret::distance {

/// The distance between two points u and v.
enum class Metric : std::uint8_t {
  Euclidean,   ///< sqrt(sum((u - v)²))
  SqEuclidean, ///< sum((u - v)²)
  CityBlock,   ///< sum(abs(u - v))
  Chebyshev,   ///< max(abs(u - v))
  Minkowski,   ///< the p-norm of u - v
  Cosine,      ///< 1 less the cosine of their angle
  Correlation, ///< the same, once each has lost its mean
  Hamming,     ///< the share of the coordinates that differ
  Jaccard,     ///< the share of the nonzero coordinates that are so in only one
  Canberra,    ///< sum(abs(u - v) / (abs(u) + abs(v)))
  BrayCurtis,  ///< sum(abs(u - v)) / sum(abs(u + v))
  SEuclidean,  ///< sqrt(sum((u - v)² / variances))
  Mahalanobis, ///< sqrt((u - v) @ precision @ (u - v))
};

/// The options of cdist() and pdist().
struct Options {
  /// The order of Metric::Minkowski.
  double p = 2;
  /// A weight from 0 up for each coordinate. Checking them waits for the device.
  std::optional<Array> weights{};
  /// For Metric::SEuclidean. By default they are those of all the points.
  std::optional<Array> variances{};
  /// For Metric::Mahalanobis. By default it is the inverse of the covariance of all the points.
  std::optional<Array> precision{};
};

/// Returns the matrix of distances from each row of `a` to each row of `b`.
/// Unlike SciPy, it never skips a NaN, even in Chebyshev's metric.
CLARET_API Array cdist(const Array& a, const Array& b, Metric metric = Metric::Euclidean,
                       const Options& options = {});
/// Returns the distances between all pairs of rows: those of the first row to the later ones, then
/// those of the second, and so on.
CLARET_API Array pdist(const Array& a, Metric metric = Metric::Euclidean,
                       const Options& options = {});
/// Turns a result of pdist() into the symmetric matrix of distances, or that matrix back.
/// It waits for the device if it `checks` that a matrix is symmetric with a diagonal of zeros.
CLARET_API Array squareform(const Array& distances, bool checks = true);

} // namespace claret::distance
