// What the interpreter kernel reads: a list of steps, each a routine with the numbers of one run.
// interpreter.cl has the same structs, and says what each instruction does.
//
// A work-item computes a tile at a time. That is a run of neighbouring items along the vector axis,
// which is cut into chunks. Where the next step of a reduction lies on another axis, a tile goes
// across to it instead. A cell holds one value of one chunk, and a register is a run of cells.
#pragma once

#include "codegen/spec.hpp"

#include <array>
#include <cstdint>

namespace claret::bytecode {

/// A CPU pays for each instruction once for 256 items. A GPU's work-items share that cost anyway.
struct Machine {
  Machine(const codegen::Target& target, bool gpu_schedule)
      : lanes(gpu_schedule ? 1 : 8), depth(target.cpu && !gpu_schedule ? 32 : 1),
        cells(depth > 1 ? 1024 : 96) {}

  /// The items of a chunk.
  int lanes;
  /// The most chunks of a tile.
  int depth;
  /// A GPU sets this many aside for every work-item that it can hold.
  int cells;
};

inline constexpr std::size_t max_rank = 32;

/// The instructions that are written by hand: those that wait for the group, those that steer,
/// those that have an access, and those that compute. The opcodes of operations.hpp come after
/// them.
// clang-format off
#define CLARET_CONTROLS(each)                                                                      \
  each(End) each(Exchange)                                                                         \
  each(Start) each(Rows) each(Follow) each(Columns) each(Locate) each(Enter) each(Next) each(Again)\
  each(Constant) each(Literal) each(Shuffle)                                                       \
  each(Position) each(Load8) each(Load16) each(Load32) each(Load64) each(LoadFloat)                \
  each(Store8) each(Store16) each(Store32) each(Store64) each(StoreFloat)                          \
  each(Choose) each(ChooseFloat) each(Copy) each(Wrap) each(Where) each(WhereFloat)
// clang-format on

enum class Control : std::uint16_t {
#define CLARET_CONTROL(name) name,
  CLARET_CONTROLS(CLARET_CONTROL)
#undef CLARET_CONTROL
      Count
};

/// A field that names a register has its first cell above this many bits, and below them one less
/// than its length. Chunks take its cells in turn, so a register of one cell serves them all.
inline constexpr int length_bits = 6;

struct Word {
  std::uint16_t opcode = 0;
  /// The second is for the imaginary part of a complex result.
  std::array<std::uint16_t, 2> results{};
  std::array<std::uint16_t, 5> inputs{};
};

/// Starts the numbers of a step. Places in the list are counted in numbers.
struct StepHeader {
  std::int64_t routine;
  /// The place of the next step, or 0.
  std::int64_t next;
  std::int64_t rank;
  std::int64_t row_axes;
  std::int64_t vector_axis;
  std::int64_t vector_extent;
  /// The axis along which the steps of a pass follow each other.
  std::int64_t across_axis;
  /// If the vector axis is among them, it is counted in tiles.
  std::int64_t rows;
  /// Each team starts `span` rows after the one before it, and goes through `reach` rows in leaps.
  std::int64_t span;
  std::int64_t reach;
  std::int64_t leap;
  /// These two are those of the launch.
  std::int64_t steps;
  std::int64_t part_steps;
  /// The logarithms of the members of a team, and of the distance between their work-items.
  std::int64_t team_shift;
  std::int64_t member_shift;
  /// A step along the columns that has more lanes than a chunk is taken in pieces. These are the
  /// distances between steps or tiles, and between pieces, in items of the vector axis.
  std::int64_t step_pitch;
  std::int64_t piece_pitch;
  /// The place of the fault record in the table of buffers.
  std::int64_t fault;
};

/// Where the other numbers of a step are, counted from its start. The steps along each axis come
/// right after the header.
struct StepLayout {
  explicit StepLayout(const codegen::KernelSpec& spec)
      : rank(spec.schedule.rank()), boxes(sizeof(StepHeader) / sizeof(std::int64_t) + rank),
        accesses(boxes + 2 * rank * spec.boxes.size()),
        constants(accesses + (2 + rank) * spec.accesses.size()) {}

  /// The first coordinate and the length on each axis.
  std::size_t box(std::size_t id) const { return boxes + 2 * rank * id; }
  /// The place of the buffer in the table, the offset and the strides, in real parts if the items
  /// are complex.
  std::size_t access(std::size_t id) const { return accesses + (2 + rank) * id; }

  std::size_t rank;
  std::size_t boxes;
  std::size_t accesses;
  /// One number for each real part, in the order of codegen::numbers_of().
  std::size_t constants;
};

/// The bits of a cell's lane that hold `value`. A float32 is there twice, and so fills all lanes.
std::int64_t cell_bits(double value, Type type);

} // namespace claret::bytecode
