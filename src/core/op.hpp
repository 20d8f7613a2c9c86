// The elementwise operations and reductions that kernels are made of.
#pragma once

#include "core/types.hpp"

#include <cstdint>
#include <optional>
#include <string_view>

namespace claret::core {

enum class Op : std::uint8_t {
#define CLARET_OP(name, ...) name,
#define CLARET_INTERNAL_OP(name, ...) name,
#include "core/op_table.def"
};

/// The ops with public functions come first.
inline constexpr auto public_ops = static_cast<std::size_t>(Op::cast);

/// A node and an instruction have room for this many operands. Those of a longer list are kept
/// apart.
inline constexpr std::size_t max_arity = 3;
/// The most inputs, and the most outputs, of a user's function.
inline constexpr std::size_t max_snippet_arity = 32;

/// The recurrences of codegen/cl/bessel.cl take a step for each order, and give up beyond this
/// one.
inline constexpr int max_bessel_order = 100000;

/// How the operands' dtypes decide the dtype that an op works in, and that of its result.
enum class TypeRule : std::uint8_t {
  Common,     ///< the promoted dtype
  Number,     ///< the same, with bool as int8
  Inexact,    ///< the same, with integers as the smallest float that holds them
  Quotient,   ///< the same, with integers as the default float
  Part,       ///< the promoted dtype; a complex one gives its real type
  Comparison, ///< the promoted dtype, giving bool; integers compare exactly whatever their types
  Test,       ///< the operand's dtype, giving bool
  Logical,    ///< bool
  Choice,     ///< bool for the first operand, the promoted dtype for the others
  Count,      ///< the last operand's dtype, giving int64
};

/// OpenCL C for each kind of dtype; empty for a kind that the op does not take.
struct Spellings {
  std::string_view boolean{};
  std::string_view integer{};
  std::string_view real{};
  std::string_view complex{};
};

struct OpInfo {
  const char* name;
  std::size_t arity;
  TypeRule rule;
  int cost;
  std::string_view description;
  Spellings spellings;

  std::string_view spelling(Type type) const;
  /// The type of the result when the op works in `type`.
  Type result_type(Type type) const;
};

const OpInfo& info(Op op);

/// The value that leaves an op's other operand as it is.
enum class Identity : std::uint8_t { Zero, One, AllBits, Lowest, Highest, NaN };

/// None for an op that cannot combine items in any order, and so cannot reduce or scan.
std::optional<Identity> identity_of(Op op);

/// Whether an item that is combined twice counts twice.
constexpr bool counts_repeats(Op combine) {
  return combine == Op::add || combine == Op::multiply || combine == Op::scaled_multiply ||
         combine == Op::logaddexp || combine == Op::logical_xor || combine == Op::bitwise_xor ||
         combine == Op::user;
}

/// Whether an op may fill in its kernel's fault record.
constexpr bool is_check(Op op) {
  return op == Op::check_index || op == Op::check;
}

/// Whether an op draws by rejection. All its operands but the last are 64-bit integers.
constexpr bool is_sampler(Op op) {
  return op >= Op::draw_log_gamma && op <= Op::draw_hypergeometric;
}

/// A reduction is named by the op that combines two items, or for positions by beats_max and
/// beats_min.
constexpr bool finds_position(Op combine) {
  return combine == Op::beats_max || combine == Op::beats_min;
}

} // namespace claret::core
