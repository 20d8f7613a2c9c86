#include "primitives/matmul/tiling.hpp"

#include "core/assert.hpp"
#include "plan/work.hpp"
#include "primitives/handwritten.hpp"

#include <algorithm>
#include <bit>

namespace claret::primitives {
namespace {

namespace sizes = plan::tuning::products;
using core::ceil_div;

std::int64_t side_for(std::int64_t extent, std::int64_t most) {
  const auto length = static_cast<std::uint64_t>(std::clamp(extent, sizes::least_side, most));
  return static_cast<std::int64_t>(std::bit_ceil(length));
}

/// The bytes of registers that one sum takes.
std::int64_t sum_bytes(Core core, Type type) {
  return core >= Core::DoubleTensors ? 8 : std::max<std::int64_t>(core::size_of(type), 4);
}

std::int64_t terms_per_step(Core core, Type type) {
  if (core == Core::HalfTensors) return tuning::work::half_tensor_terms_per_step;
  // A complex product takes four real ones.
  return tuning::work::terms_per_step / (core::is_complex(type) ? 4 : 1);
}

bool gains_from_asynchronous_copies(Core core, Type type, std::int64_t inner) {
  // Strips of float64 are too large for more than two of them to fit.
  return core == Core::HalfTensors || (core == Core::TallDoubleTensors && type == Type::Float32 &&
                                       inner >= sizes::least_asynchronous_inner);
}

} // namespace

Core core_for(const plan::Traits& traits, Type type) {
  const std::int64_t capability = traits.target.ptx ? traits.compute_capability : 0;
  if (type == Type::Float16 && capability >= 80) return Core::HalfTensors;
  // The other models have these instructions too, but run them at a small fraction of the speed.
  if (!traits.target.doubles || !traits.fast_doubles) return Core::Scalars;
  if (capability == 80 && type == Type::Float64) return Core::DoubleTensors;
  // Here they outrun even float32's own units, and their sums are the more accurate.
  if (capability == 90 && (type == Type::Float64 || type == Type::Float32))
    return Core::TallDoubleTensors;
  return Core::Scalars;
}

std::int64_t run_length(Type type) {
  const std::int64_t items = plan::tuning::gpu::access_bytes / core::size_of(type);
  return type == Type::Float16 ? items : std::min<std::int64_t>(items, 4);
}

Tiling::Tiling(const plan::Traits& traits, Type item_type, const ProductShape& shape,
               TileSide left_side, TileSide right_side)
    : type(item_type), core(core_for(traits, type)), left(left_side), right(right_side),
      is_asynchronous(left.aligned && right.aligned &&
                      gains_from_asynchronous_copies(core, type, shape.inner)) {
  // Halves are limited by the traffic from the cache, which a wider tile cuts. Its strips take all
  // of the local memory.
  const bool is_wide =
      is_asynchronous && core == Core::HalfTensors && traits.lends_all_local_memory;
  left.length = side_for(shape.rows, sizes::most_side);
  right.length = side_for(shape.columns, is_wide ? 2 * sizes::most_side : sizes::most_side);
  const bool is_tensor = core != Core::Scalars;
  const std::int64_t most_sums =
      (is_tensor ? sizes::tensor_sum_bytes : sizes::scalar_sum_bytes) / sum_bytes(core, type);
  // These were measured to be quicker as two small groups on a compute unit than as one large
  // group.
  const bool wants_small_group =
      is_tensor ? type != Type::Float64 && !is_wide : type == Type::Complex64;
  const std::int64_t most_group = std::min(wants_small_group ? sizes::group : tuning::gpu::group,
                                           primitives::group_size(traits));
  // Half tensors load four columns' worth of the right strip at once.
  const std::int64_t least_sums = core == Core::HalfTensors ? 8 : 4;
  const auto area = [&] { return left.length * right.length; };
  const auto wanted_tiles = [&] {
    return traits.compute_units * (area() <= sizes::most_paired_area ? 2 : 1) * 7 / 8;
  };
  while (area() > most_sums * most_group) halve(shape);
  while (area() > sizes::least_area && tiles(shape) < wanted_tiles()) halve(shape);
  for (;; halve(shape)) {
    share_out(std::clamp(area() / std::min(sizes::group, most_group), least_sums, most_sums));
    CLARET_ASSERT(core != Core::HalfTensors || right.own >= 4);
    if (group_size() <= most_group && fit_strips(traits, shape.inner)) return;
  }
}

/// Chooses the deepest strips that fit in registers and local memory. Returns false if none do.
bool Tiling::fit_strips(const plan::Traits& traits, std::int64_t inner) {
  const std::int64_t register_bytes =
      core != Core::Scalars
          ? sizes::tensor_strip_bytes
          : std::min(sizes::scalar_strip_bytes,
                     sizes::scalar_register_bytes - left.own * right.own * sum_bytes(core, type));
  const std::int64_t line_bytes = (left.length + right.length) * core::size_of(type);
  const std::int64_t least_depth = core == Core::HalfTensors ? 16 : 8;
  // Asynchronous copies need enough buffers to hide the latency of memory. Without them, double
  // tensors gain more from deep strips than from the barrier that a second buffer saves.
  const bool is_double = core >= Core::DoubleTensors;
  const std::int64_t wanted = is_asynchronous ? (is_double ? 3 : 4) : (is_double ? 1 : 2);
  const std::int64_t fewest = is_asynchronous ? 2 : 1;
  // The kernel takes the inner dimension in rounds of this many strips.
  const std::int64_t round = is_asynchronous ? wanted : 1;
  const std::int64_t room =
      traits.local_memory_bytes - (is_asynchronous && traits.lends_all_local_memory ? 0 : 1);
  depth = sizes::most_depth;
  while (depth > least_depth &&
         (depth * line_bytes > register_bytes * group_size() || round * depth >= 2 * inner)) {
    depth /= 2;
  }
  for (; depth >= least_depth; depth /= 2) {
    for (buffers = wanted; buffers >= (depth == least_depth ? fewest : wanted); --buffers) {
      if (local_bytes() <= room) return true;
    }
  }
  return false;
}

/// Of two equal sides it takes the one that leaves fewer tiles, which may spare a wave of them.
void Tiling::halve(const ProductShape& shape) {
  const auto tiles_with = [&](std::int64_t rows, std::int64_t columns) {
    return ceil_div(shape.rows, rows) * ceil_div(shape.columns, columns);
  };
  const std::int64_t side = left.length;
  const bool takes_rows = side == right.length
                              ? tiles_with(side / 2, side) < tiles_with(side, side / 2)
                              : side > right.length;
  (takes_rows ? left : right).length /= 2;
}

/// Gives each work-item this many sums, in a shape that is as nearly square as the tile allows.
void Tiling::share_out(std::int64_t most_sums) {
  // A warp of tensor cores needs 8 by 4 places of the grid, with at least 2 by 2 sums at each.
  const bool is_tensor = core != Core::Scalars;
  left.own = right.own = 2;
  while (left.own * right.own < most_sums) {
    const bool has_rows = left.length / left.own > (is_tensor ? 8 : 1);
    const bool has_columns = right.length / right.own > (is_tensor ? 4 : 1);
    const bool wants_rows = is_tensor ? 2 * left.own <= right.own : left.own <= right.own;
    (has_rows && (wants_rows || !has_columns) ? left : right).own *= 2;
  }
}

std::int64_t Tiling::tiles(const ProductShape& shape) const {
  return shape.stack_size * ceil_div(shape.rows, left.length) *
         ceil_div(shape.columns, right.length);
}

std::int64_t Tiling::steps(std::int64_t inner) const {
  return ceil_div(left.length * right.length, terms_per_step(core, type)) * inner;
}

/// The padding puts the items that a warp touches at once into different banks.
std::int64_t Tiling::pitch(const TileSide& side) const {
  const std::int64_t line = stays_inward(side) ? depth : side.length;
  if (core == Core::HalfTensors) return line;
  if (core == Core::Scalars) return line + (side.inward ? run_length(type) : 0);
  return line + (side.inward || type == Type::Float64 ? 4 : 8);
}

std::int64_t Tiling::strip_items(const TileSide& side) const {
  return pitch(side) * (stays_inward(side) ? side.length : depth);
}

std::int64_t Tiling::result_pitch() const {
  return right.length + (core == Core::Scalars ? 0 : 8);
}

std::int64_t Tiling::local_bytes() const {
  return std::max(buffers * (strip_items(left) + strip_items(right)) * core::size_of(type),
                  left.length / left.own * result_pitch() * core::size_of(core::computed_as(type)));
}

std::int64_t product_parts(const plan::Traits& traits, Type type, const ProductShape& shape) {
  // A group of the largest tile fills a compute unit, so it may have all of that unit's work.
  const std::int64_t tile_work = sizes::most_side * sizes::most_side * tuning::work::step *
                                 plan::slowness_of(type, traits) /
                                 terms_per_step(core_for(traits, type), type);
  const std::int64_t least =
      ceil_div(shape.inner, plan::most_steps(tile_work / tuning::gpu::items_per_unit, traits));
  const std::int64_t tiles = shape.stack_size * ceil_div(shape.rows, sizes::split_side) *
                             ceil_div(shape.columns, sizes::split_side);
  if (tiles >= traits.compute_units || shape.inner <= sizes::longest_unsplit) return least;
  return std::max(least, std::min(traits.compute_units * sizes::parts_per_unit / tiles,
                                  shape.inner / sizes::least_part_length));
}

} // namespace claret::primitives
