#include "ops/fft/extents.hpp"

#include "ops/manipulation/padding.hpp"

#include <bit>

namespace claret::fft {

using namespace ops;

namespace {

Extent extent_of(const Array& a, Int axis, OptionalInt n, Given given) {
  const std::int64_t own = a.shape(axis);
  return {axis_of(a, axis),
          checked_length(n.value_or(given == Given::Whole ? own : 2 * (own - 1)))};
}

/// The odd numbers up to `most` that have no prime factor above 11, or above 5.
std::vector<std::int64_t> odd_fast_lengths(std::int64_t most, bool real) {
  std::vector<std::int64_t> lengths{1};
  for (const std::int64_t prime : {3, 5, 7, 11}) {
    if (real && prime > 5) break;
    for (std::size_t k = 0; k < lengths.size(); ++k) {
      if (lengths[k] <= most / prime) lengths.push_back(lengths[k] * prime);
    }
  }
  return lengths;
}

void check_target(const char* name, Int target) {
  if (target.value < 0 || target.value > INT64_MAX / 8)
    fail<ValueError>("{}: the length must be from 0 up and below 2^60, not {}", name, target.value);
}

} // namespace

Extents extents_of(const Array& a, const Options& options, Given given) {
  return {extent_of(a, options.axis, options.n, given)};
}

Extents extents_of(const Array& a, const OptionsN& options, Given given) {
  Dims axes = options.axes.is_all() ? axes_of(a, options.axes) : options.axes.list();
  if (options.s && options.axes.is_all() && options.s->size() < axes.size()) {
    axes = core::part(axes, axes.size() - options.s->size(), axes.size());
  }
  if (options.s && options.s->size() != axes.size())
    fail<ValueError>("fft: lengths {} do not match axes {}", *options.s, axes);
  Extents list;
  for (std::size_t k = 0; k < axes.size(); ++k) {
    OptionalInt n;
    if (options.s) n = (*options.s)[k] == -1 ? a.shape(axes[k]) : (*options.s)[k];
    list.push_back(extent_of(a, axes[k], n, k + 1 == axes.size() ? given : Given::Whole));
  }
  return list;
}

std::int64_t checked_length(std::int64_t n) {
  if (n < 1) fail<ValueError>("fft: cannot transform {} points", n);
  core::check_shape("fft", n);
  return n;
}

Array resized(const Array& a, const Extent& extent) {
  const std::int64_t missing = extent.length - a.shape(extent.axis);
  return missing > 0 ? pad_along(a, extent.axis, 0, missing)
                     : along(a, extent.axis, slice(extent.length));
}

std::int64_t next_fast_len(Int target, bool real) {
  check_target("next_fast_len", target);
  std::int64_t least = 2 * target.value;
  for (std::int64_t length : odd_fast_lengths(least, real)) {
    while (length < target.value) length *= 2;
    least = std::min(least, length);
  }
  return least;
}

std::int64_t prev_fast_len(Int target, bool real) {
  check_target("prev_fast_len", target);
  std::int64_t greatest = 0;
  for (const std::int64_t odd : odd_fast_lengths(target.value, real)) {
    const std::uint64_t power = std::bit_floor(static_cast<std::uint64_t>(target.value / odd));
    greatest = std::max(greatest, odd * static_cast<std::int64_t>(power));
  }
  return greatest;
}

} // namespace claret::fft
