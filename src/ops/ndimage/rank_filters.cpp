// Filters that pick one of the neighbours.

#include "ops/ndimage/windows.hpp"

#include <cmath>

namespace claret::ndimage {

using namespace ops;

namespace {

/// An image, and the neighbours that a footprint chooses around each of its items.
struct Neighbourhood {
  Neighbourhood(const Array& image, const Footprint& footprint, const FilterOptions& options)
      : a(image), window(Window::centred(image, footprint.shape, options)), mask(footprint.mask),
        count(mask.empty() ? core::product(window.size) : std::ranges::count(mask, true)),
        dtype(image.dtype()) {
    require_real(a);
    if ((!mask.empty() && std::ssize(mask) != core::product(window.size)) || count == 0)
      fail<ValueError>("filter: the footprint must have its shape {}, and choose an item",
                       window.size);
    if (count == std::ssize(mask)) mask.clear();
    if (dtype.kind() == Kind::Real) return;
    // A constant that the items cannot hold must still be compared with them.
    const IntegerInfo range = dtype == bool_ ? IntegerInfo{1, 1, 0, bool_} : iinfo(dtype);
    const double cval = options.cval;
    if (cval == std::trunc(cval) && cval >= static_cast<double>(range.min) &&
        cval < static_cast<double>(range.max) + 1)
      return;
    if (std::ranges::any_of(window.modes, is_constant)) dtype = a.queue().default_float();
  }

  /// Replaces the neighbours that the footprint leaves out.
  Array masked(const Neighbours& neighbours, Array values, const Operand& others) const {
    if (mask.empty()) return values;
    return where(neighbours.spread(to_device(mask, a.queue()).reshape(window.size)),
                 std::move(values), others);
  }

  /// The neighbours that the footprint chooses, one by one.
  std::vector<Array> chosen() const {
    const std::vector<Array> all = listed_neighbours(a, window, dtype);
    std::vector<Array> items;
    for (std::size_t k = 0; k < all.size(); ++k) {
      if (mask.empty() || mask[k]) items.push_back(all[k]);
    }
    return items;
  }

  Array a;
  Window window;
  std::vector<bool> mask;
  std::int64_t count;
  /// What the neighbours are compared as.
  DType dtype;
};

enum class End : std::uint8_t { Least, Greatest };

/// A value that loses every comparison.
Scalar loser(DType dtype, End end) {
  if (dtype == bool_) return end == End::Least;
  if (dtype.kind() == Kind::Real) return end == End::Least ? HUGE_VAL : -HUGE_VAL;
  return end == End::Least ? Scalar(iinfo(dtype).max) : Scalar(iinfo(dtype).min);
}

Array extreme_of(const std::vector<Array>& items, End end) {
  Array result = items.at(0).copy();
  for (std::size_t k = 1; k < items.size(); ++k)
    result = end == End::Least ? minimum(std::move(result), items[k])
                               : maximum(std::move(result), items[k]);
  return result;
}

Array extreme(const Neighbourhood& around, End end, const std::optional<Array>& heights = {}) {
  if (around.a.size() == 0) return around.a.copy();
  const auto reduce = [&](Array items, const Dims& axes) {
    return end == End::Least ? min(std::move(items), axes) : max(std::move(items), axes);
  };
  if (around.mask.empty() && !heights) {
    Array result = around.a.copy();
    for (std::size_t axis = 0; axis < rank_of(result); ++axis) {
      Window line = around.window.along(axis);
      line.shorten(result); // an extreme does not depend on how often it occurs
      if (line.is_small()) {
        result = extreme_of(listed_neighbours(result, line, around.dtype), end);
      } else {
        Neighbours neighbours(result, line, around.dtype);
        result = reduce(std::move(neighbours.items), neighbours.axes);
      }
    }
    return result;
  }
  if (around.window.is_small() && !heights) return extreme_of(around.chosen(), end);
  const DType dtype = heights ? filtered_as(around.a, around.dtype) : around.dtype;
  Neighbours neighbours(around.a, around.window, dtype);
  Array values = neighbours.items;
  if (heights) {
    if (heights->shape() != around.window.size)
      fail<ValueError>("filter: a structure of shape {} does not match the footprint's {}",
                       heights->shape(), around.window.size);
    const Array offsets = neighbours.spread(as(*heights, dtype));
    values = end == End::Least ? values - offsets : values + offsets;
  }
  return reduce(around.masked(neighbours, std::move(values), loser(dtype, end)), neighbours.axes);
}

/// Batcher's odd-even merge sort, which puts NaNs last. The comparisons that the result does not
/// need are never computed.
Array rank_by_network(const Neighbourhood& around, std::int64_t rank) {
  std::vector<Array> items = around.chosen();
  for (std::size_t run = 1; run < items.size(); run *= 2) {
    for (std::size_t gap = run; gap > 0; gap /= 2) {
      for (std::size_t low = gap % run; low + gap < items.size(); ++low) {
        const bool is_lower_half = (low - gap % run) / gap % 2 == 0;
        if (!is_lower_half || low / (2 * run) != (low + gap) / (2 * run)) continue;
        const Array least = fmin(items[low], items[low + gap]);
        // In this order, both choices make the same comparisons.
        items[low + gap] = maximum(items[low + gap], items[low]);
        items[low] = least;
      }
    }
  }
  return items.at(static_cast<std::size_t>(rank));
}

/// Finds the result a bit at a time from the top, by counting the neighbours below a candidate. So
/// a large window needs no more memory than a small one.
Array rank_by_counting(const Neighbourhood& around, std::int64_t rank) {
  const DType dtype = around.dtype == bool_ ? uint8 : around.dtype;
  const DType word(core::find_type(Kind::Unsigned, dtype.itemsize()).value());
  const std::uint64_t sign = std::uint64_t{1} << (8 * dtype.itemsize() - 1);
  // Keys are unsigned integers in the order of the values that they stand for.
  const auto value_of = [&](const Array& keys) {
    const Array bits = dtype.kind() == Kind::Unsigned ? keys
                       : dtype.kind() == Kind::Signed ? keys ^ sign
                                                      : where(keys >= sign, keys ^ sign, ~keys);
    return bits.view(dtype);
  };
  Window window = around.window;
  const std::optional<Array> repeats =
      around.mask.empty() ? window.shorten(around.a) : std::nullopt;
  const DType counter = around.count <= INT32_MAX ? int32 : int64;
  Array keys = zeros(around.a.shape(), word, around.a.queue());
  for (std::uint64_t bit = sign; bit != 0; bit /= 2) {
    const Neighbours neighbours(around.a, window, dtype);
    const Array candidate = expand_dims(value_of(keys | bit), neighbours.axes);
    // A candidate that is a NaN lies below all numbers or above them, as its sign says. No
    // neighbour that is a NaN lies below anything.
    const Array is_below = neighbours.items < candidate ||
                           (isnan(candidate) && !signbit(candidate) && !isnan(neighbours.items));
    const Array votes = repeats ? where(is_below, neighbours.spread(*repeats), 0)
                                : around.masked(neighbours, is_below, false);
    const Array below = sum(votes, neighbours.axes, {.dtype = counter});
    keys = where(below <= rank, keys | bit, keys);
    eval(keys);
  }
  return value_of(keys);
}

Array ranked(const Neighbourhood& around, std::int64_t rank) {
  if (rank < -around.count || rank >= around.count)
    fail<ValueError>("filter: the rank {} is out of range for {} neighbours", rank, around.count);
  if (rank < 0) rank += around.count;
  if (rank == 0 || rank == around.count - 1)
    return extreme(around, rank == 0 ? End::Least : End::Greatest);
  return around.window.is_small() ? rank_by_network(around, rank) : rank_by_counting(around, rank);
}

Array finished(const Array& result, const Array& a, const FilterOptions& options) {
  return as(result, options.dtype.value_or(a.dtype()));
}

Footprint reversed(Footprint footprint) {
  std::reverse(footprint.mask.begin(), footprint.mask.end());
  return footprint;
}

} // namespace

Array minimum_filter(const Array& a, const Footprint& footprint, const FilterOptions& options) {
  const Caller caller("minimum_filter");
  return finished(extreme({a, footprint, options}, End::Least), a, options);
}

Array maximum_filter(const Array& a, const Footprint& footprint, const FilterOptions& options) {
  const Caller caller("maximum_filter");
  return finished(extreme({a, footprint, options}, End::Greatest), a, options);
}

Array rank_filter(const Array& a, Int rank, const Footprint& footprint,
                  const FilterOptions& options) {
  const Caller caller("rank_filter");
  return finished(ranked({a, footprint, options}, rank.value), a, options);
}

Array median_filter(const Array& a, const Footprint& footprint, const FilterOptions& options) {
  const Caller caller("median_filter");
  const Neighbourhood around(a, footprint, options);
  return finished(ranked(around, around.count / 2), a, options);
}

Array percentile_filter(const Array& a, double percentage, const Footprint& footprint,
                        const FilterOptions& options) {
  const Caller caller("percentile_filter");
  if (!(std::fabs(percentage) <= 100))
    fail<ValueError>("percentile_filter: the percentile {} is not within 100 of 0", percentage);
  const Neighbourhood around(a, footprint, options);
  const double from_zero = percentage < 0 ? percentage + 100 : percentage;
  const auto rank = static_cast<std::int64_t>(static_cast<double>(around.count) * from_zero / 100);
  return finished(ranked(around, std::min(rank, around.count - 1)), a, options);
}

Array grey_erosion(const Array& a, const Footprint& footprint, const std::optional<Array>& heights,
                   const FilterOptions& options) {
  const Caller caller("grey_erosion");
  return finished(extreme({a, footprint, options}, End::Least, heights), a, options);
}

Array grey_dilation(const Array& a, const Footprint& footprint, const std::optional<Array>& heights,
                    const FilterOptions& options) {
  const Caller caller("grey_dilation");
  const Neighbourhood around(a, reversed(footprint), mirrored(a, footprint.shape, options));
  return finished(
      extreme(around, End::Greatest, heights ? std::optional(flip(*heights)) : std::nullopt), a,
      options);
}

} // namespace claret::ndimage
