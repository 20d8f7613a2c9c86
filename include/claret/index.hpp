// What can stand between the parentheses of a(...).
#pragma once

#include <claret/shape.hpp>

#include <optional>
#include <variant>
#include <vector>

namespace claret {

/// An integer of any type, or {} for "not given".
struct OptionalInt : std::optional<std::int64_t> {
  constexpr OptionalInt() = default;
  /// Converts implicitly from any integer type.
  constexpr OptionalInt(Integer auto integer) : optional(Int(integer).value) {}
};

/// Python's start:stop:step.
struct Slice {
  OptionalInt start{};
  OptionalInt stop{};
  OptionalInt step{};
};

/// Returns the slice of a whole axis, which is Python's `:`.
constexpr Slice slice() {
  return {};
}

/// Returns Python's `:stop`.
constexpr Slice slice(OptionalInt stop) {
  return {.stop = stop};
}

/// Returns Python's `start:stop:step`. Write {} for a part that is left out.
constexpr Slice slice(OptionalInt start, OptionalInt stop, OptionalInt step = {}) {
  return {start, stop, step};
}

/// The type of newaxis.
struct NewAxis {};
/// The type of ellipsis.
struct Ellipsis {};

/// Inserts an axis of extent 1.
inline constexpr NewAxis newaxis;
/// Stands for all the axes that the other indices leave out.
inline constexpr Ellipsis ellipsis;

/// One entry of an index list.
using Index = std::variant<Int, Slice, NewAxis, Ellipsis>;

/// An integer array on the host, as an index. Unlike one on a device, it is checked at once.
struct IndexList {
  /// Copies a container of integers as a 1-d list.
  template <IntegerRange R>
  IndexList(const R& range) {
    for (const Int index : range) items.push_back(index.value);
    shape = items.size();
  }

  /// In row-major order.
  std::vector<std::int64_t> items;
  Shape shape;
};

} // namespace claret
