#include "core/op.hpp"

namespace claret::core {
namespace {

constexpr OpInfo table[] = {
#define CLARET_OP(name, arity, rule, cost, description, ...)                                       \
  {#name, arity, TypeRule::rule, cost, description, {__VA_ARGS__}},
#define CLARET_INTERNAL_OP CLARET_OP
#include "core/op_table.def"
};

} // namespace

std::string_view OpInfo::spelling(Type type) const {
  switch (kind_of(type)) {
    case Kind::Bool: return spellings.boolean;
    case Kind::Real: return spellings.real;
    case Kind::Complex: return spellings.complex;
    default: return spellings.integer;
  }
}

Type OpInfo::result_type(Type type) const {
  if (rule == TypeRule::Comparison || rule == TypeRule::Test) return Type::Bool;
  if (rule == TypeRule::Count) return Type::Int64;
  return rule == TypeRule::Part ? real_part(type) : type;
}

std::optional<Identity> identity_of(Op op) {
  switch (op) {
    case Op::add:
    case Op::logical_or:
    case Op::logical_xor:
    case Op::bitwise_or:
    case Op::bitwise_xor: return Identity::Zero;
    case Op::multiply:
    case Op::scaled_multiply:
    case Op::logical_and: return Identity::One;
    case Op::bitwise_and: return Identity::AllBits;
    case Op::maximum:
    case Op::logaddexp:
    case Op::beats_max: return Identity::Lowest;
    case Op::minimum:
    case Op::beats_min: return Identity::Highest;
    case Op::fmax:
    case Op::fmin: return Identity::NaN;
    default: return std::nullopt;
  }
}

const OpInfo& info(Op op) {
  return table[static_cast<std::size_t>(op)];
}

} // namespace claret::core
