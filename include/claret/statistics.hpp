// Statistics beyond the plain reductions.
#pragma once

#include <claret/reduction.hpp>

#include <initializer_list>
#include <optional>
#include <utility>
#include <vector>

namespace claret {

/// NumPy's ways to estimate a quantile. The first five pick an item, and so keep its dtype.
enum class QuantileMethod : std::uint8_t {
  InvertedCdf,
  ClosestObservation,
  Lower,
  Higher,
  Nearest,
  Midpoint,
  AveragedInvertedCdf,
  InterpolatedInvertedCdf,
  Hazen,
  Weibull,
  Linear,
  MedianUnbiased,
  NormalUnbiased
};

/// How quantile() estimates a value that lies between two items.
struct QuantileRule {
  QuantileMethod method = QuantileMethod::Linear;
  /// For InvertedCdf alone. They have the array's shape, or the extents of the axes.
  std::optional<Array> weights{};
};

/// The q of quantile() or percentile(), which is an array of numbers on the host.
struct Fractions {
  /// Converts implicitly from one number, or from a list of them.
  Fractions(double number) : values{number} {}
  Fractions(std::vector<double> list) : values(std::move(list)), shape(values.size()) {}
  Fractions(std::initializer_list<double> list) : Fractions(std::vector(list)) {}

  /// The numbers in row-major order, and their shape.
  std::vector<double> values;
  Shape shape{};
  /// The dtype that they had. With the linear method, integers pick items, which keep their dtype.
  DType dtype = float64;
  /// Whether they count as plain numbers. If not, their dtype promotes with that of the items.
  bool is_weak = true;
};

/// Returns the values that a fraction q of the items lie below. The axes of q come first in the
/// result. The options take keepdims and the dtype of the result. For the fractions 0 and 1, that
/// may be an integer dtype, which keeps large items exact.
/// It runs as separate kernels.
/// In C++, unlike NumPy, float32 items give float32 for a list of fractions too, unless a dtype is
/// given.
CLARET_API Array quantile(const Array& a, const Fractions& q, const Axes& axes = Axes::all(),
                          const ReduceOptions& options = {}, const QuantileRule& rule = {});
/// Returns quantile() of the items that are not NaN.
/// It runs as separate kernels.
CLARET_API Array nanquantile(const Array& a, const Fractions& q, const Axes& axes = Axes::all(),
                             const ReduceOptions& options = {}, const QuantileRule& rule = {});
/// Returns quantile() for a q in per cent.
/// It runs as separate kernels.
CLARET_API Array percentile(const Array& a, const Fractions& q, const Axes& axes = Axes::all(),
                            const ReduceOptions& options = {}, const QuantileRule& rule = {});
/// Returns percentile() of the items that are not NaN.
/// It runs as separate kernels.
CLARET_API Array nanpercentile(const Array& a, const Fractions& q, const Axes& axes = Axes::all(),
                               const ReduceOptions& options = {}, const QuantileRule& rule = {});

/// Returns a weighted mean. The weights have the array's shape, or the extents of `axes`.
/// Unlike NumPy, it raises the error for weights that add up to 0 when the result is used.
CLARET_API Array average(const Array& a, const Array& weights, const Axes& axes = Axes::all(),
                         const ReduceOptions& options = {});

/// Returns the covariances between the rows of a matrix. Sums are divided by the number of columns
/// minus `correction`.
CLARET_API Array cov(const Array& rows, double correction = 1);
/// Returns the correlation coefficients between the rows of a matrix.
CLARET_API Array corrcoef(const Array& rows);

/// The options of weighted_cov().
struct CovarianceOptions {
  /// It is subtracted from the number of observations in the divisor, as NumPy's `ddof` is.
  double correction = 1;
  /// How often each column was observed, and how much it is trusted. They are checked, which waits.
  std::optional<Array> frequencies{};
  std::optional<Array> weights{};
};
/// Returns cov() with a frequency, a weight or both for each column.
/// It waits for the device to check them.
CLARET_API Array weighted_cov(const Array& rows, const CovarianceOptions& options);

/// The options of bincount().
struct CountOptions {
  /// What each item adds to its bin, in place of 1.
  std::optional<Array> weights{};
  /// The fewest bins in the result.
  Int minlength = 0;
};

/// Counts how often each number occurs in a 1-d array of integers from 0 up.
/// It waits for their maximum, unless they are known to lie below minlength.
CLARET_API Array bincount(const Array& a, const CountOptions& options = {});

/// The options of the histograms.
struct HistogramOptions {
  /// The outer edges of equal bins. By default the call waits for the least and greatest item.
  std::optional<std::pair<double, double>> range{};
  std::optional<Array> weights{};
  /// Whether to scale the counts so that they integrate to 1.
  bool density = false;
  /// The dtype of the range's ends, which promotes with the items' to give that of the edges.
  /// Without it, the ends count as plain numbers.
  std::optional<DType> range_dtype{};
};

/// The result of histogram().
struct Histogram {
  Array counts;
  Array edges;
};

/// Counts the items from each edge up to the next. The last bin includes its upper edge.
/// It waits for the device, unless it is given a number of bins and their range.
CLARET_API Histogram histogram(const Array& a, Int bins = 10, const HistogramOptions& options = {});
CLARET_API Histogram histogram(const Array& a, const Array& edges,
                               const HistogramOptions& options = {});

/// Returns the edges that histogram() would use.
/// It waits for the device, unless it is given a number of bins and their range.
CLARET_API Array histogram_bin_edges(const Array& a, Int bins = 10,
                                     const HistogramOptions& options = {});

/// NumPy's rules for choosing the width of bins. Fd is that of Freedman and Diaconis.
enum class BinRule : std::uint8_t { Auto, Doane, Fd, Rice, Scott, Sqrt, Stone, Sturges };
/// Returns how many equal bins a rule asks for.
/// It waits for the device.
CLARET_API std::int64_t count_bins(const Array& a, BinRule rule,
                                   const HistogramOptions& options = {});

/// Counts the rows of a matrix in a grid that has edges for each of its columns. The options' range
/// is not used.
/// It waits for the device.
CLARET_API Array histogramdd(const Array& points, const std::vector<Array>& edges,
                             const HistogramOptions& options = {});

} // namespace claret
