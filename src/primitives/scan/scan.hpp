// The launches of a scan, which other primitives use too.
#pragma once

#include "primitives/handwritten.hpp"

namespace claret::primitives {

/// A scan along the middle axis of (rows, length, inner) items.
struct ScanJob {
  core::Combiner combine;
  Type type;
  std::int64_t rows;
  std::int64_t length;
  std::int64_t inner;
  Coverage coverage = Coverage::Inclusive;
  /// Whether the output holds the items at first. Only an inclusive scan allows that.
  bool in_place = false;
};

/// The results go to `output`, or else to the invocation's store function.
void plan_scan(Invocation& invocation, const ScanJob& job, const plan::Input& items,
               std::optional<Memory> output);

} // namespace claret::primitives
