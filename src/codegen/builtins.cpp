#include "codegen/builtins.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace claret::codegen {
namespace {

constexpr std::string_view unary_builtins[] = {"acos",  "acosh", "asin",  "asinh", "atan",  "atanh",
                                               "cbrt",  "cos",   "cosh",  "erf",   "erfc",  "exp",
                                               "exp10", "exp2",  "expm1", "log",   "log10", "log1p",
                                               "log2",  "sin",   "sinh",  "tan",   "tanh"};
constexpr std::string_view binary_builtins[] = {"atan2", "hypot", "pow"};

/// The one width at which the device's own function is called.
int lanes_called(Type type, const Target& target) {
  if (!target.cpu) return 1;
  return type == Type::Float64 ? 8 : 16;
}

} // namespace

std::string builtin_wrapper(std::string_view name, ValueType of, const Target& target) {
  const bool is_binary = std::ranges::count(binary_builtins, name) > 0;
  if (!is_binary && std::ranges::count(unary_builtins, name) == 0) return "";

  // The same form for each parameter, such as "a.lo, b.lo".
  const auto each = [&](const char* form) {
    const std::string first = fmt::format(fmt::runtime(form), 'a');
    return is_binary ? first + ", " + fmt::format(fmt::runtime(form), 'b') : first;
  };
  const int lanes = lanes_called(of.type, target);
  const std::string call =
      of.lanes == lanes  ? fmt::format("{}({})", name, each("{}"))
      : of.lanes < lanes ? fmt::format("{}_D({}).lo", name, each("(D)({0}, {0})"))
      : lanes == 1       ? fmt::format("(T)(EACH({}({})))", name, each("{}.LANE"))
                   : fmt::format("(T)({0}_H({1}), {0}_H({2}))", name, each("{}.lo"), each("{}.hi"));
  return fmt::format("T {}_T({}) {{ return {}; }}\n", name, each("T {}"), call);
}

} // namespace claret::codegen
