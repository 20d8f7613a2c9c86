#include "codegen/expressions.hpp"

#include "core/error.hpp"

#include <fmt/ranges.h>

#include <algorithm>

namespace claret::codegen {
namespace {

using core::Op;

constexpr int least_shared_cost = 12;

Expression spell(Library& library, std::string_view text, ValueType of, const std::string& a) {
  return {library.expand(text, of, std::span(&a, 1)), of};
}

/// Bools are 0 or 1, but a comparison gives -1 in a vector's lanes.
Expression from_mask(Library& library, const std::string& mask, int lanes) {
  return spell(library, "convert_T(a) & (T)1", {Type::Bool, lanes}, mask);
}

Expression round_to_half(Library& library, const Expression& value) {
  const Expression rounded = spell(library, "round_half_T(a)", value.of, value.text);
  return spell(library, value.of.type == Type::Float32 ? "a" : "convert_T(a)",
               {Type::Float16, value.of.lanes}, rounded.text);
}

/// C leaves out-of-range conversions undefined. These saturate at 32 or 64 bits and then wrap, so
/// that -1.0 becomes 255 as uint8, as it does in NumPy.
Expression float_to_integer(Library& library, const Expression& value, ValueType result) {
  const auto saturated = [&](Type type) {
    return fmt::format("convert_{}_sat({})", library.expand("T", {type, result.lanes}), value.text);
  };
  if (result.type == Type::UInt64) {
    return {library.expand("convert_T(min(a, (L)0)) + b", result,
                           std::vector{saturated(Type::Int64), saturated(Type::UInt64)}),
            result};
  }
  const bool needs_long = result.type == Type::Int64 || result.type == Type::UInt32;
  return spell(library, "convert_T(a)", result, saturated(needs_long ? Type::Int64 : Type::Int32));
}

std::string limit(Type type, bool largest) {
  const std::int64_t bits = 8 * core::size_of(type);
  switch (core::kind_of(type)) {
    case Kind::Bool: return largest ? "1" : "0";
    case Kind::Unsigned: return largest ? "-1" : "0";
    case Kind::Signed: return fmt::format("{}{}L", largest ? "" : "~", INT64_MAX >> (64 - bits));
    default: return largest ? "INFINITY" : "-INFINITY";
  }
}

/// Calls a function for a costly op, none of which gives a mask.
std::string call_shared(Library& library, Op op, const std::vector<Expression>& operands,
                        ValueType working, const std::vector<std::string>& arguments) {
  const core::OpInfo& info = core::info(op);
  const std::string name = fmt::format("shared_{}_{}_{}", info.name, working.type, working.lanes);
  if (library.claim(name)) {
    std::vector<std::string> parameters;
    parameters.reserve(operands.size());
    for (const Expression& operand : operands) {
      parameters.push_back(fmt::format("{} {}",
                                       library.expand("T", {operand.of.type, working.lanes}),
                                       static_cast<char>('a' + parameters.size())));
    }
    const std::string result = library.expand("T", {info.result_type(working.type), working.lanes});
    const std::string body = library.expand(info.spelling(working.type), working);
    library.define(fmt::format("static __attribute__((noinline)) {} {}({}) {{ return {}; }}\n\n",
                               result, name, fmt::join(parameters, ", "), body));
  }
  return fmt::format("{}({})", name, fmt::join(arguments, ", "));
}

} // namespace

bool is_costly(Op op) {
  return core::info(op).cost >= least_shared_cost;
}

Expression widen(Library& library, const Expression& value, int lanes) {
  if (value.of.lanes == lanes) return value;
  return spell(library, core::is_complex(value.of.type) ? "make_T((R)a.re, (R)a.im)" : "(T)a",
               {value.of.type, lanes}, value.text);
}

Expression apply(Library& library, Op op, const std::vector<Expression>& operands) {
  int lanes = 1;
  for (const Expression& operand : operands) lanes = std::max(lanes, operand.of.lanes);
  std::vector<std::string> texts;
  texts.reserve(operands.size());
  for (const Expression& operand : operands) texts.push_back(widen(library, operand, lanes).text);

  const core::OpInfo& info = core::info(op);
  const Type type = operands.back().of.type;
  // A step of nextafter depends on the format that the value is stored in.
  const ValueType working{op == Op::nextafter ? type : core::computed_as(type), lanes};
  const std::string text = library.shares_code() && is_costly(op)
                               ? call_shared(library, op, operands, working, texts)
                               : library.expand(info.spelling(type), working, texts);
  if (info.rule == core::TypeRule::Comparison || info.rule == core::TypeRule::Test) {
    return from_mask(library, text, lanes);
  }
  if (type == Type::Float16) return round_to_half(library, {text, {Type::Float32, lanes}});
  return {text, {info.result_type(type), lanes}};
}

Expression join(Library& library, Op op, const Expression& a, const Expression& b) {
  if (!has_own_join(op, a.of.type)) return apply(library, op, {a, b});
  const bool takes_larger = op == Op::maximum || op == Op::fmax;
  const ValueType working{core::computed_as(a.of.type), a.of.lanes};
  const auto written = [&](const char* text, std::initializer_list<std::string> operands) {
    return Expression{library.expand(text, working, operands), a.of};
  };
  if (library.target().ptx && library.target().ampere && working.type == Type::Float32 &&
      (op == Op::maximum || op == Op::minimum)) {
    return written(takes_larger ? "greatest_T(a, b)" : "least_T(a, b)", {a.text, b.text});
  }
  return written(takes_larger ? "a == b ? as_T(as_I(a) & as_I(b)) : c"
                              : "a == b ? as_T(as_I(a) | as_I(b)) : c",
                 {a.text, b.text, apply(library, op, {{a.text, working}, {b.text, working}}).text});
}

Expression cast(Library& library, const Expression& value, Type to) {
  const Type from = value.of.type;
  const int lanes = value.of.lanes;
  const ValueType result{to, lanes};
  if (to == Type::Bool) {
    const char* const test = core::is_complex(from) ? "a.re != 0.0 || a.im != 0.0" : "a != (T)0";
    return from_mask(library, spell(library, test, value.of, value.text).text, lanes);
  }
  if (core::is_complex(to)) {
    return spell(library,
                 core::is_complex(from) ? "make_T(convert_R(a.re), convert_R(a.im))"
                                        : "make_T(convert_R(a), (R)0)",
                 result, value.text);
  }
  if (core::is_complex(from)) {
    return cast(library, {value.text + ".re", {core::real_part(from), lanes}}, to);
  }
  if (to == Type::Float16) {
    // A double must round straight to half: going through float would round twice.
    return round_to_half(library,
                         from == Type::Float64 ? value : cast(library, value, Type::Float32));
  }
  if (core::is_inexact(from) && core::is_integer(to))
    return float_to_integer(library, value, result);
  return spell(library, "convert_T(a)", result, value.text);
}

Expression half_of(Library& library, const Expression& vector, bool high) {
  const char* const form = core::is_complex(vector.of.type) ? "make_T(a.re.b, a.im.b)" : "a.b";
  const ValueType of{vector.of.type, vector.of.lanes / 2};
  return {library.expand(form, of, std::vector<std::string>{vector.text, high ? "hi" : "lo"}), of};
}

Expression neutral(Library& library, Op combine, ValueType of) {
  using core::Identity;
  const Identity identity = core::identity_of(combine).value();
  const bool is_one =
      identity == Identity::One || (identity == Identity::AllBits && of.type == Type::Bool);
  std::string value = std::to_string(is_one ? 1 : identity == Identity::AllBits ? -1 : 0);
  const bool is_order = identity >= Identity::Lowest;
  if (is_order) value = limit(of.type, identity == Identity::Highest || combine == Op::fmin);
  if (identity == Identity::NaN && core::is_inexact(of.type)) value = std::string("NAN");
  if (!core::is_complex(of.type)) return spell(library, "(T)(S)a", of, value);
  return spell(library, is_order ? "make_T((R)a, (R)a)" : "make_T((R)a, (R)0)", of, value);
}

} // namespace claret::codegen
