// Host items that do not lie side by side in row-major order.
#pragma once

#include "core/layout.hpp"

#include <claret/host.hpp>

#include <cstring>
#include <optional>
#include <vector>

namespace claret::ops {

/// The transpose of an mdspan whose items lie in column-major order, which needs no packing.
template <class Void>
std::optional<HostSpan<Void>> contiguous_transpose(const HostSpan<Void>& host) {
  const core::Layout layout{.shape = host.shape, .strides = host.strides.steps};
  if (host.shape.size() < 2 || host.is_contiguous() || !layout.is_contiguous(Order::F))
    return std::nullopt;
  HostSpan<Void> transpose(host.data, host.size, host.dtype);
  transpose.shape = core::reversed(host.shape);
  return transpose;
}

/// A contiguous copy of host items that have gaps between them.
template <class Void>
class Packed {
public:
  explicit Packed(const HostSpan<Void>& host)
      : host_(host), itemsize_(static_cast<std::size_t>(host.dtype.itemsize())),
        bytes_(host.size * itemsize_) {
    for_each_run([](std::byte* own, Void* theirs, std::size_t n) { std::memcpy(own, theirs, n); });
  }

  HostSpan<Void> span() {
    HostSpan<Void> packed(bytes_.data(), host_.size, host_.dtype);
    packed.shape = host_.shape;
    return packed;
  }

  void copy_back() {
    for_each_run([](std::byte* own, Void* theirs, std::size_t n) { std::memcpy(theirs, own, n); });
  }

private:
  /// Calls copy(own bytes, host's bytes, count) for each row that is contiguous, or else each item.
  template <class Copy>
  void for_each_run(const Copy& copy) {
    using Byte = std::conditional_t<std::is_const_v<Void>, const std::byte, std::byte>;
    const auto& [first, extents, steps] = host_.strides;
    const bool has_rows = steps.back() == 1;
    const std::size_t run = itemsize_ * static_cast<std::size_t>(has_rows ? extents.back() : 1);
    Dims position = core::filled(extents.size() - (has_rows ? 1 : 0), 0);
    std::ptrdiff_t at = first;
    for (std::size_t done = 0; done < bytes_.size(); done += run) {
      copy(&bytes_[done], static_cast<Byte*>(host_.data) + at * host_.dtype.itemsize(), run);
      for (std::size_t axis = position.size(); axis-- > 0;) {
        at += steps[axis];
        if (++position[axis] < extents[axis]) break;
        at -= steps[axis] * std::exchange(position[axis], 0);
      }
    }
  }

  HostSpan<Void> host_;
  std::size_t itemsize_;
  std::vector<std::byte> bytes_;
};

} // namespace claret::ops
