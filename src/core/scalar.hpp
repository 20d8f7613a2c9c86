// Converting host numbers to and from the bytes of an item.
#pragma once

#include "core/types.hpp"

#include <claret/scalar.hpp>

#include <array>
#include <cstddef>
#include <cstring>
#include <string_view>

namespace claret::core {

/// Room for an item of any scalar type.
using ItemBytes = std::array<std::byte, 16>;

template <class T>
ItemBytes bytes_of(T value) {
  ItemBytes bytes{};
  std::memcpy(bytes.data(), &value, sizeof(T)); // NOLINT(bugprone-sizeof-expression): handles too
  return bytes;
}

/// Whether it was made by Scalar::huge_integer.
constexpr bool is_huge(const Scalar& scalar) {
  return scalar.kind() == Kind::Signed && scalar.bits() == 0 && scalar.real() != 0;
}

/// Whether one integer is less than another, exactly and whatever their kinds.
bool is_less(const Scalar& a, const Scalar& b);

/// Whether an integer scalar is in the range of an integer type.
bool fits(const Scalar& integer, Type type);

/// `value` as an item of `type`. Floats are truncated to integers; a value out of an integer
/// type's range, or a complex one for a real type, is an error of the call `name`.
ItemBytes encode(std::string_view name, const Scalar& value, Type type);

Scalar decode(const void* item, Type type);

} // namespace claret::core
