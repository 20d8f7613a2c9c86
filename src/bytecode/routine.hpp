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
  /// How many of its instructions run for each tile of all passes. The rest run for each row.
  std::size_t tile_words = 0;
};

/// For launches with teams of this size. There is none for a kernel with a user's snippet, or with
/// more values alive at once than the machine has cells.
std::optional<Routine> assemble(const codegen::KernelSpec& spec, int team);

} // namespace claret::bytecode
