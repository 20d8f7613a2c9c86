// Instantiates the hand-written kernels of algorithms/cl. They use library.hpp's placeholders with
// one lane, and also:
//
//   INPUT, fetch(p, at)   an item of the input type in memory, and that item as a T
//   PTX                   whether the device takes NVIDIA's inline assembly
//   UNROLLED              before a loop whose arrays should be a GPU's registers
//   op(a, b), neutral()   the op on two Ts, and its identity if it has one
#pragma once

#include "codegen/spec.hpp"

#include <string>
#include <string_view>

namespace claret::codegen {

struct FixedSpec {
  Type type;
  Type input = type;
  std::optional<core::Combiner> op{};
  /// Whether indices need 64 bits.
  bool wide = false;
  /// Macros for the source, by name.
  std::vector<std::pair<std::string_view, std::int64_t>> constants{};

  bool operator==(const FixedSpec&) const = default;
};

std::string instantiate(std::string_view source, const FixedSpec& spec, const Target& target);

} // namespace claret::codegen
