// Turns a fused kernel into a routine for the interpreter. It needs no device.
#pragma once

#include "bytecode/machine.hpp"
#include "bytecode/operations.hpp"

#include <optional>
#include <vector>

namespace claret::bytecode {

struct Routine {
  std::vector<Word> code;
  /// No other routine of the process has it.
  std::uint64_t serial = 0;
  Repertoire needs = Repertoire::Basic;
  /// The most chunks of its tiles.
  int depth = 1;
  /// The chunks that one step along the columns takes.
  int pieces = 1;
  /// How many of its instructions run for each tile of all passes, and how many more for each row.
  std::size_t tile_words = 0;
  std::size_t row_words = 0;
};

/// What a routine depends on, beside its kernel's spec.
struct Sharing {
  int team = 1;
  /// Whether no member has more than one block of steps, which leaves nothing to compensate.
  bool has_one_block = false;

  auto operator<=>(const Sharing&) const = default; // NOLINT(modernize-use-nullptr)
};

/// There is none for a kernel with a user's snippet, or with
/// more values alive at once than the machine has cells.
std::optional<Routine> assemble(const codegen::KernelSpec& spec, Sharing sharing);

} // namespace claret::bytecode
