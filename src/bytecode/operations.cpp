#include "bytecode/operations.hpp"

#include "codegen/expressions.hpp"

#include <algorithm>
#include <map>
#include <tuple>

namespace claret::bytecode {
namespace {

using codegen::Expression;
using core::Op;
using enum Operation::Kind;
using enum Repertoire;

bool is_among(Op op, std::initializer_list<Op> ops) {
  return std::ranges::count(ops, op) > 0;
}

/// Each adds a little to the first build that a user waits for.
bool is_basic(Op op, Type type) {
  if (type == Type::Int64 && is_among(op, {Op::bitwise_and, Op::bitwise_or, Op::bitwise_xor,
                                           Op::maximum, Op::minimum, Op::check_index}))
    return true;
  if (type != Type::Int64 && type != Type::Float32 && type != Type::Float64) return false;
  return is_among(op,
                  {Op::add, Op::subtract, Op::multiply, Op::divide, Op::negative, Op::abs, Op::sqrt,
                   Op::maximum, Op::minimum, Op::equal, Op::not_equal, Op::less, Op::less_equal});
}

Repertoire needs_of(const Operation& operation) {
  const auto [kind, type, op, result] = operation;
  if (type == Type::Float16 || result == Type::Float16) return kind == Apply ? Full : Common;
  if (kind != Apply) {
    const bool is_odd =
        type == Type::UInt64 || result == Type::UInt64 || op == Op::fmax || op == Op::fmin;
    return is_odd ? Common : Basic;
  }
  if (is_basic(op, type)) return Basic;
  const bool is_cheap = !codegen::is_costly(op);
  if (core::is_complex(type)) {
    return is_among(op, {Op::subtract, Op::multiply, Op::weigh, Op::divide, Op::negative, Op::conj,
                         Op::abs, Op::to_scaled, Op::scaled_multiply, Op::from_scaled})
               ? Common
               : Full;
  }
  if (is_among(op, {Op::nextafter, Op::logb, Op::ldexp, Op::heaviside})) return Full;
  return is_cheap || is_among(op, {Op::exp, Op::log, Op::log1p, Op::sin, Op::cos, Op::tanh, Op::pow,
                                   Op::floor_divide, Op::remainder, Op::philox})
             ? Common
             : Full;
}

bool can_be_needed(Op op, Type type) {
  const std::string_view spelling = core::info(op).spelling(type);
  if (spelling.size() <= 1 || working_type(op, type) != type) return false;
  if (core::is_check(op)) return type == Type::Int64;
  if (op == Op::philox || op == Op::multiply_high) return type == Type::UInt64;
  // The assembler makes these out of other instructions.
  return !is_among(op,
                   {Op::where, Op::real, Op::imag, Op::square, Op::greater, Op::greater_equal}) &&
         !(op == Op::add && core::is_complex(type));
}

class Catalogue {
public:
  static const Catalogue& instance() {
    static const auto* const catalogue = new Catalogue; // usable while statics are destroyed
    return *catalogue;
  }

  Opcode find(const Operation& operation) const { return opcodes_.at(key_of(operation)); }

  /// In the order of their opcodes.
  std::vector<Operation> operations;

private:
  Catalogue() {
    for (const Type type : {Type::Int64, Type::UInt64, Type::Float16, Type::Float32, Type::Float64,
                            Type::Complex64, Type::Complex128}) {
      for (auto op = Op{}; op != Op::user; op = Op(static_cast<int>(op) + 1)) {
        if (can_be_needed(op, type)) add({Apply, type, op});
      }
    }
    for (const Type real : {Type::Float32, Type::Float64}) {
      for (const Op op : {Op::maximum, Op::minimum, Op::fmax, Op::fmin}) add({Join, real, op});
      add({Accumulate, real});
      for (const Type integer : {Type::Int64, Type::UInt64}) add({Cast, integer, Op::cast, real});
      for (const Type result : {Type::Int32, Type::Int64, Type::UInt64, Type::Float16,
                                real == Type::Float32 ? Type::Float64 : Type::Float32})
        add({Cast, real, Op::cast, result});
    }
    add({Unpack, Type::Int64, Op::cast, Type::Float16});
    add({Pack, Type::Float16, Op::cast, Type::Int64});
  }

  static std::tuple<Operation::Kind, Type, Op, Type> key_of(const Operation& operation) {
    return {operation.kind, operation.type, operation.op, operation.result};
  }

  /// Ops that are spelt alike, as abs and fabs are, share an opcode.
  void add(const Operation& operation) {
    const auto is_twin = [&](const Operation& other) {
      return operation.kind == Apply && other.kind == Apply && other.type == operation.type &&
             core::info(other.op).spelling(other.type) ==
                 core::info(operation.op).spelling(operation.type);
    };
    const auto place = std::ranges::find_if(operations, is_twin) - operations.begin();
    if (place == std::ssize(operations)) operations.push_back(operation);
    opcodes_[key_of(operation)] = {
        static_cast<std::uint16_t>(static_cast<int>(Control::Count) + place),
        needs_of(operations[static_cast<std::size_t>(place)])};
  }

  std::map<std::tuple<Operation::Kind, Type, Op, Type>, Opcode> opcodes_;
};

/// Writes what one operation does to one chunk.
class CaseWriter {
public:
  CaseWriter(codegen::Writer& out, codegen::Library& library, int lanes)
      : out_(out), library_(library), lanes_(lanes) {}

  void write(const Operation& operation) {
    const auto [kind, type, op, result] = operation;
    const std::size_t arity = kind == Accumulate ? 3 : core::info(op).arity;
    std::vector<Expression> operands;
    for (std::size_t k = 0; k < arity; ++k)
      operands.push_back(read(core::is_sampler(op) && k + 1 < arity ? Type::Int64 : type, k));
    const Expression& first = operands.front();
    const auto by_lane = [&](const char* form) {
      return Expression{spell(form, Type::Float16, {first.text}), {operation.result, lanes_}};
    };
    switch (kind) {
      case Apply:
        if (core::is_check(op))
          out_.line("global long* const fault = (global long*)table[step->fault];");
        return assign(codegen::apply(library_, op, operands));
      case Join: return assign(codegen::join(library_, op, first, operands[1]));
      case Cast: return assign(codegen::cast(library_, first, result));
      case Unpack: return assign(by_lane("(R)(EACH(from_half_S((ushort)a.LANE)))"));
      case Pack: return assign(by_lane("(L)(EACH(to_half_S(a.LANE)))"));
      default:
        out_.line("{};", spell("accumulate_T(&x0, &x1, x2)", type));
        assign("(*result)", type, "x0");
        assign("CELL(second_result)", type, "x1");
    }
  }

private:
  std::string spell(std::string_view form, Type type, const std::vector<std::string>& parts = {}) {
    return library_.expand(form, {type, lanes_}, parts);
  }

  static const char* half_of_cell(Type type) {
    return core::computed_as(core::real_part(type)) == Type::Float32 ? "narrow" : "wide";
  }

  /// The kernel has pointers to the cells that most operations use.
  static std::string cell_of(char field) {
    return field <= 'b' ? fmt::format("(*{})", field) : fmt::format("CELL({})", field);
  }

  /// Defines a variable for the next operand.
  Expression read(Type type, std::size_t number) {
    std::vector<std::string> parts;
    while (parts.size() < (core::is_complex(type) ? 2U : 1U))
      parts.push_back(fmt::format("{}.{}", cell_of(field_++), half_of_cell(type)));
    const std::string name = fmt::format("x{}", number);
    out_.line("{} {} = {};", spell("T", type), name,
              spell(core::is_complex(type) ? "make_T(as_R(a), as_R(b))" : "as_T(a)", type, parts));
    return {name, {type, lanes_}};
  }

  void assign(const Expression& value) {
    const Type type = value.of.type;
    if (!core::is_complex(type)) return assign("(*result)", type, value.text);
    out_.line("const {} value = {};", spell("T", type), value.text);
    assign("(*result)", core::real_part(type), "value.re");
    assign("CELL(second_result)", core::real_part(type), "value.im");
  }

  void assign(std::string_view cell, Type type, const std::string& value) {
    out_.line("{}.{} = {};", cell, half_of_cell(type),
              spell(core::is_inexact(type) ? "as_I(a)" : "convert_L(a)", type, {value}));
  }

  codegen::Writer& out_;
  codegen::Library& library_;
  int lanes_;
  char field_ = 'a';
};

} // namespace

Opcode opcode_of(const Operation& operation) {
  return Catalogue::instance().find(operation);
}

Type working_type(Op op, Type type) {
  // A step of nextafter depends on the format that the value is stored in.
  if (core::is_inexact(type)) return op == Op::nextafter ? type : core::computed_as(type);
  const bool ignores_sign =
      is_among(op, {Op::add, Op::subtract, Op::multiply, Op::negative, Op::pow, Op::equal,
                    Op::not_equal, Op::bitwise_and, Op::bitwise_or, Op::bitwise_xor,
                    Op::bitwise_invert, Op::bitwise_left_shift, Op::popcount});
  return type == Type::UInt64 && !ignores_sign ? type : Type::Int64;
}

Cases write_operations(codegen::Library& library, int lanes, Repertoire repertoire) {
  Cases cases;
  for (const Operation& operation : Catalogue::instance().operations) {
    const auto [kind, type, op, result] = operation;
    const auto [number, needs] = opcode_of(operation);
    const bool has_doubles = core::needs_doubles(type) || core::needs_doubles(result);
    if (needs > repertoire || (has_doubles && !library.target().doubles)) continue;
    const bool is_frequent =
        core::kind_of(type) == Kind::Real && is_among(op, {Op::add, Op::subtract, Op::multiply});
    codegen::Writer& out = is_frequent ? cases.frequent : cases.others;
    out.open("case {}:{}", number, is_frequent ? " FOR_CHUNKS" : "");
    if (is_frequent) out.line("OPERANDS");
    CaseWriter(out, library, lanes).write(operation);
    out.close(is_frequent ? " continue;" : " break;");
  }
  return cases;
}

} // namespace claret::bytecode
