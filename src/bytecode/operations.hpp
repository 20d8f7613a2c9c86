// The interpreter's instructions that compute. Each is spelt by the generator's own functions, and
// so gives the bits that a generated kernel gives.
#pragma once

#include "bytecode/machine.hpp"
#include "codegen/library.hpp"
#include "codegen/writer.hpp"

#include <cstdint>
#include <span>

namespace claret::bytecode {

/// The operations that an interpreter has. One with them all takes too long to build for it to be
/// the first that a user waits for. Each includes those before it.
enum class Repertoire : std::uint8_t {
  Basic,  ///< arithmetic, comparisons and casts
  Common, ///< the usual functions, complex arithmetic, float16 and random bits
  Full,
};

inline constexpr std::size_t repertoires = 3;

struct Operation {
  enum class Kind : std::uint8_t {
    Apply,
    Join,       ///< what a reduction by `op` makes of two partial results
    Cast,       ///< to `result`
    Accumulate, ///< the total and the carry of a compensated sum, from those two and a term
    Unpack,     ///< a float16 from its bits
    Pack,       ///< the bits of a float16
  };

  Kind kind;
  /// Integers are Int64, or UInt64 where the sign matters.
  Type type;
  core::Op op = core::Op::cast;
  Type result = type;

  bool operator==(const Operation&) const = default;
};

struct Opcode {
  std::uint16_t number;
  Repertoire needs;
};

/// It must be an operation that a routine can need.
Opcode opcode_of(const Operation& operation);

/// The type that the interpreter applies an op in, for operands of `type`.
Type working_type(core::Op op, Type type);

/// The cases of two switches.
struct Cases {
  /// These are found sooner, and each has its own loop over the chunks, which takes longer to
  /// build.
  codegen::Writer frequent;
  codegen::Writer others;
};

/// Writes the operations that a repertoire and the library's target allow.
Cases write_operations(codegen::Library& library, int lanes, Repertoire repertoire);

} // namespace claret::bytecode
