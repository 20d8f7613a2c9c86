// The fields of a plain struct, as a tuple. Nothing here is part of the API.
#pragma once

#include <tuple>
#include <utility>

namespace claret::compiling {

inline constexpr std::size_t most_fields = 16;

/// Stands for the initializer of any field. The position only lets a pack repeat it.
template <std::size_t Position>
struct AnyField {
  template <class T>
  operator T() const;
};

/// A struct has as many fields as the longest braced list that can initialize it has entries.
template <class T, std::size_t... K>
constexpr std::size_t count_fields(std::index_sequence<K...> /*positions*/) {
  if constexpr (sizeof...(K) == 0 || requires { T{AnyField<K>()...}; }) {
    return sizeof...(K);
  } else {
    return count_fields<T>(std::make_index_sequence<sizeof...(K) - 1>());
  }
}

/// Braces, unlike parentheses, let several entries initialize one C array.
template <class T, std::size_t... K>
constexpr bool has_c_array(std::index_sequence<K...> /*positions*/) {
#ifdef __cpp_aggregate_paren_init
  return sizeof...(K) > 1 && !std::is_constructible_v<T, AnyField<K>...>;
#else
  return false;
#endif
}

/// Returns a tuple of references.
template <class T>
auto fields_of(const T& value) {
  constexpr std::size_t entries = count_fields<T>(std::make_index_sequence<most_fields + 1>());
  constexpr std::size_t count = has_c_array<T>(std::make_index_sequence<entries>()) ? 0 : entries;
  static_assert(count == entries, "use a std::array in place of a struct's C array");
  static_assert(count <= most_fields, "a struct may have 16 fields; group some in another struct");
#define CLARET_FIELDS(n, ...)                                                                      \
  if constexpr (count == (n)) {                                                                    \
    const auto& [__VA_ARGS__] = value;                                                             \
    return std::tie(__VA_ARGS__);                                                                  \
  }
  CLARET_FIELDS(1, a)
  CLARET_FIELDS(2, a, b)
  CLARET_FIELDS(3, a, b, c)
  CLARET_FIELDS(4, a, b, c, d)
  CLARET_FIELDS(5, a, b, c, d, e)
  CLARET_FIELDS(6, a, b, c, d, e, f)
  CLARET_FIELDS(7, a, b, c, d, e, f, g)
  CLARET_FIELDS(8, a, b, c, d, e, f, g, h)
  CLARET_FIELDS(9, a, b, c, d, e, f, g, h, i)
  CLARET_FIELDS(10, a, b, c, d, e, f, g, h, i, j)
  CLARET_FIELDS(11, a, b, c, d, e, f, g, h, i, j, k)
  CLARET_FIELDS(12, a, b, c, d, e, f, g, h, i, j, k, l)
  CLARET_FIELDS(13, a, b, c, d, e, f, g, h, i, j, k, l, m)
  CLARET_FIELDS(14, a, b, c, d, e, f, g, h, i, j, k, l, m, o)
  CLARET_FIELDS(15, a, b, c, d, e, f, g, h, i, j, k, l, m, o, p)
  CLARET_FIELDS(16, a, b, c, d, e, f, g, h, i, j, k, l, m, o, p, q)
#undef CLARET_FIELDS
  if constexpr (count == 0 || count > most_fields) return std::tuple();
}

} // namespace claret::compiling
