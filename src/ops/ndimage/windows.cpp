#include "ops/ndimage/windows.hpp"
#include "ops/entries.hpp"

#include "ops/indexing/gather_scatter.hpp"
#include "ops/manipulation/padding.hpp"
#include "plan/tuning.hpp"

namespace claret::ops {
namespace {

/// The range of axes outside which the window is just the result's own item.
std::pair<std::size_t, std::size_t> moving_axes(const Array& a, const Window& window) {
  const auto stays = [&](std::size_t axis) {
    return window.size[axis] == 1 && window.lead[axis] == 0 && window.result[axis] == a.shape(axis);
  };
  std::size_t first = 0;
  std::size_t end = rank_of(a);
  while (first < end && stays(first)) ++first;
  while (first < end && stays(end - 1)) --end;
  return {first, end};
}

/// Gathers the items at place(axis) in each window. That is a number, or an array whose axes come
/// before the moving ones.
template <class Place>
Array gather_windows(const Array& a, const Window& window, DType dtype, const Place& place) {
  const auto [first, end] = moving_axes(a, window);
  if (first == end) return a.astype(dtype);
  AdvancedIndex picks{a, {}, first};
  std::optional<Array> is_outside;
  for (std::size_t axis = first; axis < end; ++axis) {
    const std::int64_t extent = a.shape(axis);
    const std::int64_t lead = window.lead[axis];
    const std::int64_t reach =
        std::max(lead, window.result[axis] + window.size[axis] - 1 - lead - extent);
    const Array i = positions(a.queue(), window.result[axis], end - axis) + (place(axis) - lead);
    picks.list.push_back(
        {axis, reach > 0 ? folded(i, extent, window.modes[axis], reach) : i, true});
    if (reach <= 0 || !is_constant(window.modes[axis])) continue;
    is_outside = is_outside ? *is_outside || i < 0 || i >= extent : i < 0 || i >= extent;
  }
  Array items = as(gather(std::move(picks)), dtype);
  if (!is_outside) return items;
  const Shape shape = core::joined(is_outside->shape(), core::filled(rank_of(a) - end, 1));
  return where(is_outside->reshape(shape), full({}, window.cval, dtype, a.queue()),
               std::move(items));
}

/// The image, continued as far as its windows reach.
Array padded_for(const Array& a, const Window& window, DType dtype) {
  const std::size_t rank = rank_of(a);
  Window covered{core::filled(rank, 1), window.lead, window.result, window.modes, window.cval};
  for (std::size_t axis = 0; axis < rank; ++axis) covered.result[axis] += window.size[axis] - 1;
  return neighbour(a, covered, core::filled(rank, 0), dtype);
}

} // namespace

Array filtered_along(const Array& padded, const Array& weights, std::size_t axis,
                     bool skips_zeros) {
  if (is_logging()) return logged("filter", filtered_along, padded, weights, axis, skips_zeros);
  Call call("filter", padded);
  return call.result(primitives::filter_along(site_of(call), call.capture(padded),
                                              call.capture(weights), axis, skips_zeros));
}

Mode mode_of(const PadOptions& padding) {
  if (!padding.odd) {
    switch (padding.mode) {
      case PadMode::Constant: return Mode::Constant;
      case PadMode::Edge: return Mode::Nearest;
      case PadMode::Reflect: return Mode::Mirror;
      case PadMode::Symmetric: return Mode::Reflect;
      case PadMode::Wrap: return Mode::Wrap;
      default: break;
    }
  }
  fail<ValueError>("filter: the boundary must be a constant, or repeat items");
}

Array folded(const Array& i, std::int64_t extent, Mode mode, std::int64_t reach) {
  // Within one extent of the edges no division is needed.
  const bool is_near = reach < extent;
  switch (mode) {
    case Mode::Reflect:
      return is_near ? minimum(maximum(i, -1 - i), 2 * extent - 1 - i)
                     : continued(i, extent, PadMode::Symmetric);
    case Mode::Mirror:
      return is_near ? minimum(abs(i), 2 * extent - 2 - i) : continued(i, extent, PadMode::Reflect);
    case Mode::Wrap:
    case Mode::GridWrap:
      return is_near ? where(i < 0, i + extent, where(i < extent, i, i - extent)) : i % extent;
    default: return clip(i, 0, extent - 1);
  }
}

Window Window::centred(const Array& a, const Dims& size, const ndimage::FilterOptions& options) {
  require_scalars(a);
  Window window{for_each_axis(size, a, "the size"), for_each_axis(options.origin, a, "the origin"),
                a.shape(), for_each_axis(options.modes, a, "the mode"), options.cval};
  core::check_shape(Caller::name_or("filter"), window.size);
  for (std::size_t axis = 0; axis < rank_of(a); ++axis) {
    const std::int64_t side = window.size[axis];
    std::int64_t& lead = window.lead[axis];
    if (side == 0) fail<ValueError>("filter: a window of size {} has no items", size);
    if (side == 1) lead = 0;
    if (lead < -(side / 2) || lead >= side - side / 2)
      fail<ValueError>("filter: the origin {} lies outside a window of size {}", options.origin,
                       size);
    lead += side / 2;
  }
  return window;
}

Window Window::along(std::size_t axis) const {
  Window own{core::filled(size.size(), 1), core::filled(size.size(), 0), result, modes, cval};
  own.size[axis] = size[axis];
  own.lead[axis] = lead[axis];
  return own;
}

bool Window::is_small() const {
  return core::product(result) == 0 || core::product(size) <= plan::tuning::most_written_neighbours;
}

std::optional<Array> Window::shorten(const Array& a) {
  if (is_small()) return std::nullopt;
  std::optional<Array> repeats;
  for (std::size_t axis = 0; axis < size.size(); ++axis) {
    const std::int64_t extent = a.shape(axis);
    if ((size[axis] - 1) / 2 <= extent) continue;
    const std::int64_t old_size = size[axis];
    const std::int64_t old_lead = lead[axis];
    const auto places = [&] {
      return positions(a.queue(), size[axis], size.size() - axis).astype(int64);
    };
    Array own;
    if (modes[axis] == Mode::Nearest || is_constant(modes[axis])) {
      // From any item, all the places that are an extent away or further hold the same value.
      const std::int64_t old_tail = old_size - 1 - old_lead;
      lead[axis] = std::min(old_lead, extent);
      const std::int64_t tail = std::min(old_tail, extent);
      size[axis] = lead[axis] + 1 + tail;
      own = 1 + (places() == 0) * (old_lead - lead[axis]) +
            (places() == size[axis] - 1) * (old_tail - tail);
    } else {
      const std::int64_t period =
          2 * (modes[axis] == Mode::Mirror && extent > 1 ? extent - 1 : extent);
      size[axis] = period;
      lead[axis] = old_lead % period;
      own = (places() < old_size % period).astype(int64) + old_size / period;
    }
    repeats = repeats ? *repeats * own : own;
  }
  if (!repeats) return std::nullopt;
  return broadcast_to(*repeats, size);
}

ndimage::FilterOptions mirrored(const Array& a, const Dims& size, ndimage::FilterOptions options) {
  const Dims sides = for_each_axis(size, a, "the size");
  options.origin = for_each_axis(options.origin, a, "the origin");
  for (std::size_t axis = 0; axis < sides.size(); ++axis)
    options.origin[axis] = sides[axis] % 2 - 1 - options.origin[axis];
  return options;
}

Array neighbour(const Array& a, const Window& window, const Dims& place, DType dtype) {
  if (a.size() == 0) return zeros(window.result, dtype, a.queue());
  // As a window of one item, it needs no indices along an axis on which it lies in the centre.
  Window single{core::filled(rank_of(a), 1), window.lead, window.result, window.modes, window.cval};
  for (std::size_t axis = 0; axis < rank_of(a); ++axis) single.lead[axis] -= place[axis];
  return gather_windows(a, single, dtype, [](std::size_t /*axis*/) { return std::int64_t{0}; });
}

std::vector<Array> listed_neighbours(const Array& a, const Window& window, DType dtype) {
  const Array padded = padded_for(a, window, dtype);
  std::vector<Array> neighbours;
  for (std::int64_t k = 0; k < core::product(window.size); ++k) {
    std::vector<Index> part;
    for (const std::int64_t first : core::unravel(k, window.size))
      part.emplace_back(slice(first, first + window.result[part.size()]));
    neighbours.push_back(padded.index(part));
  }
  return neighbours;
}

Neighbours::Neighbours(const Array& a, const Window& window, DType dtype) {
  const auto range = moving_axes(a, window);
  for (std::size_t axis = range.first; axis < range.second; ++axis) axes.push_back(Int(axis).value);
  items = gather_windows(a, window, dtype, [&](std::size_t axis) {
    return positions(a.queue(), window.size[axis], range.second - axis + axes.size());
  });
}

Array Neighbours::spread(const Array& per_place) const {
  Shape shape = core::filled(rank_of(items), 1);
  for (const std::int64_t axis : axes) shape[axis] = per_place.shape(axis);
  return per_place.reshape(shape);
}

Array weighted_sums(const Array& a, const Window& window, const Array& weights, bool skips_zeros) {
  const auto term = [&](const Array& items, const Array& factors) {
    return skips_zeros ? weigh(factors, items) : items * factors;
  };
  const Array factors = weights.ravel();
  if (const auto [axis, end] = moving_axes(a, window);
      factors.size() > plan::tuning::most_written_terms &&
      factors.size() <= plan::tuning::primitives::most_taps && end == axis + 1 && a.size() > 0 &&
      weights.dtype().lanes() == 1 &&
      primitives::has_filter_for(state(a).engine->traits(), weights.dtype().scalar_type(),
                                 window.result, axis)) {
    return filtered_along(padded_for(a, window, weights.dtype()), factors, axis, skips_zeros);
  }
  if (!window.is_small()) {
    const Neighbours neighbours(a, window, weights.dtype());
    return sum(term(neighbours.items, neighbours.spread(weights)), neighbours.axes,
               {.dtype = weights.dtype()});
  }
  const std::vector<Array> items = listed_neighbours(a, window, weights.dtype());
  Array total = term(items[0], factors(0));
  for (std::size_t k = 1; k < items.size(); ++k)
    total = std::move(total) + term(items[k], factors(k));
  return total;
}

Array truncated(const Array& values, DType dtype) {
  return dtype == bool_ && values.dtype().kind() == Kind::Real ? abs(values) >= 1
                                                               : as(values, dtype);
}

DType filtered_as(const Array& a, DType result) {
  const DType wide = a.queue().default_float();
  const DType of_result = result.kind() < Kind::Real ? wide : computed_as(result);
  return available(a, promote_types(a.dtype(), of_result).scalar_type());
}

} // namespace claret::ops
