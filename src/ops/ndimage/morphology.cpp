// The morphology that is made of grey erosions and dilations.

#include "ops/ndimage/windows.hpp"
#include "plan/tuning.hpp"

namespace claret::ndimage {

using namespace ops;

namespace {

/// grey_erosion or grey_dilation.
using GreyFilter = decltype(&grey_erosion);

/// The options for a first filter, whose result keeps the image's dtype.
FilterOptions without_dtype(FilterOptions options) {
  options.dtype.reset();
  return options;
}

/// a - b in the dtype that the options ask for. Bools give whether they differ.
Array difference(const Array& a, const Array& b, const FilterOptions& options) {
  const bool are_bools = a.dtype() == bool_ && b.dtype() == bool_;
  return as(are_bools ? a ^ b : a - b, options.dtype.value_or(a.dtype()));
}

Array repeat_binary(const Array& a, const BinaryOptions& options, GreyFilter filter) {
  const Footprint structure = options.structure.value_or(generate_binary_structure(a.ndim()));
  const FilterOptions edges{{Mode::Constant}, options.border_value ? 1.0 : 0.0, options.origin};
  const auto step = [&](const Array& image) {
    const Array next = filter(image, structure, {}, edges);
    return options.mask ? where(broadcast_to(*options.mask, a.shape()), next, image) : next;
  };
  Array image = a != 0;
  if (options.iterations.value >= 1) {
    const bool can_wait = !is_for_replay();
    for (std::int64_t k = 0; k < options.iterations.value; ++k) {
      const Array before = std::exchange(image, step(image));
      const bool looks = can_wait && k >= plan::tuning::most_blind_steps &&
                         k % plan::tuning::steps_between_waits == 0;
      if (looks && array_equal(image, before)) break;
    }
    return image;
  }
  // Without its centre, a structure could move a pattern to and fro for ever.
  const Window window = Window::centred(a, structure.shape, edges);
  std::int64_t centre = 0;
  for (std::size_t axis = 0; axis < rank_of(a); ++axis)
    centre = centre * window.size[axis] + window.lead[axis];
  if (!structure.mask.empty() && !structure.mask.at(static_cast<std::size_t>(centre)))
    fail<ValueError>("filter: iterations below 1 need a structure that has its own centre");
  for (;;) {
    const Array before = image;
    for (int k = 0; k < plan::tuning::steps_between_waits; ++k) image = step(image);
    if (array_equal(image, before)) return image;
  }
}

} // namespace

Array grey_opening(const Array& a, const Footprint& footprint, const std::optional<Array>& heights,
                   const FilterOptions& options) {
  const Caller caller("grey_opening");
  const Array eroded = grey_erosion(a, footprint, heights, without_dtype(options));
  return grey_dilation(eroded, footprint, heights, options);
}

Array grey_closing(const Array& a, const Footprint& footprint, const std::optional<Array>& heights,
                   const FilterOptions& options) {
  const Caller caller("grey_closing");
  const Array dilated = grey_dilation(a, footprint, heights, without_dtype(options));
  return grey_erosion(dilated, footprint, heights, options);
}

Array white_tophat(const Array& a, const Footprint& footprint, const std::optional<Array>& heights,
                   const FilterOptions& options) {
  const Caller caller("white_tophat");
  return difference(a, grey_opening(a, footprint, heights, options), options);
}

Array black_tophat(const Array& a, const Footprint& footprint, const std::optional<Array>& heights,
                   const FilterOptions& options) {
  const Caller caller("black_tophat");
  return difference(grey_closing(a, footprint, heights, options), a, options);
}

Array morphological_gradient(const Array& a, const Footprint& footprint,
                             const std::optional<Array>& heights, const FilterOptions& options) {
  const Caller caller("morphological_gradient");
  return difference(grey_dilation(a, footprint, heights, without_dtype(options)),
                    grey_erosion(a, footprint, heights, options), options);
}

Array morphological_laplace(const Array& a, const Footprint& footprint,
                            const std::optional<Array>& heights, const FilterOptions& options) {
  const Caller caller("morphological_laplace");
  const Array both = grey_dilation(a, footprint, heights, without_dtype(options)) +
                     grey_erosion(a, footprint, heights, options);
  return as(both - a - a, options.dtype.value_or(a.dtype()));
}

Footprint generate_binary_structure(Int rank, Int connectivity) {
  if (rank.value < 0 || rank.value > 12)
    fail<ValueError>("generate_binary_structure: the rank must be from 0 to 12, not {}",
                     rank.value);
  Footprint box(core::filled(static_cast<std::size_t>(rank.value), 3));
  for (std::int64_t k = 0; k < core::product(box.shape); ++k) {
    const std::int64_t away = rank.value - std::ranges::count(core::unravel(k, box.shape), 1);
    box.mask.push_back(away <= std::max<std::int64_t>(connectivity.value, 1));
  }
  return box;
}

Array binary_erosion(const Array& a, const BinaryOptions& options) {
  const Caller caller("binary_erosion");
  return repeat_binary(a, options, grey_erosion);
}

Array binary_dilation(const Array& a, const BinaryOptions& options) {
  const Caller caller("binary_dilation");
  return repeat_binary(a, options, grey_dilation);
}

Array binary_opening(const Array& a, const BinaryOptions& options) {
  const Caller caller("binary_opening");
  return binary_dilation(binary_erosion(a, options), options);
}

Array binary_closing(const Array& a, const BinaryOptions& options) {
  const Caller caller("binary_closing");
  return binary_erosion(binary_dilation(a, options), options);
}

Array binary_fill_holes(const Array& a, const std::optional<Footprint>& structure,
                        const Dims& origin) {
  const Caller caller("binary_fill_holes");
  // The outside grows in from the border, through the zeros, until it can grow no more.
  const Array background = a == 0;
  return !binary_dilation(zeros_like(background), {.structure = structure,
                                                   .iterations = -1,
                                                   .mask = background,
                                                   .border_value = true,
                                                   .origin = origin});
}

} // namespace claret::ndimage
