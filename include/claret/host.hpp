// Host memory, as uploads and downloads take it.
#pragma once

#include <claret/dtype.hpp>
#include <claret/error.hpp>

#include <cstddef>
#include <cstdint>
#include <iterator>
#include <span>

namespace claret {

/// Items in host memory: a std::vector, std::array, std::span or C array, or another library's
/// object with data() and size(), such as an Eigen matrix or a row or block of one.
template <class R, class Void = const void>
concept HostRange = requires(R& range) {
  requires HostItem<std::remove_cvref_t<decltype(*std::data(range))>>;
  requires std::convertible_to<decltype(std::data(range)), Void*>;
  std::size(range);
};

/// A HostRange that is a temporary, whose items would be freed before an asynchronous transfer
/// ends.
template <class R>
concept TemporaryRange =
    HostRange<R> && !std::is_reference_v<R> && !std::ranges::enable_borrowed_range<R>;

namespace detail {

/// Where a HostRange's items lie, counted in items from its data(). They come in runs of equal
/// length, and a length of 0 means that all lie side by side.
struct HostStrides {
  std::ptrdiff_t first = 0;
  std::ptrdiff_t run_length = 0;
  std::ptrdiff_t within_run = 1;
  std::ptrdiff_t between_runs = 0;
};

/// A view's data() and size() do not say that it has gaps, but its iterators give that away.
template <class Iterator, class T>
HostStrides strides_from(Iterator item, const T* data, std::ptrdiff_t count) {
  HostStrides strides{.run_length = count};
  bool is_even = true;
  bool is_packed = true;
  for (std::ptrdiff_t k = 0; k < count; ++k, ++item) {
    const auto bytes =
        reinterpret_cast<std::intptr_t>(&*item) - reinterpret_cast<std::intptr_t>(data);
    const std::ptrdiff_t at = bytes / std::ptrdiff_t{sizeof(T)};
    if (k == 0) strides.first = at;
    if (k == 1) strides.within_run = at - strides.first;
    is_even = is_even && at == strides.first + k * strides.within_run;
    is_packed = is_packed && at >= 0 && at < count;
  }
  if (is_packed && (!is_even || strides.within_run == 1)) return {};
  if (is_even) return strides;
  throw ValueError("host memory: the range's items are not evenly spaced; copy them to a vector");
}

template <class R>
HostStrides strides_of(R& range) {
  using Pointer = decltype(std::data(range));
  if constexpr (requires { range.innerStride() + range.outerStride() + range.innerSize(); }) {
    const HostStrides eigen{0, range.innerSize(), range.innerStride(), range.outerStride()};
    const bool is_one_run = eigen.run_length == range.size();
    const bool has_gaps = !is_one_run && eigen.between_runs != eigen.run_length;
    return range.size() > 1 && (eigen.within_run != 1 || has_gaps) ? eigen : HostStrides();
  } else if constexpr (requires { Pointer{&*std::begin(range)}; }) {
    if constexpr (!std::contiguous_iterator<decltype(std::begin(range))>)
      return strides_from(std::begin(range), std::data(range), std::ssize(range));
  }
  return {};
}

} // namespace detail

/// Host memory described at run time. Any HostRange converts to one. Items are taken in the order
/// in which they are stored, and those with gaps between them go through a packed copy.
template <class Void>
struct HostSpan {
  /// Describes `count` contiguous items of a dtype.
  HostSpan(Void* first, std::size_t count, DType type) : data(first), size(count), dtype(type) {}

  /// Describes the items of a range, without copying them.
  template <HostRange<Void> R>
  HostSpan(R&& range) // NOLINT(bugprone-forwarding-reference-overload): a HostSpan is no HostRange
      : data(std::data(range)), size(static_cast<std::size_t>(std::size(range))),
        dtype(dtype_of<std::remove_cvref_t<decltype(*std::data(range))>>()),
        strides(detail::strides_of(range)) {}

  /// Returns whether the items lie side by side, with no gaps.
  bool is_contiguous() const { return strides.run_length == 0; }

  Void* data;
  std::size_t size;
  DType dtype;
  detail::HostStrides strides{};
};

/// Host memory that an upload reads.
using HostSource = HostSpan<const void>;
/// Host memory that a download writes.
using HostTarget = HostSpan<void>;

} // namespace claret
