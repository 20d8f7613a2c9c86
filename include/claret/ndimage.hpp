// Filters, morphology, resampling and regions of images of any rank, as in scipy.ndimage.
//
// A list with an entry for each axis may instead have one entry for all. Unless a comment says
// otherwise, a function stays pending and its result has the dtype of its input.
#pragma once

#include <claret/array.hpp>

#include <optional>
#include <vector>

namespace claret::ndimage {

/// How an image goes on past its edges. Filters make no difference between a Grid mode and its
/// plain one.
enum class Mode : std::uint8_t {
  Reflect,      ///< c b a | a b c
  Mirror,       ///< c b | a b c
  Nearest,      ///< a a a | a b c
  Wrap,         ///< a b c | a b c, but in resampling the last item lies on top of the first
  Constant,     ///< cval, and resampling does not blend it with the items
  GridWrap,     ///< a b c | a b c
  GridConstant, ///< cval
};

/// The options that all filters take.
struct FilterOptions {
  /// How the image is extended beyond its edges, as one mode or as one for each axis.
  std::vector<Mode> modes{Mode::Reflect};
  /// The value beyond the edges, for Mode::Constant.
  double cval = 0;
  /// Moves the window towards lower indices.
  Dims origin = 0;
  /// The dtype of the result. A cast to integers truncates.
  std::optional<DType> dtype{};
};

// Linear filters. They compute in float32 if both the input and the result are that narrow.

/// Sums the neighbours of each item, times the conjugates of weights that have the image's rank.
CLARET_API Array correlate(const Array& a, const Array& weights, const FilterOptions& options = {});
/// Sums the neighbours of each item, times the reversed weights.
CLARET_API Array convolve(const Array& a, const Array& weights, const FilterOptions& options = {});
/// Correlates the image with 1-d weights along one axis.
CLARET_API Array correlate1d(const Array& a, const Array& weights, Int axis = -1,
                             const FilterOptions& options = {});
/// Convolves the image with 1-d weights along one axis.
CLARET_API Array convolve1d(const Array& a, const Array& weights, Int axis = -1,
                            const FilterOptions& options = {});

/// The shape of the bell that gaussian_filter() smooths with.
struct Gaussian {
  /// Converts implicitly from one standard deviation, or from one for each axis.
  Gaussian(double deviation) : sigma{deviation} {}
  Gaussian(std::vector<double> deviations) : sigma(std::move(deviations)) {}

  std::vector<double> sigma;
  /// The order of the derivative along each axis.
  Dims order = 0;
  /// The bell is cut off at this many deviations, unless a radius in items is given.
  double truncate = 4;
  Dims radius = -1;
};
/// Smooths the image with a Gaussian bell, or with a derivative of one.
CLARET_API Array gaussian_filter(const Array& a, const Gaussian& bell,
                                 const FilterOptions& options = {});
/// Returns the sum of the second derivatives along some axes, by those of a Gaussian bell. The
/// bell's own order is ignored.
CLARET_API Array gaussian_laplace(const Array& a, const Gaussian& bell,
                                  const Axes& axes = Axes::all(),
                                  const FilterOptions& options = {});
/// Returns the length of the gradient along some axes, by the derivatives of a Gaussian bell. The
/// bell's own order is ignored.
CLARET_API Array gaussian_gradient_magnitude(const Array& a, const Gaussian& bell,
                                             const Axes& axes = Axes::all(),
                                             const FilterOptions& options = {});
/// Returns the mean of a box around each item.
CLARET_API Array uniform_filter(const Array& a, const Dims& size = 3,
                                const FilterOptions& options = {});
/// Takes a central difference along one axis, and smooths along the others with the weights 1 2 1.
CLARET_API Array sobel(const Array& a, Int axis = -1, const FilterOptions& options = {});
/// Takes a central difference along one axis, and smooths along the others with the weights 1 1 1.
CLARET_API Array prewitt(const Array& a, Int axis = -1, const FilterOptions& options = {});
/// Returns the sum of the second differences along some axes.
CLARET_API Array laplace(const Array& a, const Axes& axes = Axes::all(),
                         const FilterOptions& options = {});

// Filters that multiply a spectrum. Their result is float32 or complex64 if the spectrum is, and
// else has the widest precision.

/// The options of the Fourier filters.
struct SpectrumOptions {
  /// If the spectrum comes from a real transform, the length of the signal along the halved axis.
  OptionalInt n{};
  /// The axis that such a transform has halved.
  Int axis = -1;
};
/// Multiplies a spectrum by that of a Gaussian bell.
CLARET_API Array fourier_gaussian(const Array& spectrum, const std::vector<double>& sigma,
                                  const SpectrumOptions& options = {});
/// Multiplies a spectrum by that of a box.
CLARET_API Array fourier_uniform(const Array& spectrum, const std::vector<double>& size,
                                 const SpectrumOptions& options = {});
/// Multiplies a spectrum of up to three axes by that of an ellipsoid.
CLARET_API Array fourier_ellipsoid(const Array& spectrum, const std::vector<double>& size,
                                   const SpectrumOptions& options = {});
/// Returns the spectrum of the image moved by a distance along each axis.
CLARET_API Array fourier_shift(const Array& spectrum, const std::vector<double>& distances,
                               const SpectrumOptions& options = {});

// Filters that pick an item.

/// The neighbours that count: a box, or those of its items that are true, in row-major order.
struct Footprint {
  /// Makes a box with this side along every axis.
  Footprint(Integer auto side) : shape(side) {}
  /// Makes a box of this shape, optionally with a flag for each of its items.
  Footprint(Shape box, std::vector<bool> chosen = {})
      : shape(std::move(box)), mask(std::move(chosen)) {}

  Shape shape;
  std::vector<bool> mask{};
};

/// Returns the least of the neighbours of each item.
CLARET_API Array minimum_filter(const Array& a, const Footprint& footprint,
                                const FilterOptions& options = {});
/// Returns the greatest of the neighbours of each item.
CLARET_API Array maximum_filter(const Array& a, const Footprint& footprint,
                                const FilterOptions& options = {});
/// Returns the neighbour of this rank in ascending order. A negative rank counts from the largest.
CLARET_API Array rank_filter(const Array& a, Int rank, const Footprint& footprint,
                             const FilterOptions& options = {});
/// Returns the median of the neighbours of each item. Of an even number, it takes the upper of the
/// middle two.
CLARET_API Array median_filter(const Array& a, const Footprint& footprint,
                               const FilterOptions& options = {});
/// Returns the neighbour that this percentage of the neighbours lie below. A negative percentage
/// counts from 100.
CLARET_API Array percentile_filter(const Array& a, double percentage, const Footprint& footprint,
                                   const FilterOptions& options = {});

// Morphology.

/// Returns the least neighbour of each item, after any `heights` are subtracted. Those have the
/// footprint's shape.
/// Unlike SciPy, it chooses the least before it casts, which matters only if an integer overflows.
CLARET_API Array grey_erosion(const Array& a, const Footprint& footprint,
                              const std::optional<Array>& heights = {},
                              const FilterOptions& options = {});
/// Returns the greatest neighbour of each item, with any `heights` added and the footprint
/// reversed.
/// Unlike SciPy, it chooses the greatest before it casts, which matters only if an integer
/// overflows.
CLARET_API Array grey_dilation(const Array& a, const Footprint& footprint,
                               const std::optional<Array>& heights = {},
                               const FilterOptions& options = {});
/// Applies grey_erosion(), and then grey_dilation().
CLARET_API Array grey_opening(const Array& a, const Footprint& footprint,
                              const std::optional<Array>& heights = {},
                              const FilterOptions& options = {});
/// Applies grey_dilation(), and then grey_erosion().
CLARET_API Array grey_closing(const Array& a, const Footprint& footprint,
                              const std::optional<Array>& heights = {},
                              const FilterOptions& options = {});
/// Returns the image less its opening, which leaves the bright details.
CLARET_API Array white_tophat(const Array& a, const Footprint& footprint,
                              const std::optional<Array>& heights = {},
                              const FilterOptions& options = {});
/// Returns the closing less the image, which leaves the dark details.
CLARET_API Array black_tophat(const Array& a, const Footprint& footprint,
                              const std::optional<Array>& heights = {},
                              const FilterOptions& options = {});
/// Returns the dilation less the erosion.
CLARET_API Array morphological_gradient(const Array& a, const Footprint& footprint,
                                        const std::optional<Array>& heights = {},
                                        const FilterOptions& options = {});
/// Returns the sum of the dilation and the erosion, less twice the image.
CLARET_API Array morphological_laplace(const Array& a, const Footprint& footprint,
                                       const std::optional<Array>& heights = {},
                                       const FilterOptions& options = {});

/// Returns the centre of a box of side 3, and the neighbours that differ from it along up to
/// `connectivity` axes.
CLARET_API Footprint generate_binary_structure(Int rank, Int connectivity = 1);

/// The options of binary erosion, dilation, opening and closing.
struct BinaryOptions {
  /// By default it has the nearest neighbours along each axis.
  std::optional<Footprint> structure{};
  /// Below 1, it goes on until nothing changes, and waits to see that. So it does past 1024 steps.
  Int iterations = 1;
  /// Only where this is true may an item change.
  std::optional<Array> mask{};
  /// The value beyond the edges.
  bool border_value = false;
  /// Moves the structure, as in FilterOptions.
  Dims origin = 0;
};
/// Returns whether all the neighbours of each item are nonzero.
CLARET_API Array binary_erosion(const Array& a, const BinaryOptions& options = {});
/// Returns whether any neighbour of each item is nonzero.
CLARET_API Array binary_dilation(const Array& a, const BinaryOptions& options = {});
/// Applies binary_erosion(), and then binary_dilation().
CLARET_API Array binary_opening(const Array& a, const BinaryOptions& options = {});
/// Applies binary_dilation(), and then binary_erosion().
CLARET_API Array binary_closing(const Array& a, const BinaryOptions& options = {});
/// Returns whether each item is nonzero, or is a zero that no path of zeros joins to the outside.
/// The structure and its origin, as in BinaryOptions, give the steps of a path.
/// It waits for the device.
CLARET_API Array binary_fill_holes(const Array& a, const std::optional<Footprint>& structure = {},
                                   const Dims& origin = 0);

/// The result of distance_transform_edt(). Only what is used is computed.
struct Distances {
  /// They have the queue's default float.
  Array distances;
  /// The coordinates of each item's nearest zero as int32, along a first axis.
  Array indices;
};
/// Returns the exact Euclidean distance from each item to the nearest zero. `sampling` is the
/// distance between neighbours along each axis. An image with no zero is taken to have one just
/// before its first item, as in SciPy.
/// It runs as separate kernels.
/// Unlike SciPy, it may choose another of several zeros that are equally near.
CLARET_API Distances distance_transform_edt(const Array& a,
                                            const std::vector<double>& sampling = {1});

// Resampling. A cast to integers rounds.

/// The options of the functions that resample an image.
struct SplineOptions {
  /// 0 takes the nearest item, 1 is linear and 3 is cubic.
  Int order = 3;
  /// How the image is extended beyond its edges.
  Mode mode = Mode::Constant;
  /// The value beyond the edges, for Mode::Constant.
  double cval = 0;
  /// Without it, the items are taken as the coefficients of a cubic spline, which blurs them.
  bool prefilter = true;
  /// The dtype of the result. By default it is the image's.
  std::optional<DType> dtype{};
};

/// Interpolates the image at any points. The first axis of the coordinates runs through the image's
/// axes.
CLARET_API Array map_coordinates(const Array& a, const Array& coordinates,
                                 const SplineOptions& options = {});
/// Resamples the image, so that item i of the result comes from matrix @ i + offset. The matrix is
/// in row-major order.
CLARET_API Array affine_transform(const Array& a, const std::vector<double>& matrix,
                                  const std::vector<double>& offset, const Shape& shape,
                                  const SplineOptions& options = {});
/// Moves the image by a distance along each axis, which need not be whole.
CLARET_API Array shift(const Array& a, const std::vector<double>& distances,
                       const SplineOptions& options = {});
/// Scales the image by a factor along each axis. With `grid_mode` the outer edges of the outermost
/// items keep their places, and without it their centres do.
CLARET_API Array zoom(const Array& a, const std::vector<double>& factors, bool grid_mode = false,
                      const SplineOptions& options = {});
/// Turns the image in the plane of two axes. With `reshape` the result grows to hold all of it.
/// Unlike SciPy, at order 0 a point that lies exactly halfway between two items may take the other
/// one.
CLARET_API Array rotate(const Array& a, double degrees, const Dims& axes = {1, 0},
                        bool reshape = true, const SplineOptions& options = {});

// Regions.

/// The result of label().
struct Labels {
  /// They are 0 for the background, and count from 1 in the row-major order of the regions' first
  /// items.
  Array labels;
  /// The number of regions, as a 0-d array.
  Array count;
};
/// Numbers the connected regions of nonzero items. The structure is a symmetric part of a box of
/// side 3.
CLARET_API Labels label(const Array& a, const std::optional<Footprint>& structure = {});

/// Returns, for each of the wanted labels, the sum of the items that have it.
CLARET_API Array sum_labels(const Array& a, const Array& labels, const Array& wanted);
/// Returns, for each of the wanted labels, the mean of the items that have it.
CLARET_API Array mean(const Array& a, const Array& labels, const Array& wanted);
/// Returns, for each of the wanted labels, the mean coordinates of its items, weighted by their
/// values.
/// Unlike SciPy, it gives an array with a row for each label, and not a list of tuples.
CLARET_API Array center_of_mass(const Array& a, const Array& labels, const Array& wanted);
/// Returns, for each of the wanted labels, the variance of the items that have it.
CLARET_API Array variance(const Array& a, const Array& labels, const Array& wanted);
/// Returns the square roots of variance().
CLARET_API Array standard_deviation(const Array& a, const Array& labels, const Array& wanted);
/// Returns, for each of the wanted labels, the least item that has it, or 0 if none does. As in
/// SciPy, it skips NaNs, unless a single 0-d label is wanted.
CLARET_API Array minimum(const Array& a, const Array& labels, const Array& wanted);
/// Returns, for each of the wanted labels, the greatest item that has it, or 0 if none does.
CLARET_API Array maximum(const Array& a, const Array& labels, const Array& wanted);
/// Returns, for each of the wanted labels, the coordinates of minimum() along a last axis.
/// Unlike SciPy, it always takes the first of equal items.
CLARET_API Array minimum_position(const Array& a, const Array& labels, const Array& wanted);
/// Returns, for each of the wanted labels, the coordinates of maximum() along a last axis.
/// Unlike SciPy, it always takes the first of equal items.
CLARET_API Array maximum_position(const Array& a, const Array& labels, const Array& wanted);
/// Returns, for each of the wanted labels, the median of the items that have it.
/// Unlike SciPy, it gives 0 for a label that no item has.
CLARET_API Array median(const Array& a, const Array& labels, const Array& wanted);
/// Counts the items of each of the wanted labels in equal bins from `low` to `high`, which make a
/// last axis.
/// Unlike SciPy, it gives one array, with zeros for a label that no item has.
CLARET_API Array histogram(const Array& a, double low, double high, Int bins, const Array& labels,
                           const Array& wanted);
/// Returns the least box around each label from 1 to `count`, with the shape (count, rank, 2). A
/// box has a start and a stop for each axis, and is empty if no item has the label. It waits for
/// the device to find the greatest label, unless `count` is given.
CLARET_API Array find_objects(const Array& labels, OptionalInt count = {});

} // namespace claret::ndimage
