// How Array::field() sees a struct's field. Nothing here is part of the API.
#pragma once

#include <claret/shape.hpp>

#include <cstring>
#include <utility>

namespace claret::detail {

/// Stands for the initializer of a Lane, and of nothing else.
template <class Lane>
struct Only {
  template <std::same_as<Lane> T>
  operator T() const {
    return static_cast<Lane>(value);
  }

  std::size_t value;
};

/// Whether a struct that is made from so many Lanes holds just those, side by side and in order.
template <class Struct, class Lane, std::size_t... K>
bool consists_of(std::index_sequence<K...> /*positions*/) {
  if constexpr (
      sizeof...(K) > 0 && requires { Struct{Only<Lane>{K}...}; } &&
      !requires {
        Struct{Only<Lane>{K}..., {}};
      }) {
    const Struct made{Only<Lane>{K + 1}...};
    const Lane lanes[] = {static_cast<Lane>(K + 1)...};
    return std::memcmp(static_cast<const void*>(&made), static_cast<const void*>(lanes),
                       sizeof lanes) == 0;
  }
  return false;
}

/// A struct is seen as its numbers if they all have one of these types. Otherwise it is seen as
/// bytes that have no arithmetic. It cannot be one item, since its size need not divide its
/// owner's.
template <class Struct, class Lane, class... Others>
DType describe_struct(Shape& extents) {
  constexpr std::size_t bytes = sizeof(Struct);
  // Longer lists are slow to compile.
  constexpr std::size_t room = bytes / sizeof(Lane) <= 64 ? bytes / sizeof(Lane) : 0;
  const bool is_full = consists_of<Struct, Lane>(std::make_index_sequence<room>());
  if (is_full ||
      (room == 4 && consists_of<Struct, Lane>(std::make_index_sequence < room == 4 ? 3 : 0 > ()))) {
    extents.push_back(is_full ? room : 3);
    return dtype_of<Lane>();
  }
  if constexpr (sizeof...(Others) > 0) {
    return describe_struct<Struct, Others...>(extents);
  } else {
    extents.push_back(bytes);
    return DType::of_struct(1);
  }
}

/// Returns the dtype of a field's items, and adds the extents that it has as an array.
template <class Field>
DType describe_field(Shape& extents) {
  if constexpr (std::is_enum_v<Field>) {
    return dtype_of<std::underlying_type_t<Field>>();
  } else if constexpr (HostItem<Field>) {
    return dtype_of<Field>();
  } else if constexpr (HostStruct<Field>) {
    return describe_struct<Field, float, double, signed char, unsigned char, short, unsigned short,
                           int, unsigned, long, unsigned long, long long, unsigned long long>(
        extents);
  } else {
    static_assert(!std::is_pointer_v<Field>, "field: a pointer means nothing on a device");
    using Element = std::remove_cvref_t<decltype(std::declval<Field&>()[0])>;
    extents.push_back(sizeof(Field) / sizeof(Element));
    return describe_field<Element>(extents);
  }
}

} // namespace claret::detail
