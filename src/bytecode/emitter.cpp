#include "bytecode/emitter.hpp"

#include <algorithm>
#include <bit>

namespace claret::bytecode {
namespace {

using core::Op;

bool is_float(Type type) {
  return core::computed_as(core::real_part(type)) == Type::Float32;
}

/// A bool is 0 or 1, on which these integer ops do the work of those that have no other spelling.
Op for_bools(Op op) {
  switch (op) {
    case Op::add:
    case Op::logical_or: return Op::bitwise_or;
    case Op::logical_and: return Op::bitwise_and;
    case Op::logical_xor: return Op::bitwise_xor;
    default: return op;
  }
}

Operation applying(Op op, Type type) {
  if (type == Type::Bool) op = for_bools(op);
  return {Operation::Kind::Apply, working_type(op, type), op};
}

Operation joining(Op op, Type type) {
  if (!codegen::has_own_join(op, type)) return applying(op, type);
  return {Operation::Kind::Join, core::computed_as(type), op};
}

Value as_type(Value value, Type type) {
  value.type = type;
  return value;
}

Control for_items(Control first, Type part) {
  const int step =
      part == Type::Float32 ? 4 : std::countr_zero(static_cast<unsigned>(core::size_of(part)));
  return Control(static_cast<int>(first) + step);
}

} // namespace

std::int64_t cell_bits(double value, Type type) {
  if (!is_float(type)) return std::bit_cast<std::int64_t>(value);
  const auto single = static_cast<float>(value);
  return std::bit_cast<std::int64_t>(std::array{single, single});
}

Value Value::cell(int k) const {
  Value result = *this;
  for (Register& part : result.parts)
    part.field = static_cast<std::uint16_t>(((part.field >> length_bits) + k) << length_bits);
  return result;
}

std::size_t Emitter::emit(Control control, std::array<std::uint16_t, 5> inputs,
                          const Register& result) {
  code.push_back({static_cast<std::uint16_t>(control), {result.field}, inputs});
  return code.size() - 1;
}

std::size_t Emitter::emit_with_numbers(Control control, std::size_t place,
                                       std::array<std::uint16_t, 3> inputs,
                                       const Register& result) {
  return emit(control,
              {inputs[0], inputs[1], inputs[2], static_cast<std::uint16_t>(place),
               static_cast<std::uint16_t>(place >> 16)},
              result);
}

void Emitter::emit(const Operation& operation, const Value& result,
                   std::span<const Value> operands) {
  const Opcode opcode = opcode_of(operation);
  needs = std::max(needs, opcode.needs);
  Word& word =
      code.emplace_back(Word{opcode.number, {result.parts[0].field, result.parts[1].field}});
  std::size_t next = 0;
  for (const Value& operand : operands) {
    for (std::size_t k = 0; k < operand.part_count(); ++k)
      word.inputs.at(next++) = operand.parts[k].field;
  }
}

Register Emitter::allocate(int cells) {
  for (auto first = is_taken_.begin(); is_taken_.end() - first >= cells; first += cells) {
    if (std::find(first, first + cells, true) != first + cells) continue;
    std::fill_n(first, cells, true);
    return {static_cast<std::uint16_t>((first - is_taken_.begin()) << length_bits | (cells - 1)),
            {nullptr, [first, cells](void*) { std::fill_n(first, cells, false); }}};
  }
  has_overflowed = true;
  return {};
}

Value Emitter::make(Type type, int cells) {
  Value value{type};
  for (std::size_t k = 0; k < value.part_count(); ++k)
    value.parts[k] = allocate(cells > 0 ? cells : depth);
  return value;
}

void Emitter::fill(const Value& target, std::int64_t bits) {
  const auto fields = std::bit_cast<std::array<std::uint16_t, 4>>(bits);
  for (std::size_t k = 0; k < target.part_count(); ++k)
    emit(Control::Literal, {fields[0], fields[1], fields[2], fields[3]}, target.parts[k]);
}

Value Emitter::literal(Type type, std::int64_t bits) {
  Value value = make(type, 1);
  fill(value, bits);
  return value;
}

void Emitter::copy(const Value& target, const Value& source) {
  for (std::size_t k = 0; k < target.part_count(); ++k)
    emit(Control::Copy, {source.parts[k].field}, target.parts[k]);
}

Value Emitter::compute(const Operation& operation, Type result, std::span<const Value> operands) {
  Value value = make(result);
  emit(operation, value, operands);
  return value;
}

Value Emitter::apply(Op op, std::vector<Value> operands) {
  const Value first = operands.front();
  const Type type = operands.back().type;
  switch (op) {
    case Op::where: return where(first, operands[1], operands[2]);
    case Op::second: return operands[1];
    case Op::real: return first.part(0);
    case Op::imag: return first.part(1);
    case Op::square: return apply(Op::multiply, {first, first});
    case Op::greater: return apply(Op::less, {operands[1], first});
    case Op::greater_equal: return apply(Op::less_equal, {operands[1], first});
    case Op::popcount: // of the type's own bits
      operands[0] = wrap(first, core::find_type(Kind::Unsigned, core::size_of(type)).value());
      break;
    default: break;
  }
  if (type == Type::Bool && (op == Op::logical_not || op == Op::bitwise_invert))
    return apply(Op::bitwise_xor, {first, literal(type, 1)});
  if (core::info(op).spelling(type) == "a") return operands[0];
  if (op == Op::add && core::is_complex(type)) return join(op, first, operands[1]);

  const Operation operation = applying(op, type);
  const Type result = core::info(op).result_type(type);
  const Value value = compute(operation, result, operands);
  if (result == Type::Float16 && operation.type != result)
    return cast(as_type(value, Type::Float32), result);
  return wrap(value, result);
}

Value Emitter::wrap(const Value& value, Type type) {
  if (!core::is_integer(type) || core::size_of(type) == 8) return as_type(value, type);
  Value result = make(type);
  emit(Control::Wrap,
       {value.parts[0].field, 0, core::kind_of(type) == Kind::Signed,
        static_cast<std::uint16_t>(8 * core::size_of(type))},
       result.parts[0]);
  return result;
}

Value Emitter::cast(const Value& value, Type to) {
  if (value.type == to) return value;
  if (to == Type::Bool) {
    const Value real =
        apply(Op::not_equal, {value.part(0), literal(core::real_part(value.type), 0)});
    return value.part_count() == 1 ? real : apply(Op::logical_or, {real, cast(value.part(1), to)});
  }
  const Type part = core::real_part(to);
  Value result = as_type(cast_real(value.part(0), part), to);
  if (core::is_complex(to))
    result.parts[1] =
        (value.part_count() == 2 ? cast_real(value.part(1), part) : literal(part, 0)).parts[0];
  return result;
}

Value Emitter::cast_real(const Value& value, Type to) {
  const Type from = working_type(Op::cast, value.type);
  const auto convert = [&](const Value& source, Type type, Type result) {
    return compute({Operation::Kind::Cast, type, Op::cast, result}, result, {&source, 1});
  };
  if (from == to) return as_type(value, to);
  if (core::is_integer(from)) {
    if (core::is_integer(to)) return wrap(value, to);
    return cast_real(convert(value, from, core::computed_as(to)), to);
  }
  if (core::is_inexact(to) || core::size_of(to) == 8 || to == Type::Int32)
    return convert(value, from, to);
  // As in codegen::cast(), the others saturate at a wider type and then wrap.
  return wrap(convert(value, from, to == Type::UInt32 ? Type::Int64 : Type::Int32), to);
}

Value Emitter::where(const Value& condition, const Value& a, const Value& b) {
  Value result = make(a.type);
  for (std::size_t k = 0; k < a.part_count(); ++k) {
    emit(is_float(a.type) ? Control::WhereFloat : Control::Where,
         {a.parts[k].field, b.parts[k].field, condition.parts[0].field}, result.parts[k]);
  }
  return result;
}

void Emitter::choose(const Value& result, const Value& a, const Value& b, bool is_for_all) {
  for (std::size_t k = 0; k < result.part_count(); ++k) {
    emit(is_float(result.type) ? Control::ChooseFloat : Control::Choose,
         {a.parts[k].field, b.parts[k].field, is_for_all}, result.parts[k]);
  }
}

Value Emitter::owned(Value value) {
  const auto is_fit = [&](const Register& part) {
    return part.field % (1 << length_bits) == depth - 1 && part.lease.use_count() == 1;
  };
  if (std::all_of(value.parts.begin(), value.parts.begin() + value.part_count(), is_fit))
    return value;
  Value result = make(value.type);
  copy(result, value);
  return result;
}

void Emitter::fold_into(const Value& total, Op op, const Value& term) {
  if (op != Op::add || !core::is_complex(total.type))
    return emit(joining(op, total.type), total, std::array{total, term});
  for (std::size_t k = 0; k < 2; ++k) fold_into(total.part(k), op, term.part(k));
}

Value Emitter::join(Op op, const Value& a, const Value& b) {
  if (op == Op::add && core::is_complex(a.type)) {
    return {a.type,
            {join(op, a.part(0), b.part(0)).parts[0], join(op, a.part(1), b.part(1)).parts[0]}};
  }
  if (!codegen::has_own_join(op, a.type)) return apply(op, {a, b});
  return compute(joining(op, a.type), a.type, std::array{a, b});
}

void Emitter::accumulate(const Value& total, const Value& carry, const Value& block) {
  const Type type = core::computed_as(core::real_part(total.type));
  for (std::size_t k = 0; k < total.part_count(); ++k) {
    emit({Operation::Kind::Accumulate, type}, {type, {total.parts[k], carry.parts[k]}},
         std::array{total.part(k), carry.part(k), block.part(k)});
  }
}

Value Emitter::load(Type type, std::size_t access, const Value* further) {
  const Value bits = make(type == Type::Float16 ? Type::Int64 : type);
  const auto parts = static_cast<std::uint16_t>(bits.part_count());
  for (std::uint16_t k = 0; k < parts; ++k) {
    emit_with_numbers(for_items(Control::Load8, core::real_part(type)), access,
                      further != nullptr ? std::array{further->parts[0].field, parts, k}
                                         : std::array<std::uint16_t, 3>{0, 0, k},
                      bits.parts[k]);
  }
  if (type == Type::Float16)
    return compute({Operation::Kind::Unpack, Type::Int64, Op::cast, type}, type, {&bits, 1});
  // Bytes that came from outside may hold any value for true.
  if (type == Type::Bool) return cast(as_type(bits, Type::Int64), type);
  return core::kind_of(type) == Kind::Signed ? wrap(bits, type) : bits;
}

void Emitter::store(const Value& value, std::size_t access) {
  const Type type = value.type;
  const Value bits =
      type != Type::Float16
          ? value
          : compute({Operation::Kind::Pack, type, Op::cast, Type::Int64}, Type::Int64, {&value, 1});
  for (std::size_t k = 0; k < bits.part_count(); ++k) {
    emit_with_numbers(for_items(Control::Store8, core::real_part(type)), access,
                      {bits.parts[k].field, 0, static_cast<std::uint16_t>(k)});
  }
}

} // namespace claret::bytecode
