#include "codegen/library.hpp"

#include "codegen/builtins.hpp"
#include "core/error.hpp"

#include <algorithm>
#include <map>
#include <sstream>

namespace claret::codegen {
namespace {

/// The files of cl/, which the build joins into one string literal.
constexpr const char* helper_source =
#include "helpers.cl.inc"
    ;

struct Helper {
  std::vector<std::string> conditions;
  std::string text;
};

bool is_digit(char c) {
  return c >= '0' && c <= '9';
}

bool is_name_part(char c) {
  return is_digit(c) || c == '_' || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

/// A helper runs from its line of conditions to the next empty line.
std::multimap<std::string, Helper, std::less<>> parse_helpers() {
  std::multimap<std::string, Helper, std::less<>> helpers;
  std::istringstream lines(helper_source);
  for (std::string line; std::getline(lines, line);) {
    if (!line.starts_with("//@")) continue;
    Helper helper;
    std::istringstream words(line.substr(3));
    for (std::string word; words >> word;) helper.conditions.push_back(word);
    while (std::getline(lines, line) && !line.empty()) helper.text += line + '\n';
    const std::size_t end = helper.text.find("_T(");
    const std::size_t start = helper.text.rfind(' ', end) + 1;
    helpers.emplace(helper.text.substr(start, end - start), helper);
  }
  return helpers;
}

/// The length of the name or number that `text` starts with, or else 1.
std::size_t token_length(std::string_view text) {
  if (!is_name_part(text[0])) return 1;
  const bool is_number = is_digit(text[0]);
  std::size_t length = 1;
  for (; length < text.size(); ++length) {
    const char c = text[length];
    const bool exponent_sign = c == '-' && (text[length - 1] == 'e' || text[length - 1] == 'p');
    if (!is_name_part(c) && !(is_number && (c == '.' || exponent_sign))) break;
  }
  return length;
}

/// The text inside the parentheses that `text` starts with.
std::string_view parenthesised(std::string_view text) {
  std::size_t end = 1;
  for (int depth = 1; depth > 0; ++end) {
    if (text[end] == '(') ++depth;
    if (text[end] == ')') --depth;
  }
  return text.substr(1, end - 2);
}

void replace_all(std::string& text, std::string_view marker, const std::string& replacement) {
  for (std::size_t at = text.find(marker); at != std::string::npos; at = text.find(marker)) {
    text.replace(at, marker.size(), replacement);
  }
}

std::string for_each_lane(std::string_view body, int lanes, std::string_view separator) {
  std::string result;
  for (int lane = 0; lane < lanes; ++lane) {
    std::string copy(body);
    replace_all(copy, ".LANE", lanes == 1 ? "" : fmt::format(".s{:x}", lane));
    replace_all(copy, "#LANE", std::to_string(lane));
    result.append(lane == 0 ? "" : separator).append(copy);
  }
  return result;
}

/// Unlike the type of its variables, this tells bool from uchar and half from float.
std::string label(ValueType of) {
  return fmt::format("{}{}{}", core::is_complex(of.type) ? "c" : "",
                     core::opencl_name(core::real_part(of.type)),
                     of.lanes == 1 ? "" : std::to_string(of.lanes));
}

} // namespace

std::string Library::expand(std::string_view text, ValueType of,
                            std::span<const std::string> operands) {
  std::string result;
  while (!text.empty()) {
    const std::string_view token = text.substr(0, token_length(text));
    text.remove_prefix(token.size());
    if (token == "EACH" || token == "EVERY") {
      const std::string_view body = parenthesised(text);
      text.remove_prefix(body.size() + 2);
      result +=
          expand(for_each_lane(body, of.lanes, token == "EACH" ? ", " : "\n  "), of, operands);
    } else if (is_digit(token[0])) {
      const bool is_decimal = token.find('.') != std::string::npos && !token.starts_with("0x");
      result.append(token).append(is_decimal && !core::needs_doubles(of.type) ? "f" : "");
    } else if (token.size() == 1 && static_cast<std::size_t>(token[0] - 'a') < operands.size()) {
      result += operands[static_cast<std::size_t>(token[0] - 'a')];
    } else {
      result += expand_name(token, of);
    }
  }
  return result;
}

std::string Library::program(const std::string& body) const {
  const std::string text = definitions_ + body;
  const bool doubles = text.find("double") != std::string::npos;
  return fmt::format("{}#pragma OPENCL FP_CONTRACT {}\n\n{}",
                     doubles ? "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n" : "",
                     target_.fast_math ? "ON" : "OFF", text);
}

std::string Library::expand_name(std::string_view name, ValueType of) {
  const char last = name.back();
  if (last < 'A' || last > 'Z') return std::string(name);

  const std::string limits = core::needs_doubles(of.type) ? "DBL" : "FLT";
  if (name == "BITS") return std::to_string(8 * core::size_of(of.type));
  if (name == "EPSILON") return limits + "_EPSILON";
  if (name == "SMALLEST") return limits + "_MIN";
  if (name == "LARGEST") return limits + "_MAX";
  if (name == "N" || name.starts_with('v')) {
    return fmt::format("{}{}", name.substr(0, name.size() - 1), of.lanes);
  }
  if (name == "M" && of.type == Type::Float16) return "half";
  if (name.size() == 1) return type_name(placeholder(last, of));
  if (name[name.size() - 2] != '_') return std::string(name);

  std::string_view stem = name.substr(0, name.size() - 2);
  if (stem == "to") stem = of.lanes == 1 ? "convert" : "as";
  if (stem != "convert" && stem != "as") return require(stem, placeholder(last, of));
  return fmt::format("{}_{}", stem, type_name(placeholder(last, of)));
}

ValueType Library::placeholder(char letter, ValueType of) const {
  const Type part = core::real_part(core::computed_as(of.type));
  const auto integer = [&](Kind kind, std::int64_t bytes) {
    return ValueType{core::find_type(kind, bytes).value_or(Type::Int64), of.lanes};
  };
  switch (letter) {
    case 'T': return of;
    case 'H': return {of.type, of.lanes / 2};
    case 'D': return {of.type, of.lanes * 2};
    case 'R': return {part, of.lanes};
    case 'S': return {part};
    case 'M': return {part, core::is_complex(of.type) ? 2 : 1};
    case 'I': return integer(Kind::Signed, core::size_of(part));
    // C would promote a narrow scalar to int, where a product can overflow.
    case 'U':
      return integer(Kind::Unsigned,
                     std::max<std::int64_t>(core::size_of(part), of.lanes == 1 ? 4 : 1));
    case 'B': return {Type::UInt8, of.lanes};
    case 'K': return {Type::UInt16, of.lanes};
    case 'W': return {Type::Float64, of.lanes};
    case 'L': return {Type::Int64, of.lanes};
    case 'X': return integer(Kind::Unsigned, schedule_.wide ? 8 : 4);
    case 'Y': return integer(Kind::Signed, schedule_.wide ? 8 : 4);
    default: core::fail<Error>("internal error: '{}' is not a placeholder", letter);
  }
}

std::string Library::type_name(ValueType of) {
  std::string name =
      label({of.type == Type::Bool ? Type::UInt8 : core::computed_as(of.type), of.lanes});
  if (core::is_complex(of.type) && defined_.insert(name).second) {
    definitions_ += fmt::format("typedef struct {{ {} re, im; }} {};\n\n", name.substr(1), name);
  }
  return name;
}

std::string Library::require(std::string_view helper, ValueType of) {
  std::string name = fmt::format("{}_{}", helper, label(of));
  if (!defined_.insert(name).second) return name;
  static const auto& helpers = *new auto(parse_helpers()); // usable while statics are destroyed
  for (auto [next, end] = helpers.equal_range(helper); next != end; ++next) {
    const Helper& candidate = next->second;
    if (std::ranges::all_of(candidate.conditions, [&](const auto& c) { return holds(c, of); })) {
      const std::string text = expand(candidate.text, of); // defines what it calls first
      definitions_ += "static " + text + '\n';
      return name;
    }
  }
  const std::string wrapper = builtin_wrapper(helper, of, target_);
  if (wrapper.empty()) core::fail<Error>("internal error: no kernel helper {}", name);
  const std::string text = expand(wrapper, of);
  definitions_ += (shares_code_ ? "static __attribute__((noinline)) " : "static ") + text + '\n';
  return name;
}

bool Library::holds(std::string_view condition, ValueType of) const {
  const Kind kind = core::kind_of(of.type);
  const std::pair<std::string_view, bool> conditions[] = {
      {"bool", kind == Kind::Bool},
      {"signed", kind == Kind::Signed},
      {"unsigned", kind == Kind::Unsigned},
      {"integer", core::is_integer(kind)},
      {"real", kind == Kind::Real},
      {"complex", kind == Kind::Complex},
      {"half", of.type == Type::Float16},
      {"single", of.type == Type::Float32},
      {"double", of.type == Type::Float64},
      {"scalar", of.lanes == 1},
      {"vector", of.lanes > 1},

      {"aligned", schedule_.on_gpu()},
      {"cpu", target_.cpu},
      {"doubles", target_.doubles},
      {"ptx", target_.ptx},
  };
  for (const auto& [name, value] : conditions) {
    if (name == condition) return value;
  }
  core::fail<Error>("internal error: '{}' is not a helper's condition", condition);
}

} // namespace claret::codegen
