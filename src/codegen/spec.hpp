// The structure of a fused kernel: the generator's only input, and the kernel cache's key.
//
// A kernel iterates over row axes and, if it reduces, over column axes within each row. Sizes,
// strides, offsets and constants are parameters, so one kernel serves all that look alike.
#pragma once

#include "core/snippet.hpp"

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace claret::codegen {

/// A position in one of a spec's lists.
using Id = std::uint16_t;

enum class Code : std::uint8_t {
  Constant, ///< a scalar parameter
  Position, ///< the place that its access points at, as a number
  Load,     ///< the item at that place
  Gather,   ///< the item operands[0] further on
  Apply,    ///< op(operands...)
  Reduce,   ///< operands[0] combined over the columns by op; operands[1] is its position, if needed
  Winner,   ///< the position of the item that the reduction operands[0] chose
  Call,     ///< all outputs of snippets[which] for the operands
  Bundle,   ///< as the last operand of another instruction, it stands for its own operands
  Result,   ///< output `which` of the Call operands[0]
  Select,   ///< operands[0] at the coordinates inside box `which`, and operands[1] elsewhere
  Input,    ///< the value that a primitive passes to its store function
};

/// Computes one value from earlier ones.
struct Instruction {
  Code code{};
  Type type{};
  core::Op op{};
  std::uint8_t arity = 0;
  Id access = 0;
  std::array<Id, core::max_arity> operands{};
  /// The snippet of a Call or of a Reduce by Op::user, the output of a Result, or a Select's box.
  Id which = 0;
  /// The box inside which it is computed. Box 0 is the whole kernel.
  Id box = 0;

  bool has_access() const { return code >= Code::Position && code <= Code::Gather; }
  bool has_snippet() const { return code == Code::Call || op == core::Op::user; }
  /// Whether it is one value of `type`.
  bool is_value() const { return code != Code::Call && code != Code::Bundle; }
  std::span<const Id> inputs() const { return {operands.data(), arity}; }
  bool operator==(const Instruction&) const = default;
};

/// A strided walk through a buffer.
struct Access {
  /// A bit for each axis whose stride is not 0.
  std::uint64_t axes = 0;
  Id buffer = 0;
  /// Whether the stride along the vector axis is 1.
  bool unit = false;

  bool moves_along(std::size_t axis) const { return (axes >> axis & 1) != 0; }
  bool operator==(const Access&) const = default;
};

struct BufferSlot {
  Type type{};
  bool written = false;

  bool operator==(const BufferSlot&) const = default;
};

struct Store {
  Id value = 0;
  Id access = 0;

  bool operator==(const Store&) const = default;
};

/// Work-items of an NVIDIA GPU that run in step, and can read each other's registers.
inline constexpr int warp = 32;

/// Without warps, this many members of a team each combine a share of the results, then all combine
/// theirs. Two barriers then do for any team size, where a tree would need one for each level.
inline constexpr int team_leaders = 16;

/// Which items of the vector axis a chunk's lanes hold.
enum class Placement : std::uint8_t {
  Together, ///< neighbours
  Whole,    ///< neighbours that are aligned, and all in range
  Spread,   ///< items that are the number of chunks apart
  Either,   ///< Together if Role::Aligned says so, else Spread
};

/// Consecutive rows fill a rectangle, so that accesses which run along different axes all use
/// whole cache lines.
struct Tile {
  /// The row axis that it spans beside the vector axis.
  std::size_t axis = 0;
  int length = 0;
  int chunks = 0;

  bool operator==(const Tile&) const = default;
};

/// How the iteration is spread over work-items and vector lanes.
struct Schedule {
  /// Axes are numbered rows first, each group from slowest to fastest.
  std::size_t row_axes = 0;
  std::size_t column_axes = 0;
  /// The axis that is cut into chunks of `lanes` items.
  std::size_t vector_axis = 0;
  int lanes = 0;
  /// The work-group size on a GPU, where a work-item has one row or chunk of rows. On a CPU it is
  /// 0, and a work-item loops over a run of them.
  int group = 0;
  /// Whether several work-items share a row's columns, and combine their results in local memory.
  bool teams = false;
  /// Whether axis 0 numbers parts of the columns, which are reduced separately.
  bool split = false;
  /// If not 0, a work-item takes at most this many steps along the columns, so it can keep values
  /// from one pass over them for the next.
  int resident_steps = 0;
  /// The steps that a work-item takes at a time. A GPU has all their loads in flight together. A
  /// float sum adds them plainly, and then to its total with compensation, which bounds the error
  /// as a pairwise sum's is bounded.
  int burst = 0;
  /// If not 0, a CPU work-item takes this many rows through the columns together, a block of steps
  /// at a time, so that it reads long runs of memory.
  int band = 0;
  Placement placement = Placement::Together;
  std::optional<Tile> tile{};
  /// Whether indices need 64 bits.
  bool wide = false;

  std::size_t rank() const { return row_axes + column_axes; }
  bool on_gpu() const { return group != 0; }
  bool lanes_are_columns() const { return vector_axis >= row_axes; }
  /// In steps: chunks on the vector axis, and items on the others.
  int tile_side(std::size_t axis) const {
    return !tile ? 1 : axis == vector_axis ? tile->chunks : axis == tile->axis ? tile->length : 1;
  }
  bool operator==(const Schedule&) const = default;
};

/// What the device is, whichever schedule runs on it.
struct Target {
  bool cpu = false;
  bool doubles = false;
  bool fast_math = false;
  /// Whether it takes NVIDIA's inline assembly. Each use has a portable twin.
  bool ptx = false;
  /// Whether that may use the instructions of compute capability 8.0.
  bool ampere = false;

  bool operator==(const Target&) const = default;
};

struct KernelSpec {
  std::vector<Instruction> instructions;
  std::vector<Access> accesses;
  std::vector<BufferSlot> buffers;
  std::vector<Store> stores;
  std::vector<core::SnippetPtr> snippets{};
  Schedule schedule;
  Target target;
  /// For each box, a bit for each axis on which it is narrower than the box that encloses it.
  std::vector<std::uint64_t> boxes{0};
  /// Whether its numbers are too many for a kernel's arguments, and so come in a buffer.
  bool numbers_in_memory = false;

  bool operator==(const KernelSpec&) const = default;
};

struct KernelSpecHash {
  std::size_t operator()(const KernelSpec& spec) const;
};

/// The name of an instruction's op or snippet; empty if it only moves a value.
std::string_view op_name(const KernelSpec& spec, const Instruction& instruction);

/// Whether a kernel can be a part of a batch kernel or a joint kernel. Its work-items must be
/// independent, and a user's snippet might ask for their ids.
bool can_be_part(const KernelSpec& spec);

/// Whether it has a loop whose length depends on its items, and so may take any time.
bool may_loop_long(core::Op op);
bool has_open_loops(const KernelSpec& spec);

/// Whether they check indices or other values, and so need a fault record.
bool has_checks(std::span<const Instruction> instructions);

/// Whether a reduction adds its blocks with Kahan's compensation. A row in registers is one block.
bool is_compensated(const Instruction& reduction, const Schedule& schedule);

/// Whether a reduction joins two values in another way than its op does. That is so for the
/// extremes of reals, where -0 counts as less than +0, so that the order of the items cannot
/// matter.
bool has_own_join(core::Op op, Type type);

/// For each instruction, the number of passes over the columns that must come before it.
std::vector<int> stages_of(std::span<const Instruction> instructions);

} // namespace claret::codegen
