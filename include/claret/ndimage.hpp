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

struct FilterOptions {
  std::vector<Mode> modes{Mode::Reflect};
  double cval = 0;
  /// Moves the window towards lower indices.
  Dims origin = 0;
  /// That of the result. A cast to integers truncates.
  std::optional<DType> dtype{};
};

// Linear filters. They compute in float32 if both the input and the result are that narrow.

/// Sums the items around each one, times the conjugates of weights of the same rank.
CLARET_API Array correlate(const Array& a, const Array& weights, const FilterOptions& options = {});
/// The same with the weights reversed, and not conjugated.
CLARET_API Array convolve(const Array& a, const Array& weights, const FilterOptions& options = {});
CLARET_API Array correlate1d(const Array& a, const Array& weights, Int axis = -1,
                             const FilterOptions& options = {});
CLARET_API Array convolve1d(const Array& a, const Array& weights, Int axis = -1,
                            const FilterOptions& options = {});

struct Gaussian {
  Gaussian(double deviation) : sigma{deviation} {}
  Gaussian(std::vector<double> deviations) : sigma(std::move(deviations)) {}

  std::vector<double> sigma;
  /// That of the derivative along each axis.
  Dims order = 0;
  /// The bell is cut off at this many deviations, unless a radius in items is given.
  double truncate = 4;
  Dims radius = -1;
};
CLARET_API Array gaussian_filter(const Array& a, const Gaussian& bell,
                                 const FilterOptions& options = {});
/// The mean of a box.
CLARET_API Array uniform_filter(const Array& a, const Dims& size = 3,
                                const FilterOptions& options = {});
/// A difference along one axis, smoothed along the others by 1 2 1, or for prewitt() by 1 1 1.
CLARET_API Array sobel(const Array& a, Int axis = -1, const FilterOptions& options = {});
CLARET_API Array prewitt(const Array& a, Int axis = -1, const FilterOptions& options = {});
/// The sum of the second differences along some axes.
CLARET_API Array laplace(const Array& a, const Axes& axes = Axes::all(),
                         const FilterOptions& options = {});

// Filters that pick an item.

/// The neighbours that count: a box, or those of its items that are true, in row-major order.
struct Footprint {
  Footprint(Integer auto side) : shape(side) {}
  Footprint(Shape box, std::vector<bool> chosen = {})
      : shape(std::move(box)), mask(std::move(chosen)) {}

  Shape shape;
  std::vector<bool> mask{};
};

CLARET_API Array minimum_filter(const Array& a, const Footprint& footprint,
                                const FilterOptions& options = {});
CLARET_API Array maximum_filter(const Array& a, const Footprint& footprint,
                                const FilterOptions& options = {});
/// The neighbour of this rank in ascending order. A negative rank counts from the largest.
CLARET_API Array rank_filter(const Array& a, Int rank, const Footprint& footprint,
                             const FilterOptions& options = {});
/// Of an even number of neighbours, it takes the upper of the middle two.
CLARET_API Array median_filter(const Array& a, const Footprint& footprint,
                               const FilterOptions& options = {});

// Morphology.

/// The least neighbour, after any heights of the footprint's shape are subtracted.
CLARET_API Array grey_erosion(const Array& a, const Footprint& footprint,
                              const std::optional<Array>& heights = {},
                              const FilterOptions& options = {});
/// The greatest, with the heights added and the footprint reversed.
CLARET_API Array grey_dilation(const Array& a, const Footprint& footprint,
                               const std::optional<Array>& heights = {},
                               const FilterOptions& options = {});

/// The centre of a box of side 3, and the neighbours that differ from it along up to so many axes.
CLARET_API Footprint generate_binary_structure(Int rank, Int connectivity = 1);

struct BinaryOptions {
  /// By default it has the nearest neighbours along each axis.
  std::optional<Footprint> structure{};
  /// Below 1, it goes on until nothing changes, and waits to see that.
  Int iterations = 1;
  /// Only where this is true may an item change.
  std::optional<Array> mask{};
  bool border_value = false;
  Dims origin = 0;
};
/// These give bools: whether all the neighbours are nonzero, and whether any is.
CLARET_API Array binary_erosion(const Array& a, const BinaryOptions& options = {});
CLARET_API Array binary_dilation(const Array& a, const BinaryOptions& options = {});

// Resampling. A cast to integers rounds.

struct SplineOptions {
  /// 0 takes the nearest item, 1 is linear and 3 is cubic.
  Int order = 3;
  Mode mode = Mode::Constant;
  double cval = 0;
  /// Without it, the items are taken as the coefficients of a cubic spline, which blurs them.
  bool prefilter = true;
  std::optional<DType> dtype{};
};

/// The image at any points. The first axis of the coordinates runs through the image's axes.
CLARET_API Array map_coordinates(const Array& a, const Array& coordinates,
                                 const SplineOptions& options = {});
/// Item i of the result comes from matrix @ i + offset. The matrix is in row-major order.
CLARET_API Array affine_transform(const Array& a, const std::vector<double>& matrix,
                                  const std::vector<double>& offset, const Shape& shape,
                                  const SplineOptions& options = {});
CLARET_API Array shift(const Array& a, const std::vector<double>& distances,
                       const SplineOptions& options = {});
/// With `grid_mode` the outer edges of the items keep their places, and else their centres do.
CLARET_API Array zoom(const Array& a, const std::vector<double>& factors, bool grid_mode = false,
                      const SplineOptions& options = {});
/// Turns the plane of two axes. With `reshape` the result grows to hold all of the image.
CLARET_API Array rotate(const Array& a, double degrees, const Dims& axes = {1, 0},
                        bool reshape = true, const SplineOptions& options = {});

// Regions.

struct Labels {
  /// They are 0 for the background, and count from 1 in the row-major order of the regions' first
  /// items.
  Array labels;
  /// The number of regions, as a 0-d array.
  Array count;
};
/// The connected regions of nonzero items. The structure is a symmetric part of a box of side 3.
CLARET_API Labels label(const Array& a, const std::optional<Footprint>& structure = {});

/// For each of the wanted labels, the sum of the items that have it.
CLARET_API Array sum_labels(const Array& a, const Array& labels, const Array& wanted);
/// Likewise their mean coordinates along a last axis, with the items as weights.
CLARET_API Array center_of_mass(const Array& a, const Array& labels, const Array& wanted);

} // namespace claret::ndimage
