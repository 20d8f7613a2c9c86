// The tiled product as one command of a step, for the primitives that are built on it.
#pragma once

#include "primitives/handwritten.hpp"
#include "primitives/matmul/tiling.hpp"

namespace claret::primitives {

struct ProductLaunch {
  /// They have the shapes (stack, m, k) and (stack, k, n).
  plan::Input left;
  plan::Input right;
  /// The product goes to this memory or through this map, at a layout of shape (parts * stack, m,
  /// n).
  std::optional<Memory> memory{};
  std::optional<plan::Launch> store{};
  core::Layout layout;
  /// Each part has this many terms of the inner dimension.
  std::int64_t part_length;
  /// The shape that the tiles should suit, if not the product's own. Products that give the same
  /// one share a kernel.
  std::optional<ProductShape> tiled_as{};
  /// Whether the product is subtracted from what the memory holds. This and the next two need
  /// factors that are in memory and not aligned.
  bool subtracts = false;
  bool conjugates_left = false;
  bool conjugates_right = false;
};

void launch_product(Invocation& invocation, const ProductLaunch& product);

} // namespace claret::primitives
