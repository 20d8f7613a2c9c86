#include "ops/elementwise/elementwise.hpp"
#include "ops/entries.hpp"

#include "core/error.hpp"
#include "core/variables.hpp"
#include "ops/elementwise/domains.hpp"
#include "ops/elementwise/plain.hpp"
#include "ops/indexing/masks.hpp"
#include "ops/logged.hpp"

#include <claret/elementwise.hpp>

#include <algorithm>

namespace claret {
namespace ops {
namespace {

using core::TypeRule;

const Scalar* weak_scalar(const Operand& operand) {
  return std::get_if<Scalar>(&Access::value(operand));
}

/// NumPy's result_type, with `prepare` applied to each strong type first.
Type common_of(std::span<const Operand> operands, Type (*prepare)(Type)) {
  std::optional<Type> strong;
  for (const Operand& operand : operands) {
    const std::optional<DType> dtype = strong_dtype(operand);
    if (dtype) strong = core::promote(strong.value_or(Type::Bool), prepare(dtype->scalar_type()));
  }
  Type type = strong.value_or(Type::Bool);
  for (const Operand& operand : operands) {
    if (const Scalar* scalar = weak_scalar(operand)) type = core::promote(type, scalar->kind());
  }
  return type;
}

Type working_type(TypeRule rule, std::span<const Operand> operands) {
  if (rule == TypeRule::Logical) return Type::Bool;
  if (rule == TypeRule::Choice) operands = operands.subspan(1);
  const Type common = common_type(operands);
  if (core::is_inexact(common)) return common;
  switch (rule) {
    case TypeRule::Number: return common == Type::Bool ? Type::Int8 : common;
    case TypeRule::Quotient: return Type::Float64;
    case TypeRule::Inexact:
      // Each operand finds its own float, so int8 with uint8 is float16 although int16 is not.
      if (std::ranges::any_of(operands, weak_scalar)) return core::inexact_type(common);
      return common_of(operands, core::inexact_type);
    default: return common;
  }
}

/// Integers compare exactly in NumPy even where no integer type holds both sides. This handles
/// those cases, and leaves the operands alone in all others.
std::optional<Value> compare_exactly(Call& call, Op op, std::span<Operand> operands, Type type,
                                     int lanes) {
  // What the comparison gives if the operand at `side` is certainly below (-1) or above (1).
  const auto verdict = [&](std::size_t side, int order) {
    std::array<Value, 2> stand_ins{call.constant(0, Type::Int8), call.constant(0, Type::Int8)};
    stand_ins[side] = call.constant(order, Type::Int8);
    return call.apply(op, stand_ins);
  };
  for (std::size_t side = 0; side < 2; ++side) {
    const Scalar* const scalar = weak_scalar(operands[side]);
    if (scalar != nullptr && core::is_integer(type) && !core::fits(*scalar, type)) {
      const Value other = call.capture(std::move(operands[1 - side]), type, lanes);
      return call.despite(call.broadcast(verdict(side, scalar->real() < 0 ? -1 : 1), other.shape()),
                          other);
    }
    const std::optional<DType> own = strong_dtype(operands[side]);
    const std::optional<DType> other = strong_dtype(operands[1 - side]);
    if (own && other && own->kind() == Kind::Signed && other->scalar_type() == Type::UInt64) {
      const Value signed_side = call.capture(std::move(operands[side]), Type::Int64, lanes);
      std::array<Value, 2> as_unsigned;
      as_unsigned[side] = call.cast(signed_side, Type::UInt64);
      as_unsigned[1 - side] = call.capture(std::move(operands[1 - side]), Type::UInt64, lanes);
      return call.apply(Op::where, call.apply(Op::less, signed_side, call.constant(0, Type::Int64)),
                        verdict(side, -1), call.apply(op, as_unsigned));
    }
  }
  return std::nullopt;
}

[[noreturn]] void refuse_dtypes(const Call& call, std::span<const Operand> operands) {
  std::string names;
  for (const Operand& operand : operands) {
    const std::optional<DType> dtype = strong_dtype(operand);
    names += names.empty() ? "" : " and ";
    names += dtype ? dtype->name() : fmt::format("the number {}", *weak_scalar(operand));
  }
  core::fail<TypeError>("{}: not defined for {}", call.name(), names);
}

} // namespace

Array apply_to_list(const char* name, Op op, std::vector<Operand> operands,
                    std::optional<DType> dtype, Casting casting) {
  return apply_op(name, op, operands, dtype, casting);
}

Type common_type(std::span<const Operand> operands) {
  return common_of(operands, [](Type type) { return type; });
}

int common_lanes(const Call& call, std::span<const Operand> operands) {
  std::optional<DType> vector;
  for (const Operand& operand : operands) {
    const std::optional<DType> dtype = strong_dtype(operand);
    if (!dtype || dtype->lanes() == 1) continue;
    if (vector && vector->lanes() != dtype->lanes()) {
      core::fail<TypeError>("{}: {} and {} have different numbers of lanes", call.name(), *vector,
                            *dtype);
    }
    vector = dtype;
  }
  if (!vector) return 1;
  // Checked here, while a message can still show the shapes without their lanes.
  Shape shape;
  for (const Operand& operand : operands)
    shape = core::broadcast_shapes(call.name(), shape, shape_of(operand));
  return vector->lanes();
}

void check_cast(const Call& call, std::string_view what, DType from, DType to, Casting casting) {
  if (can_cast(from, to, casting)) return;
  core::fail<TypeError>("{}: the {} {} does not fit {}; cast it with astype()", call.name(), from,
                        what, to);
}

void check_cast(const Call& call, const Operand& operand, DType to, Casting casting) {
  const Scalar* const number = weak_scalar(operand);
  const DType from = number != nullptr ? DType(core::promote(to.scalar_type(), number->kind()))
                                       : strong_dtype(operand).value_or(to);
  check_cast(call, "operand", from, to, casting);
}

Computed compute(Call& call, Op op, std::span<Operand> operands, std::optional<DType> dtype,
                 Casting casting) {
  const core::OpInfo& info = core::info(op);
  const int lanes = common_lanes(call, operands);
  if (lanes > 1 && op != Op::where) refuse_structs(call.name(), DType(Type::UInt8, lanes));
  Type type = call.available(working_type(info.rule, operands));
  if (dtype && info.rule > TypeRule::Quotient) { // its result is not of the type that it works in
    Value value = compute(call, op, operands).value;
    check_cast(call, "result", DType(value.type, lanes), *dtype, casting);
    return {call.cast(std::move(value), dtype->scalar_type()), lanes};
  }
  if (dtype) {
    for (const Operand& operand : operands) check_cast(call, operand, *dtype, casting);
    type = dtype->scalar_type();
  }
  if (info.spelling(type).empty() || (lanes > 1 && core::is_complex(type)))
    refuse_dtypes(call, operands);

  if (info.rule == TypeRule::Comparison) {
    if (auto exact = compare_exactly(call, op, operands, type, lanes))
      return {std::move(*exact), lanes};
  }
  const std::optional<std::size_t> checked = checked_operand(op, operands);
  if (const Scalar* number = checked ? weak_scalar(operands[*checked]) : nullptr)
    check_number(call, op, *number, type);
  if (const Scalar* exponent = op == Op::pow ? weak_scalar(operands[1]) : nullptr) {
    if (core::ask(*exponent, [](const Scalar& x) { return x.real() == 2 && x.imag() == 0; })) {
      return {call.apply(Op::square, call.capture(std::move(operands[0]), type, lanes)), lanes};
    }
  }

  const auto take = [&](std::size_t k, Type as) {
    const bool needs_check = k == checked && weak_scalar(operands[k]) == nullptr;
    Value items = call.capture(std::move(operands[k]), as, lanes);
    if (needs_check) return checked_items(call, op, std::move(items), lanes);
    return items;
  };
  if (operands.size() == 1) return {call.apply(op, take(0, type)), lanes};
  if (operands.size() == 3) {
    std::array values{take(0, info.rule == TypeRule::Choice ? Type::Bool : type), take(1, type),
                      take(2, type)};
    return {call.apply(op, values), lanes};
  }
  for (std::size_t side = 0; side < 2; ++side) {
    if (const Scalar* number = weak_scalar(operands[side])) {
      return {call.apply_with(op, *number, side, take(1 - side, type)), lanes};
    }
  }
  std::array values{take(0, type), take(1, type)};
  return {call.apply(op, values), lanes};
}

Array apply_op(const char* name, Op op, std::span<Operand> operands, std::optional<DType> dtype,
               Casting casting) {
  if (is_logging()) {
    const std::optional<MaskedItems> selection = unmask(op, operands);
    Array result =
        logged(name, apply_to_list, name, op, {operands.begin(), operands.end()}, dtype, casting);
    return selection ? remask(std::move(result), *selection) : result;
  }
  if (std::optional<Array> result = dtype ? std::nullopt : apply_plain_op(name, op, operands))
    return std::move(*result);
  Call call(name, operands);
  const std::optional<MaskedItems> selection = unmask(op, operands);
  auto [value, lanes] = compute(call, op, operands, dtype, casting);
  Array result = call.result(std::move(value), lanes);
  return selection ? remask(std::move(result), *selection) : result;
}

Array weigh(Operand a, Operand b) {
  return elementwise("multiply", Op::weigh, std::move(a), std::move(b));
}

} // namespace ops

#define CLARET_FUNCTION_1(name)                                                                    \
  Array name(Array a) {                                                                            \
    return ops::elementwise(#name, core::Op::name, std::move(a));                                  \
  }
#define CLARET_FUNCTION_2(name)                                                                    \
  Array name(Operand a, Operand b) {                                                               \
    return ops::elementwise(#name, core::Op::name, std::move(a), std::move(b));                    \
  }
#define CLARET_FUNCTION_3(name)                                                                    \
  Array name(Operand condition, Operand a, Operand b) {                                            \
    return ops::elementwise(#name, core::Op::name, std::move(condition), std::move(a),             \
                            std::move(b));                                                         \
  }
#define CLARET_OP(name, arity, ...) CLARET_FUNCTION_##arity(name)
#define CLARET_INTERNAL_OP(...)
#include "core/op_table.def"

Array if_positive(Operand criterion, Operand a, Operand b) {
  constexpr const char* name = "if_positive";
  // A number has no queue, so it must not be compared on the default one.
  if (const Scalar* number = ops::weak_scalar(criterion)) {
    return ops::elementwise(name, core::Op::where, number->real() > 0, std::move(a), std::move(b));
  }
  Array positive = ops::elementwise(name, core::Op::greater, std::move(criterion), 0);
  return ops::elementwise(name, core::Op::where, std::move(positive), std::move(a), std::move(b));
}

Array clip(Array a, Operand low, Operand high) {
  return clip(std::move(a), {std::move(low), std::move(high)});
}

Array clip(Array a, Limits limits) {
  // Integer limits bound indices, which spares their checks, but only if they are known.
  for (std::optional<Operand>* limit : {&limits.min, &limits.max}) {
    const Scalar* const number = *limit ? ops::weak_scalar(**limit) : nullptr;
    if (number != nullptr && core::is_integer(a.dtype().kind())) *limit = core::fixed(*number);
  }
  // An integer limit beyond the dtype's range limits nothing, rather than overflows.
  const auto binds = [type = a.dtype().scalar_type()](const std::optional<Operand>& limit,
                                                      int side) {
    const Scalar* const number = limit ? ops::weak_scalar(*limit) : nullptr;
    const bool beyond = number != nullptr && core::is_integer(number->kind()) &&
                        core::is_integer(type) && !core::fits(*number, type) &&
                        number->real() * side > 0;
    return limit && !beyond;
  };
  const bool below = binds(limits.min, -1);
  const bool above = binds(limits.max, 1);
  if (below) a = ops::elementwise("clip", core::Op::maximum, std::move(a), std::move(*limits.min));
  if (above) a = ops::elementwise("clip", core::Op::minimum, std::move(a), std::move(*limits.max));
  return below || above ? a : a.copy();
}

} // namespace claret
