// A kernel's arguments are its buffers, then a fault record if it checks indices, and last one
// struct of all its numbers. This is the layout of that struct, for the generator and the planner.
#pragma once

#include "codegen/spec.hpp"

namespace claret::codegen {

/// What a number means. All but a Constant and the Padding have the index type.
enum class Role : std::uint8_t {
  Constant,  ///< instructions[id]
  Offset,    ///< of accesses[id]
  Stride,    ///< of accesses[id] along `axis`
  BoxFirst,  ///< the first coordinate of boxes[id] on `axis`
  BoxLength, ///< its extent on that axis
  Extent,    ///< of `axis`, in items
  Rows,      ///< the product of the row extents, with the vector axis in chunks, in whole tiles
  Steps,     ///< the same for the columns
  PartSteps, ///< steps in each part of a split reduction
  Span,      ///< rows for each work-item on a CPU
  TeamShift, ///< log2 of the work-items in a team
  Aligned,   ///< 1 if every chunk with unit stride starts at a multiple of the vector's size
  Padding,   ///< unused bytes at the end
};

struct Number {
  Role role;
  std::size_t id = 0;
  std::size_t axis = 0;
  std::size_t bytes = 0;
};

/// The struct is aligned to this many bytes, and padded to a multiple of them.
inline constexpr std::size_t numbers_alignment = 8;

/// The fields of the struct, which fill it. The largest come first, so there is no padding between
/// them. That at the end is a field too, since Rusticl 22 would leave it out of the struct's size.
std::vector<Number> numbers_of(const KernelSpec& spec);

} // namespace claret::codegen
