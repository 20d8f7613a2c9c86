#include "runtime/prototypes.hpp"

#include "core/tokens.hpp"

#include <fmt/ranges.h>

#include <map>
#include <set>

namespace claret::runtime {
namespace {

struct ScalarType {
  std::string name;
  /// The signed integer of the same size.
  std::string integer;

  bool is_real() const { return name == "float" || name == "double"; }
};

/// The prototypes by name. They follow sections 6.2.3 and 6.12 of the OpenCL 1.2 specification.
class Prototypes {
public:
  Prototypes() {
    const ScalarType types[] = {{"char", "char"},  {"short", "short"}, {"int", "int"},
                                {"long", "long"},  {"uchar", "char"},  {"ushort", "short"},
                                {"uint", "int"},   {"ulong", "long"},  {"float", "int"},
                                {"double", "long"}};
    for (const ScalarType& type : types) {
      for (const char* width : {"", "2", "3", "4", "8", "16"}) {
        add_arithmetic(type, width);
        add_loads_and_stores(type, width);
        for (const ScalarType& target : types) add_conversion(type, target, width);
      }
    }
    add_work_group_functions();
  }

  std::string_view of(std::string_view name) const {
    const auto found = by_name_.find(name);
    return found == by_name_.end() ? std::string_view() : found->second;
  }

private:
  /// `names` are separated by spaces.
  void add(std::string_view names, std::string_view result,
           std::initializer_list<std::string_view> parameters, const char* attribute = "const") {
    for (const core::Token& name : core::tokenize(names)) {
      by_name_[std::string(name.text)] +=
          fmt::format("{} __attribute__((overloadable, {})) {}({});\n", result, attribute,
                      name.text, fmt::join(parameters, ", "));
    }
  }

  void add_arithmetic(const ScalarType& type, const std::string& width) {
    const std::string& s = type.name;
    const std::string t = s + width;
    add("max min", t, {t, t});
    add("max min", t, {t, s});
    add("clamp", t, {t, t, t});
    add("clamp", t, {t, s, s});
    if (!type.is_real()) {
      add("abs", "u" + type.integer + width, {t});
      add("clz popcount", t, {t});
      if (s == type.integer) add("all any", "int", {t});
      return;
    }
    add("acos acosh asin asinh atan atanh cbrt ceil cos cosh cospi erf erfc exp exp10 exp2 expm1 "
        "fabs floor lgamma log log10 log1p log2 logb rint sign sin sinh sinpi sqrt tan tanh tanpi "
        "tgamma trunc",
        t, {t});
    add("atan2 copysign fmax fmin fmod hypot nextafter pow remainder", t, {t, t});
    add("fmax fmin", t, {t, s});
    add("fma", t, {t, t, t});
    add("ldexp", t, {t, "int" + width});
    add("ldexp", t, {t, "int"});
    add("ilogb", "int" + width, {t});
    add("isfinite isinf isnan signbit", width.empty() ? "int" : type.integer + width, {t});
  }

  void add_loads_and_stores(const ScalarType& type, const std::string& width) {
    const std::string t = type.name + width;
    for (const std::string space : {"global ", "local ", "private "}) {
      const std::string halves = space + "half*";
      if (!width.empty())
        add("vload" + width, t, {"size_t", "const " + space + type.name + "*"}, "pure");
      if (type.name == "float") add("vload_half" + width, t, {"size_t", "const " + halves}, "pure");
      if (type.is_real()) add("vstore_half" + width, "void", {t, "size_t", halves}, "");
    }
  }

  void add_conversion(const ScalarType& source, const ScalarType& target,
                      const std::string& width) {
    const std::string result = target.name + width;
    add("convert_" + result, result, {source.name + width});
    if (!target.is_real()) add("convert_" + result + "_sat", result, {source.name + width});
  }

  void add_work_group_functions() {
    add("get_global_id get_global_offset get_global_size get_group_id get_local_id get_local_size "
        "get_num_groups",
        "size_t", {"uint"});
    add("get_work_dim", "uint", {"void"});
    add("prefetch", "void", {"const global uchar*", "size_t"}, "nothrow");
    add("barrier", "void", {"cl_mem_fence_flags"}, "convergent");
    for (const char* space : {"global", "local"}) {
      for (const std::string_view type : {"int", "uint", "long", "ulong"}) {
        const std::string pointer = fmt::format("volatile {} {}*", space, type);
        add("atom_add", type, {pointer, type}, "");
        if (type.ends_with("long")) continue;
        add("atomic_add atomic_max atomic_min atomic_and atomic_or atomic_xchg", type,
            {pointer, type}, "");
        add("atomic_inc", type, {pointer}, "");
      }
    }
  }

  std::map<std::string, std::string, std::less<>> by_name_;
};

} // namespace

std::optional<std::string> with_prototypes(std::string_view source) {
  // Users' code, which may call anything, always follows a #line directive.
  if (source.find("#line") != std::string_view::npos) return std::nullopt;
  static const Prototypes& prototypes = *new Prototypes; // other threads may build during exit
  std::set<std::string_view> names;
  std::string text;
  for (const core::Token& token : core::tokenize(source)) {
    if (names.insert(token.text).second) text += prototypes.of(token.text);
  }
  return text.append(source);
}

} // namespace claret::runtime
