// Instantiates the handwritten kernels of primitives/. They use library.hpp's placeholders with one
// lane, and also these:
//
//   op(a, b), neutral()    the op on two Ts, and its identity if it has one
//   load0(at), load1(at)   the item of an operand at a row-major position. Each is a macro that is
//                          defined only if a map is fused into that operand
//   store(at, value)       likewise, for a map that is fused into the result
//   MAPS                   the parameters of those maps, which end each kernel's list
//   to_bits, from_bits     convert between an item and its bits, for a kernel whose T is the bits
//   PTX                    whether the device takes NVIDIA's inline assembly
//   UNROLLED               before a loop whose arrays should be a GPU's registers
#pragma once

#include "codegen/spec.hpp"

#include <string>
#include <string_view>

namespace claret::codegen {

/// A spec with one lane and no reductions, which becomes a function of the name `name`. One without
/// stores returns the value of its last instruction.
struct FusedMap {
  std::string name;
  KernelSpec spec;

  bool operator==(const FusedMap&) const = default;
};

struct HandwrittenSpec {
  /// The text of a .cl file, which lives as long as the program.
  const char* source;
  Type type;
  std::optional<core::Combiner> op{};
  /// Macros for the source, by name.
  std::vector<std::pair<std::string_view, std::int64_t>> constants{};
  /// If given, `type` holds the bits of items of this type.
  std::optional<Type> bits_of{};
  /// Whether indices need 64 bits.
  bool wide = false;
  Target target{};
  std::vector<FusedMap> maps{};

  bool operator==(const HandwrittenSpec&) const = default;
};

struct HandwrittenSpecHash {
  std::size_t operator()(const HandwrittenSpec& spec) const;
};

std::string instantiate(const HandwrittenSpec& spec);

} // namespace claret::codegen
