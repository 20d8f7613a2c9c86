// The facts about a device that decisions depend on. Tests override them, so that one device can
// run every path.
#pragma once

#include "codegen/spec.hpp"

#include <claret/queue.hpp>

namespace claret::plan {

struct Traits {
  /// The device's own, then CLARET_TRAITS, then options.traits.
  Traits(const DeviceInfo& device, const QueueOptions& options);

  void limit_groups_to(std::int64_t work_items);

  codegen::Target target;
  bool gpu_schedule;
  Builds builds;
  bool interprets;
  /// Whether a kernel is built in the background as soon as it has been interpreted once.
  bool all_hot = false;
  bool wide_indices = false;
  /// Whether runs of small launches may share a launch, of a batch kernel or the interpreter.
  bool batches = true;
  /// Whether independent steps of a compiled function may share a joint kernel.
  bool joints = true;
  /// Whether runs of maps may share a pass over memory.
  bool passes = true;
  /// If not 0, they do so wherever they can, whatever it gains, in tiles whose sides are this long.
  std::int64_t pass_tile = 0;
  bool staged_transfers;
  /// Whether matrix products run in the host's BLAS, on mapped buffers.
  bool host_blas;
  /// Whether a kernel may declare all of local_memory_bytes. Most drivers keep a few for
  /// themselves.
  bool lends_all_local_memory;
  /// Whether float64 runs at about half the speed of float32, rather than at a small fraction.
  bool fast_doubles;
  std::int64_t compute_capability;
  std::int64_t compute_units;
  std::int64_t memory_bytes;
  std::int64_t local_memory_bytes;
  std::int64_t max_work_group_size;
  std::int64_t max_argument_bytes;
  std::int64_t max_depth;
  std::int64_t max_ops;
  std::int64_t max_pinned_bytes;
  /// The most work of one launch and of one of its work-items, as work.hpp counts it.
  std::int64_t max_launch_work;
  std::int64_t max_item_work;
  /// Once the process has this many programs, it builds only those that it cannot do without.
  std::int64_t max_kernels;
};

} // namespace claret::plan
