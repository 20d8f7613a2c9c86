// Sorts a kernel's instructions into its passes over the columns, and the row work between them.
#pragma once

#include "codegen/spec.hpp"

#include <vector>

namespace claret::codegen {

/// The instructions inside a box are not listed, since their Select computes them.
struct Pass {
  /// Computed once for the row, before the loop.
  std::vector<Id> row_values;
  /// Computed at each step of the loop. The last pass may have no loop.
  std::vector<Id> item_values;
  std::vector<Id> reductions;
  std::vector<Store> item_stores;

  bool has_loop() const { return !reductions.empty() || !item_stores.empty(); }
};

struct Passes {
  explicit Passes(const KernelSpec& spec);

  std::vector<Pass> list;
  std::vector<Store> row_stores;
  /// By instruction: whether it differs between lanes.
  std::vector<bool> is_vector;
  /// By instruction: whether a later pass takes it from a private array instead of computing it.
  std::vector<bool> is_kept;
};

} // namespace claret::codegen
