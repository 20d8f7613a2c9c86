#include "codegen/complex_api.hpp"

#include "codegen/expressions.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace claret::codegen {
namespace {

using core::Op;

/// A function beside the op table's.
struct Extra {
  std::string_view name;
  /// A letter for the result and for each of a, b and c: T for complex, R for real.
  std::string_view types;
  std::string_view formula;
};

constexpr Extra extras[] = {
    {"new", "TRR", "make_T(a, b)"},
    {"fromreal", "TR", "make_T(a, 0.0)"},
    {"real", "RT", "a.re"},
    {"imag", "RT", "a.im"},
    {"abs_squared", "RT", "a.re * a.re + a.im * a.im"},
    {"neg", "TT", "make_T(-a.re, -a.im)"},
    {"sub", "TTT", "subtract_T(a, b)"},
    {"mul", "TTT", "multiply_T(a, b)"},
    {"fma", "TTTT", "add_T(multiply_T(a, b), c)"},
    {"addr", "TTR", "make_T(a.re + b, a.im)"},
    {"radd", "TRT", "make_T(a + b.re, b.im)"},
    {"mulr", "TTR", "scale_T(a, b)"},
    {"rmul", "TRT", "scale_T(b, a)"},
    {"divider", "TTR", "make_T(a.re / b, a.im / b)"},
    {"rdivide", "TRT", "divide_T(make_T(a, 0.0), b)"},
    {"powr", "TTR", "pow_T(a, make_T(b, 0.0))"},
    {"rpow", "TRT", "pow_T(make_T(a, 0.0), b)"},
};

/// The extras, and the op table's functions of one or two complex numbers.
std::vector<Extra> all_functions() {
  std::vector<Extra> functions(std::begin(extras), std::end(extras));
  for (std::size_t row = 0; row < core::public_ops; ++row) {
    const core::OpInfo& info = core::info(Op(row));
    if (info.spellings.complex.empty() || info.arity > 2) continue;
    const Type result = info.result_type(Type::Complex64);
    const std::string_view types = result == Type::Bool      ? "ITT"
                                   : result == Type::Float32 ? "RTT"
                                                             : "TTT";
    functions.push_back({info.name, types.substr(0, info.arity + 1), info.spellings.complex});
  }
  return functions;
}

std::string define(Library& library, Type type, const Extra& function) {
  const std::string outer = public_type(library, type);
  std::string name = outer.substr(0, outer.size() - 1).append(function.name);
  if (!library.claim(name)) return name;
  const auto inner = [&](std::string_view text) { return library.expand(text, {type}); };
  const auto type_at = [&](std::size_t k) {
    return function.types[k] == 'T' ? outer : function.types[k] == 'R' ? inner("R") : "bool";
  };
  std::string parameters;
  std::vector<std::string> operands;
  for (std::size_t k = 1; k < function.types.size(); ++k) {
    const std::string parameter = fmt::format("claret_{}", k);
    parameters += fmt::format("{}{} {}", k > 1 ? ", " : "", type_at(k), parameter);
    operands.push_back(function.types[k] == 'T'
                           ? inner(fmt::format("make_T({0}.real, {0}.imag)", parameter))
                           : parameter);
  }
  const std::string formula = library.expand(function.formula, {type}, operands);
  const std::string body = function.types[0] == 'T'
                               ? fmt::format("const {} z = {};\n  return ({}){{z.re, z.im}};",
                                             inner("T"), formula, outer)
                               : fmt::format("return {};", formula);
  library.define(
      fmt::format("static {} {}({}) {{\n  {}\n}}\n\n", type_at(0), name, parameters, body));
  return name;
}

} // namespace

std::string public_type(Library& library, Type type) {
  if (type == Type::Bool) return "bool";
  std::string name = library.expand("T", {type});
  if (!core::is_complex(type)) return name;
  name += "_t";
  if (library.claim(name)) {
    library.define(
        fmt::format("typedef struct __attribute__((aligned({}))) {{ {} real, imag; }} {};\n\n",
                    core::size_of(type), library.expand("R", {type}), name));
  }
  return name;
}

std::string public_function(Library& library, Type complex, std::string_view name) {
  const std::vector<Extra> functions = all_functions();
  const auto found = std::ranges::find(functions, name, &Extra::name);
  return found == functions.end() ? "" : define(library, complex, *found);
}

std::string complex_header(const Target& target) {
  Library library(target, {});
  if (target.doubles) library.define("#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n");
  for (const Extra& function : all_functions()) {
    define(library, Type::Complex64, function);
    if (target.doubles) define(library, Type::Complex128, function);
  }
  return library.definitions();
}

} // namespace claret::codegen
