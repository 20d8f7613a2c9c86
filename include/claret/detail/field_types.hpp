// How Array::field() sees a struct's field. Nothing here is part of the API.
#pragma once

#include <claret/shape.hpp>

#include <utility>

namespace claret::detail {

/// Stands for the initializer of a Lane, and of nothing else. The position lets a pack repeat it.
template <class Lane, std::size_t Position>
struct Only {
  template <std::same_as<Lane> T>
  operator T() const;
};

template <class Struct, class Lane, std::size_t... K>
constexpr bool takes_lanes(std::index_sequence<K...> /*positions*/) {
  return requires {
    Struct{Only<Lane, K>()...};
  };
}

/// The first of some types of which a struct wholly consists, or else that of bytes.
template <class Struct, class Lane, class... Others>
constexpr DType lane_of() {
  constexpr std::size_t count = sizeof(Struct) / sizeof(Lane);
  // Longer lists are slow to compile.
  if constexpr (std::is_aggregate_v<Struct> && sizeof(Struct) % sizeof(Lane) == 0 && count <= 64) {
    if (takes_lanes<Struct, Lane>(std::make_index_sequence<count>())) return dtype_of<Lane>();
  }
  if constexpr (sizeof...(Others) > 0) return lane_of<Struct, Others...>();
  return uint8;
}

/// Returns the dtype of a field's items, and adds the extents that it has as an array.
template <class Field>
DType describe_field(Shape& extents) {
  if constexpr (std::is_enum_v<Field>) {
    return dtype_of<std::underlying_type_t<Field>>();
  } else if constexpr (HostItem<Field>) {
    return dtype_of<Field>();
  } else if constexpr (HostStruct<Field>) {
    // Strides count whole items, and this struct's size need not divide that of its owner.
    const DType lane = lane_of<Field, float, double, std::int8_t, std::int16_t, std::uint16_t,
                               std::int32_t, std::uint32_t, std::int64_t, std::uint64_t>();
    extents.push_back(std::int64_t{sizeof(Field)} / lane.itemsize());
    return lane;
  } else {
    using Element = std::remove_cvref_t<decltype(std::declval<Field&>()[0])>;
    extents.push_back(sizeof(Field) / sizeof(Element));
    return describe_field<Element>(extents);
  }
}

} // namespace claret::detail
