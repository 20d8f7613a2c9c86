// Host memory, as uploads and downloads take it.
#pragma once

#include <claret/error.hpp>
#include <claret/shape.hpp>

#include <cstddef>
#include <cstdint>
#include <iterator>
#include <span>

namespace claret {

/// Items in host memory: a std::vector, std::array, std::span or C array, or another library's
/// object with data() and size(), such as an Eigen matrix or a row or block of one.
template <class R, class Void = const void>
concept HostRange = requires(R& range) {
  requires Storable<std::remove_cvref_t<decltype(*std::data(range))>>;
  requires std::convertible_to<decltype(std::data(range)), Void*>;
  std::size(range);
};

/// A std::mdspan, or the class of its reference implementation, over ordinary memory.
template <class M, class Void = const void>
concept HostMdspan = Storable<typename M::value_type> && M::is_always_strided() &&
    std::same_as<typename M::data_handle_type, typename M::element_type*> &&
    std::same_as<typename M::reference, typename M::element_type&> &&
    std::convertible_to<typename M::data_handle_type, Void*>;

/// A HostRange that is a temporary, whose items would be freed before an asynchronous transfer
/// ends.
template <class R>
concept TemporaryRange =
    HostRange<R> && !std::is_reference_v<R> && !std::ranges::enable_borrowed_range<R>;

namespace detail {

/// Where the items of a range lie, counted in items from its data(). They are taken in row-major
/// order of the extents. With no extents, all lie side by side.
struct HostStrides {
  std::ptrdiff_t first = 0;
  Dims extents{};
  Dims steps{};
};

/// A view's data() and size() do not say that it has gaps, but its iterators give that away.
template <class Iterator, class T>
HostStrides strides_from(Iterator item, const T* data, std::ptrdiff_t count) {
  std::ptrdiff_t first = 0;
  std::ptrdiff_t step = 1;
  bool is_even = true;
  bool is_packed = true;
  for (std::ptrdiff_t k = 0; k < count; ++k, ++item) {
    const auto bytes =
        reinterpret_cast<std::intptr_t>(&*item) - reinterpret_cast<std::intptr_t>(data);
    const std::ptrdiff_t at = bytes / std::ptrdiff_t{sizeof(T)};
    if (k == 0) first = at;
    if (k == 1) step = at - first;
    is_even = is_even && at == first + k * step;
    is_packed = is_packed && at >= 0 && at < count;
  }
  if (is_packed && (!is_even || step == 1)) return {};
  if (is_even) return {first, count, step};
  throw ValueError("host memory: the range's items are not evenly spaced; copy them to a vector");
}

template <class R>
HostStrides strides_of(R& range) {
  using Pointer = decltype(std::data(range));
  if constexpr (requires { range.innerStride() + range.outerStride() + range.innerSize(); }) {
    const auto run = range.innerSize();
    const bool has_gaps = run != range.size() && range.outerStride() != run;
    if (range.size() > 1 && (range.innerStride() != 1 || has_gaps))
      return {0, {range.size() / run, run}, {range.outerStride(), range.innerStride()}};
  } else if constexpr (requires { Pointer{&*std::begin(range)}; }) {
    if constexpr (!std::contiguous_iterator<decltype(std::begin(range))>)
      return strides_from(std::begin(range), std::data(range), std::ssize(range));
  }
  return {};
}

} // namespace detail

/// Host memory described at run time. Any HostRange or HostMdspan converts to one. A range's items
/// are taken in the order in which they are stored, and an mdspan's by their indices. Those with
/// gaps between them go through a packed copy.
template <class Void>
struct HostSpan {
  /// Describes `count` contiguous items of a dtype.
  HostSpan(Void* first, std::size_t count, DType type) : data(first), size(count), dtype(type) {}

  /// Describes the items of a range or of an mdspan, without copying them.
  template <HostRange<Void> R>
  HostSpan(R&& range) // NOLINT(bugprone-forwarding-reference-overload): a HostSpan is no HostRange
      : data(std::data(range)), size(static_cast<std::size_t>(std::size(range))),
        dtype(dtype_of<std::remove_cvref_t<decltype(*std::data(range))>>()),
        strides(detail::strides_of(range)) {}
  template <HostMdspan<Void> M>
  HostSpan(const M& view) : HostSpan(view.data_handle(), 1, dtype_of<typename M::value_type>()) {
    Dims steps;
    bool is_packed = true;
    if constexpr (M::rank() > 0) {
      shape.resize(M::rank());
      steps.resize(M::rank());
      for (std::size_t axis = M::rank(); axis-- > 0;) {
        shape[axis] = Int(view.extent(axis)).value;
        steps[axis] = Int(view.stride(axis)).value;
        is_packed = is_packed && (shape[axis] == 1 || steps[axis] == Int(size).value);
        size *= static_cast<std::size_t>(shape[axis]);
      }
    }
    if (!is_packed && size > 0) strides = {0, shape, steps};
  }

  /// Returns whether the items lie side by side, with no gaps.
  bool is_contiguous() const { return strides.extents.empty(); }

  Void* data;
  std::size_t size;
  DType dtype;
  /// The extents of an mdspan. If there are several, an array must have them too.
  Shape shape{};
  detail::HostStrides strides{};
};

/// Host memory that an upload reads.
using HostSource = HostSpan<const void>;
/// Host memory that a download writes.
using HostTarget = HostSpan<void>;

} // namespace claret
