// A pass runs the stages of several launches in one kernel, and moves their items between memory
// and the processor just once.
//
// The grid is cut into tiles, which do not depend on each other. Each is swept by a front along the
// slowest axis. At each place of the front every stage computes one plane, a little ahead of the
// stages that read it, and only the last few planes of a field are kept. Around its tile a stage
// computes a halo, which is as wide as the later stages reach.
//
// The grid is a torus, so an item at one edge is near to those at the other.
#pragma once

#include "stages/chain.hpp"

namespace claret::stages {

struct Halo {
  Point before{};
  Point after{};

  std::int64_t width(std::size_t axis) const { return before[axis] + after[axis]; }
  bool operator==(const Halo&) const = default;
};

struct Field {
  Type type;
  /// That of the stage which makes it.
  std::int64_t lead = 0;
  /// The planes that are kept for later stages. On a GPU they are kept in registers, for the
  /// work-item that has made them, and the shared ones in local memory, for its neighbours.
  std::int64_t planes = 0;
  std::int64_t shared_planes = 0;
  /// The age at which a plane is first needed there.
  std::int64_t shared_from = 0;
  /// If it is stored, this is its place among the outputs, and no stage reads it.
  std::optional<Id> output{};
  /// Whether it is an input, which a GPU loads a front ahead.
  bool is_loaded = false;

  bool operator==(const Field&) const = default;
};

struct PlacedStage : Stage {
  Halo halo{};
  /// How many planes it is ahead of the front.
  std::int64_t lead = 0;
  /// Whether it stores its fields. A stage stores all of them or none.
  bool is_final = false;

  bool operator==(const PlacedStage&) const = default;
};

/// A buffer of the run.
struct Port {
  Id buffer;
  Type type;
  /// Only an output has them.
  Point extents{};

  std::int64_t bytes() const { return volume(extents) * core::size_of(type); }
  bool operator==(const Port&) const = default;
};

/// The generator's only input. Unlike a KernelSpec it has sizes and offsets, since a loop that is
/// worth a pass keeps them.
///
/// The kernel's arguments are the inputs, the outputs, on a CPU its working memory, and a struct
/// of the constants if there are any. No output may share memory with an input.
struct Pass {
  codegen::Target target;
  bool on_gpu;
  std::vector<PlacedStage> stages{};
  std::vector<Field> fields{};
  std::vector<Port> inputs{};
  std::vector<Port> outputs{};
  std::vector<Constant> constants{};

  Point grid{};
  /// The widest of all the stages'.
  Halo halo{};
  /// Whether some tap reaches across the grid's edge.
  std::array<bool, axes> is_periodic{};

  Point tile{};
  /// The work-items of a group. On a CPU it is 1.
  std::int64_t group_size = 1;
  /// Those along the slowest axis that a GPU's work-item has.
  std::int64_t columns = 1;
  /// On a GPU there is one for each tile. On a CPU each may take several.
  std::int64_t groups = 1;

  /// A tile that spans one of the two faster axes has all that it reads there, and needs no halo.
  bool is_cut(std::size_t axis) const { return axis == 0 || tile[axis] < grid[axis]; }
  std::int64_t tiles_along(std::size_t axis) const {
    return core::ceil_div(grid[axis], tile[axis]);
  }
  std::int64_t tiles() const { return tiles_along(0) * tiles_along(1) * tiles_along(2); }
  /// The part of a halo that is computed.
  Halo computed(Halo wanted) const;
  /// The extents of a tile with that part.
  Point with(const Halo& wanted) const;
  /// The shortest way round the torus to what a tap reads.
  Point nearest(const Tap& tap) const;
  /// Where what a tap reads is, within a tile.
  Point shift(const Tap& tap) const;
  /// How many places of the front ago the plane that a tap reads was made.
  std::int64_t age(const PlacedStage& reader, const Tap& tap) const;

  /// The places of the front, from a tile's first plane and from its end.
  std::int64_t first_front() const;
  std::int64_t end_front() const;
  /// The largest region that no box has an edge in.
  Region interior() const;

  /// The order of the constants in their struct, which leaves no gaps, and the size of the struct.
  std::vector<Id> constant_order() const;
  std::int64_t constant_bytes() const;

  bool operator==(const Pass&) const = default;
};

struct PassHash {
  std::size_t operator()(const Pass& pass) const;
};

/// Whether a tap reads what another work-item of a GPU has made.
inline bool is_sideways(const Tap& tap) {
  return tap.shift[1] != 0 || tap.shift[2] != 0;
}

inline std::int64_t constant_size(Type type) {
  return core::size_of(core::computed_as(type));
}

} // namespace claret::stages
