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
  constexpr OptionalInt(Integer auto integer) : optional(Int(integer).value) {}
};

/// Python's start:stop:step.
struct Slice {
  OptionalInt start{};
  OptionalInt stop{};
  OptionalInt step{};
};

/// `:`
constexpr Slice slice() {
  return {};
}

/// `:stop`, as Python's slice(stop).
constexpr Slice slice(OptionalInt stop) {
  return {.stop = stop};
}

/// `start:stop:step`; write {} for a part that is left out.
constexpr Slice slice(OptionalInt start, OptionalInt stop, OptionalInt step = {}) {
  return {start, stop, step};
}

struct NewAxis {};
struct Ellipsis {};

/// Inserts an axis of extent 1.
inline constexpr NewAxis newaxis;
/// Stands for all the axes that the other indices leave out.
inline constexpr Ellipsis ellipsis;

/// One entry of an index list.
using Index = std::variant<Int, Slice, NewAxis, Ellipsis>;

/// An integer array on the host, as an index. Unlike one on a device, it is checked at once.
struct IndexList {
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
