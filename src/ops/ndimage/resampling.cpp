// The values of an image between its items, by splines.

#include "ops/indexing/gather_scatter.hpp"
#include "ops/ndimage/windows.hpp"
#include "plan/tuning.hpp"

#include <cmath>

namespace claret::ndimage {

using namespace ops;

namespace {

/// For each axis of the image, the coordinates of the result's items along it. An axis without any
/// is also that axis of the result, and is not interpolated.
using Coordinates = std::vector<std::optional<Array>>;

/// SciPy adds this many items before it filters, in the modes for which its filter has no exact
/// end.
constexpr std::int64_t prefilter_margin = 12;

/// How the coefficients of a spline go on past the ends of an axis.
Mode mode_of_coefficients(Mode mode) {
  return mode == Mode::Constant || mode == Mode::Wrap ? Mode::Mirror : mode;
}

/// The filter that turns samples into the coefficients of a cubic spline through them. Its weights
/// fall by a constant ratio, so those that matter make a short window.
Array prefilter_along(const Array& a, std::size_t axis, Mode mode) {
  const double ratio = std::numbers::sqrt3 - 2;
  const auto radius = static_cast<int>(std::log(finfo(a.dtype()).eps) / std::log(-ratio)) + 1;
  std::vector<double> weights;
  for (int k = -radius; k <= radius; ++k)
    weights.push_back(std::numbers::sqrt3 * std::pow(ratio, std::abs(k)));
  const Mode own = mode == Mode::Nearest        ? Mode::Reflect
                   : mode == Mode::GridConstant ? Mode::Mirror
                                                : mode_of_coefficients(mode);
  return correlate1d(a, upload(weights, a.dtype(), a.queue()), axis, {{own}});
}

/// Brings coordinates to the image, or to within a few items of it.
Array folded_coordinates(const Array& x, std::int64_t extent, Mode mode) {
  const std::int64_t last = extent - 1;
  const Array is_inside = x >= 0 && x <= last;
  switch (mode) {
    case Mode::Reflect: {
      const Array phase = (x + 0.5) % (2 * extent);
      return where(is_inside, x, minimum(phase, 2 * extent - phase) - 0.5);
    }
    case Mode::Mirror: {
      const Array phase = abs(x) % std::max<std::int64_t>(2 * last, 1);
      // Only a tie between two items shows this: just past the end, it goes outwards.
      return where(x > 0 && phase < extent, phase, minimum(phase, 2 * last - phase));
    }
    case Mode::Wrap:
      return where(is_inside, x,
                   last == 0 ? zeros_like(x) : where(x < 0, last - -x % last, x % last));
    case Mode::GridWrap: return x % extent;
    default: return clip(x, -3, last + 3);
  }
}

Array spline_weight(const Array& distance, std::int64_t order) {
  const Array size = abs(distance);
  if (order == 1) return 1 - size;
  const Array rest = 2 - size;
  return where(size < 1, (size * size * (size - 2) * 3 + 4) / 6, rest * rest * rest / 6);
}

/// One of the items along an axis that a result is blended from.
struct Tap {
  Array index;
  std::optional<Array> weight{};
  std::optional<Array> is_outside{};
};

class Resampler {
public:
  Resampler(const Array& a, const SplineOptions& options)
      : options_(options), order_(options.order.value), result_(options.dtype.value_or(a.dtype())),
        working_(filtered_as(a, result_)), image_(a) {
    require_scalars(a);
    if (order_ != 0 && order_ != 1 && order_ != 3)
      fail<ValueError>("spline: the order must be 0, 1 or 3, not {}", order_);
    if (a.ndim() == 0) fail<ValueError>("spline: the input needs at least one axis");
    if (a.dtype().kind() == Kind::Complex && result_.kind() != Kind::Complex)
      fail<TypeError>("spline: a complex result cannot become {}", result_);
  }

  Array at(Coordinates coordinates, const Shape& shape) {
    if (image_.size() == 0) return full(shape, options_.cval, result_, image_.queue());
    if (order_ == 3 && options_.prefilter) prefilter(coordinates);
    // A few taps are written out, which makes a map. More lie along new first axes, and are summed.
    const auto moving =
        std::ranges::count_if(coordinates, [](const auto& given) { return given.has_value(); });
    const bool are_summed = std::pow(order_ + 1, moving) > plan::tuning::most_written_taps;
    Dims summed;
    std::optional<Array> is_beyond;
    for (std::size_t axis = 0; axis < coordinates.size(); ++axis) {
      std::vector<Tap>& taps = taps_.emplace_back();
      if (!coordinates[axis]) {
        taps.push_back({positions(image_.queue(), shape[axis], shape.size() - axis)});
        continue;
      }
      const Array x = as(*coordinates[axis], image_.queue().default_float());
      const Array is_off =
          options_.mode == Mode::Constant ? !(x >= 0 && x <= image_.shape(axis) - 1) : isnan(x);
      is_beyond = is_beyond ? *is_beyond || is_off : is_off;
      if (are_summed) summed.push_back(std::ssize(summed));
      const auto new_axis = [&] {
        return positions(x.queue(), order_ + 1, shape.size() + summed.size());
      };
      for (std::int64_t k = 0; k <= (are_summed ? 0 : order_); ++k)
        taps.push_back(
            tap_of(x, image_.shape(axis), are_summed ? Operand(new_axis()) : Operand(k)));
    }
    Array values = blend({}, std::nullopt);
    if (are_summed) values = sum(std::move(values), summed);
    if (is_beyond) values = where(*is_beyond, options_.cval, std::move(values));
    return rounded(broadcast_to(values, shape));
  }

private:
  void prefilter(Coordinates& coordinates) {
    image_ = as(image_, working_);
    const bool pads = options_.mode == Mode::Nearest || options_.mode == Mode::GridConstant;
    Dims margins = core::filled(coordinates.size(), 0);
    for (std::size_t axis = 0; pads && axis < coordinates.size(); ++axis) {
      if (!coordinates[axis]) continue;
      margins[axis] = prefilter_margin;
      coordinates[axis] = as(*coordinates[axis], image_.queue().default_float()) + prefilter_margin;
    }
    if (pads)
      image_ =
          pad(image_, margins, margins,
              {options_.mode == Mode::Nearest ? PadMode::Edge : PadMode::Constant, options_.cval});
    for (std::size_t axis = 0; axis < coordinates.size(); ++axis) {
      if (coordinates[axis]) image_ = prefilter_along(image_, axis, options_.mode);
    }
  }

  Tap tap_of(const Array& coordinates, std::int64_t extent, const Operand& k) const {
    // A NaN becomes an index that is in range, and its result is replaced.
    const Array x =
        folded_coordinates(where(isfinite(coordinates), coordinates, clip(coordinates, -1e9, 1e9)),
                           extent, options_.mode);
    const Array start = floor(order_ == 0 ? x + 0.5 : x) - order_ / 2;
    const Array i = start.astype(extent < INT32_MAX / 4 ? int32 : int64) + k;
    Tap tap{folded(i, extent, mode_of_coefficients(options_.mode), 6)};
    const DType real_type(core::real_part(working_.scalar_type()));
    if (order_ > 0) tap.weight = spline_weight(as(x - start - k, real_type), order_);
    if (options_.mode == Mode::GridConstant) tap.is_outside = i < 0 || i >= extent;
    return tap;
  }

  /// The sum over the taps of the axes that have no index yet.
  Array blend(std::vector<AxisIndices> indices, const std::optional<Array>& is_outside) const {
    if (indices.size() == taps_.size()) {
      const Array items = as(gather({image_, std::move(indices), 0}), working_);
      return is_outside ? where(*is_outside, options_.cval, items) : items;
    }
    std::optional<Array> total;
    indices.push_back({indices.size(), {}, true});
    for (const Tap& tap : taps_[indices.size() - 1]) {
      indices.back().indices = tap.index;
      const auto either = is_outside && tap.is_outside ? *is_outside || *tap.is_outside
                          : is_outside                 ? is_outside
                                                       : tap.is_outside;
      Array term = blend(indices, either);
      if (tap.weight) term = term * *tap.weight;
      total = total ? *total + term : term;
    }
    return total.value();
  }

  Array rounded(const Array& values) const {
    if (!core::is_integer(result_.kind())) return truncated(values, result_).copy();
    const IntegerInfo range = iinfo(result_);
    return clip(trunc(values + copysign(0.5, values)), range.min, range.max).astype(result_);
  }

  const SplineOptions& options_;
  std::int64_t order_;
  DType result_;
  DType working_;
  Array image_;
  std::vector<std::vector<Tap>> taps_;
};

/// The positions along one axis of the result, as floats.
Array steps_along(const Array& a, const Shape& shape, std::size_t axis) {
  return positions(a.queue(), shape[axis], shape.size() - axis).astype(a.queue().default_float());
}

/// Exact for whole quarters of a turn.
std::pair<double, double> cosine_and_sine(double degrees) {
  const double angle = std::fmod(degrees, 360) * std::numbers::pi / 180;
  if (std::fmod(degrees, 90) != 0) return {std::cos(angle), std::sin(angle)};
  return {std::round(std::cos(angle)), std::round(std::sin(angle))};
}

std::int64_t extent_of(double length) {
  if (!(length >= 0 && length < 0x1p62))
    fail<ValueError>("spline: an axis of the result cannot be {} long", length);
  return static_cast<std::int64_t>(length);
}

} // namespace

Array map_coordinates(const Array& a, const Array& coordinates, const SplineOptions& options) {
  const Caller caller("map_coordinates");
  require_real(coordinates);
  if (coordinates.ndim() < 2 || coordinates.shape(0) != a.ndim())
    fail<ValueError>("map_coordinates: needs coordinates for each of {} axes, not shape {}",
                     a.ndim(), coordinates.shape());
  const std::vector<Array> axes = unstack(coordinates);
  return Resampler(a, options).at({axes.begin(), axes.end()}, axes[0].shape());
}

Array affine_transform(const Array& a, const std::vector<double>& matrix,
                       const std::vector<double>& offset, const Shape& shape,
                       const SplineOptions& options) {
  const Caller caller("affine_transform");
  core::check_shape("affine_transform", shape);
  if (matrix.size() != rank_of(a) * shape.size())
    fail<ValueError>("affine_transform: needs a matrix of {} by {} numbers, not {}", a.ndim(),
                     shape.size(), matrix.size());
  Coordinates coordinates;
  auto factor = matrix.begin();
  for (const double start : for_each_axis(offset, a, "the offset")) {
    Array x = full({}, start, a.queue());
    for (std::size_t axis = 0; axis < shape.size(); ++axis, ++factor) {
      if (*factor != 0) x = x + steps_along(a, shape, axis) * *factor;
    }
    coordinates.emplace_back(x);
  }
  return Resampler(a, options).at(coordinates, shape);
}

Array shift(const Array& a, const std::vector<double>& distances, const SplineOptions& options) {
  const Caller caller("shift");
  Coordinates coordinates;
  for (const double distance : for_each_axis(distances, a, "the shift"))
    coordinates.emplace_back(steps_along(a, a.shape(), coordinates.size()) - distance);
  return Resampler(a, options).at(coordinates, a.shape());
}

Array zoom(const Array& a, const std::vector<double>& factors, bool grid_mode,
           const SplineOptions& options) {
  const Caller caller("zoom");
  Shape shape;
  for (const double factor : for_each_axis(factors, a, "the zoom"))
    shape.push_back(extent_of(std::nearbyint(factor * static_cast<double>(a.shape(shape.size())))));
  core::check_shape("zoom", shape);
  Coordinates coordinates;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    const auto from = static_cast<double>(a.shape(axis));
    const auto to = static_cast<double>(shape[axis]);
    const Array i = steps_along(a, shape, axis);
    // Rounding must not push the last point outside the image.
    coordinates.emplace_back(grid_mode
                                 ? (i + 0.5) * (from / to) - 0.5
                                 : minimum(i * ((from - 1) / std::max(to - 1, 1.0)), from - 1));
  }
  return Resampler(a, options).at(coordinates, shape);
}

Array rotate(const Array& a, double degrees, const Dims& axes, bool reshape,
             const SplineOptions& options) {
  const Caller caller("rotate");
  const Dims plane = axes_of(a, axes);
  if (plane.size() != 2) fail<ValueError>("rotate: needs two axes, not {}", axes);
  const std::size_t down = axis_of(a, std::min(plane[0], plane[1]));
  const std::size_t across = axis_of(a, std::max(plane[0], plane[1]));
  const auto [cosine, sine] = cosine_and_sine(degrees);
  const auto height = static_cast<double>(a.shape(down));
  const auto width = static_cast<double>(a.shape(across));
  Shape shape = a.shape();
  if (reshape) {
    shape[down] = extent_of(std::abs(cosine) * height + std::abs(sine) * width + 0.5);
    shape[across] = extent_of(std::abs(sine) * height + std::abs(cosine) * width + 0.5);
  }
  const Array y = steps_along(a, shape, down) - static_cast<double>(shape[down] - 1) / 2;
  const Array x = steps_along(a, shape, across) - static_cast<double>(shape[across] - 1) / 2;
  Coordinates coordinates(shape.size());
  coordinates[down] = cosine * y + sine * x + (height - 1) / 2;
  coordinates[across] = cosine * x - sine * y + (width - 1) / 2;
  return Resampler(a, options).at(coordinates, shape);
}

} // namespace claret::ndimage
