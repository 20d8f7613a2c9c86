// Sorts the arrays that a compiled function is given into the inputs of its tape.
#pragma once

#include "ops/state.hpp"

namespace claret::transform {

/// The stretch of one storage that some of the arrays lie in. A recording knows nothing of the rest
/// of the storage, so the rows of a matrix can all use one recording.
struct Span {
  graph::Storage* storage;
  /// In bytes. Both are multiples of the largest item.
  std::int64_t begin;
  std::int64_t end;
  std::int64_t largest_item;
  /// The first of the arrays.
  std::size_t first;

  /// An array's layout, counted from the start of the span.
  core::Layout layout_of(const ops::ArrayState& array) const;
};

struct Inputs {
  explicit Inputs(std::span<const Array> arrays);

  std::vector<Span> spans;
  /// For each array, its span. An empty array has none.
  std::vector<std::optional<std::size_t>> span_of;
};

/// All about a call that a recording depends on, apart from the values of its numbers.
struct CallKey {
  CallKey() = default;
  CallKey(std::span<const Array> arrays, std::size_t numbers, std::string rest,
          const Inputs& inputs);

  bool operator==(const CallKey&) const = default;

  std::vector<std::int64_t> words;
  std::string form;
};

} // namespace claret::transform
