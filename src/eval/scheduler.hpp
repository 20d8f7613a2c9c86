// Decides how a fused kernel is spread over lanes, work-items and launches.
#pragma once

#include "eval/fusion.hpp"
#include "eval/traits.hpp"

#include <vector>

namespace claret::evaluation {

/// The values of the parameters that codegen::Role describes, and the size of the launch.
struct Geometry {
  std::int64_t rows = 1;
  std::int64_t steps = 1;
  std::int64_t part_steps = 0;
  std::int64_t span = 1;
  std::int64_t team = 1;
  bool aligned = false;
  std::int64_t work_items = 0;
};

/// One kernel launch, complete but for the buffers of the nodes that it writes.
struct Launch {
  codegen::KernelSpec spec;
  Geometry geometry;
  Shape extents;
  /// These three are parallel to the spec's accesses, instructions and buffers.
  std::vector<Walk> walks;
  std::vector<const graph::Node*> constants;
  std::vector<graph::Node*> buffers;

  /// Whether a device that allows this many bytes of arguments can take its own.
  bool fits(std::int64_t argument_bytes) const;
};

struct Launches {
  std::vector<Launch> list;
  /// Partial results, passed from the first launch to the second.
  std::vector<graph::NodePtr> scratch;
};

/// One launch, or two for a reduction with too few rows to fill the device. None if it has too
/// few rows but cannot be split, since its columns are passed over again after a reduction.
Launches schedule(Fusion fusion, const Traits& traits);

} // namespace claret::evaluation
