// The launches of a sort, which a scatter uses too, and its keys, which a selection does.
#pragma once

#include "primitives/handwritten.hpp"

namespace claret::primitives {

inline constexpr std::int64_t digit_bits = 8;
inline constexpr std::int64_t digits = 1 << digit_bits;

/// For a source that starts with keys.cl, and orders items of this type.
codegen::HandwrittenSpec spec_with_keys(const char* source, Type type, bool descending);

struct SortJob {
  std::int64_t rows;
  std::int64_t length;
  /// The type in which the kernels count, and give the order.
  Type index;
  bool descending = false;
  bool with_order = false;
  /// If given, the items are unsigned and below this.
  std::optional<std::int64_t> bound{};
};

struct SortBuffers {
  std::optional<Memory> items;
  std::optional<Memory> order;
};

/// The least index type that a job can have.
Type sort_index_type(const plan::Traits& traits, std::int64_t rows, std::int64_t length);

/// If `output` has neither buffer, the invocation's store function gets the order, or the items if
/// the job is without order.
void plan_sort(Invocation& invocation, const SortJob& job, const plan::Input& items,
               const SortBuffers& output);

} // namespace claret::primitives
