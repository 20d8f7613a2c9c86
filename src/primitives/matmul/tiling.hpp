// Chooses how the kernel in matmul.cl cuts up a product, to suit its shape and to fit the device.
#pragma once

#include "plan/traits.hpp"

namespace claret::primitives {

/// `stack_size` products of `rows` by `inner` and `inner` by `columns` items.
struct ProductShape {
  std::int64_t stack_size;
  std::int64_t rows;
  std::int64_t inner;
  std::int64_t columns;
};

/// What multiplies two strips. All but the first are NVIDIA's tensor cores.
enum class Core : std::uint8_t {
  Scalars,
  HalfTensors,
  DoubleTensors,
  TallDoubleTensors, ///< the same, by an instruction for 16 rows rather than 8
};

Core core_for(const plan::Traits& traits, Type type);

/// The items that are copied to local memory at a time.
std::int64_t run_length(Type type);

/// The share of a tile that is in one factor: rows of the left one, or columns of the right one.
struct TileSide {
  /// Whether the factor's items are nearest to each other along the inner dimension.
  bool inward = false;
  /// Whether the factor is in memory, where each run of its items can be loaded as one vector.
  bool aligned = false;
  std::int64_t length = 0;
  /// How many of them each work-item has sums for.
  std::int64_t own = 0;
};

struct Tiling {
  /// `shape.stack_size` counts each part of a split product. The sides need only their first two
  /// fields.
  Tiling(const plan::Traits& traits, Type item_type, const ProductShape& shape, TileSide left_side,
         TileSide right_side);

  std::int64_t group_size() const { return left.length / left.own * right.length / right.own; }
  std::int64_t tiles(const ProductShape& shape) const;
  /// The work of one tile, in the steps of a handwritten kernel.
  std::int64_t steps(std::int64_t inner) const;

  /// The items from one line of a strip in local memory to the next, and those of the whole strip.
  std::int64_t pitch(const TileSide& side) const;
  std::int64_t strip_items(const TileSide& side) const;
  /// The same pitch for the results, which leave through the strips' memory.
  std::int64_t result_pitch() const;
  std::int64_t local_bytes() const;

  Type type;
  Core core;
  TileSide left;
  TileSide right;
  /// Whether the strips go straight from memory to local memory, several steps ahead.
  bool is_asynchronous;
  /// The length of a strip along the inner dimension.
  std::int64_t depth = 0;
  /// The pairs of strips in local memory. With two or more, a step needs one barrier rather than
  /// two.
  std::int64_t buffers = 2;

private:
  bool stays_inward(const TileSide& side) const { return side.inward && core != Core::Scalars; }
  void halve(const ProductShape& shape);
  bool fit_strips(const plan::Traits& traits, std::int64_t inner);
  void share_out(std::int64_t most_sums);
};

/// Into how many parts the inner dimension should be cut, to give all of the device work, and no
/// work-group too much.
std::int64_t product_parts(const plan::Traits& traits, Type type, const ProductShape& shape);

} // namespace claret::primitives
