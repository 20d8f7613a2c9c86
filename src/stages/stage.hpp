// A stage is a map on a grid of three axes. It reads buffers, and the fields that earlier stages
// have made, and makes fields of its own.
//
// An array with fewer axes leaves out the middle one first, and then the slowest.
#pragma once

#include "codegen/spec.hpp"

namespace claret::stages {

using codegen::Id;

inline constexpr std::size_t axes = 3;
using Point = std::array<std::int64_t, axes>;

inline std::int64_t volume(const Point& extents) {
  return extents[0] * extents[1] * extents[2];
}

/// The grid is a torus, so a shift across all of it may be a short one the other way.
Point shortest_way(Point shift, const Point& grid);
/// Whether a shift is no longer than those of ordinary stencils.
bool is_short(const Point& shift);

/// A rectangle of the grid.
struct Region {
  Point first{};
  Point end{};

  Point extents() const { return {end[0] - first[0], end[1] - first[1], end[2] - first[2]}; }
  bool is_empty() const { return end[0] <= first[0] || end[1] <= first[1] || end[2] <= first[2]; }
  bool operator==(const Region&) const = default;
};

/// What a Load or a Position refers to.
struct Tap {
  /// It reads this field at a shift, or else it walks through a buffer.
  std::optional<Id> field{};
  Point shift{};
  Id buffer = 0;
  Point strides{};
  /// That of the grid's origin, which the walk need not visit.
  std::int64_t offset = 0;
  /// If it reads just one part of a complex field, this is 0 for the real and 1 for the imaginary.
  std::optional<int> part{};

  /// Whether a GPU may read it outside its box too, where it gets an item that means nothing.
  bool is_safe_anywhere() const { return field && is_short(shift); }
  bool operator==(const Tap&) const = default;
};

/// The instruction whose value a field gets.
struct Result {
  Id value;
  Id field;

  bool operator==(const Result&) const = default;
};

struct Stage {
  /// They are as in a KernelSpec. An access is a tap, and a Constant's `which` is among
  /// `constants`.
  std::vector<codegen::Instruction> instructions{};
  std::vector<Tap> taps{};
  /// Positions in the list of all the stages' constants.
  std::vector<Id> constants{};
  /// The first is all that the stage computes, which is the whole of its fields.
  std::vector<Region> boxes{};
  std::vector<Result> results{};

  Id add(const codegen::Instruction& instruction);
  Id add_load(const Tap& tap, Type type);

  /// Calls visit(tap, type) for each load.
  template <class Visit>
  void each_load(const Visit& visit) const {
    for (const codegen::Instruction& instruction : instructions) {
      if (instruction.code == codegen::Code::Load)
        visit(taps[instruction.access], instruction.type);
    }
  }

  /// Computes the fields of an earlier stage itself, in place of loading them. It must read them
  /// with no shift, and neither stage may have a Select.
  void absorb(const Stage& earlier);

  /// Drops the instructions that no result depends on.
  void prune();

  /// The same stage for the points of one region. It has no Select that the region decides.
  Stage restricted(const Region& region) const;

  /// Takes what is cheap and safe out of its box, so that the box needs no branch.
  void speculate();

  /// Whether it may run at points outside its first box.
  bool is_safe_anywhere() const;

  /// The coordinates at which its boxes begin or end on one axis, in order.
  std::vector<std::int64_t> edges(std::size_t axis) const;

  bool operator==(const Stage&) const = default;
};

} // namespace claret::stages
