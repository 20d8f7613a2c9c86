// Facts about scalar types, and NumPy 2's promotion rules.
#pragma once

#include <claret/dtype.hpp>

#include <optional>
#include <string_view>

namespace claret {

/// Below the public API all values are scalars: a vector's lanes are one more axis.
using Type = ScalarType;

} // namespace claret

namespace claret::core {

constexpr Kind kind_of(Type type) {
  return DType(type).kind();
}

constexpr std::int64_t size_of(Type type) {
  return DType(type).itemsize();
}

constexpr bool is_integer(Kind kind) {
  return kind == Kind::Signed || kind == Kind::Unsigned;
}

constexpr bool is_integer(Type type) {
  return is_integer(kind_of(type));
}

constexpr bool is_complex(Type type) {
  return kind_of(type) == Kind::Complex;
}

/// Real or complex floating point.
constexpr bool is_inexact(Type type) {
  return kind_of(type) >= Kind::Real;
}

constexpr bool needs_doubles(Type type) {
  return type == Type::Float64 || type == Type::Complex128;
}

/// The type of a complex number's parts; any other type itself.
constexpr Type real_part(Type type) {
  if (type == Type::Complex64) return Type::Float32;
  return type == Type::Complex128 ? Type::Float64 : type;
}

/// The type that arithmetic is done in: float16 is only a storage format.
constexpr Type computed_as(Type type) {
  return type == Type::Float16 ? Type::Float32 : type;
}

/// The 32-bit stand-in for a type that needs doubles; any other type itself.
constexpr Type without_doubles(Type type) {
  if (type == Type::Float64) return Type::Float32;
  return type == Type::Complex128 ? Type::Complex64 : type;
}

/// The type of this kind and size, if there is one.
std::optional<Type> find_type(Kind kind, std::int64_t bytes);

/// OpenCL C's name for a type that is not complex; "bool" and "half" are among them.
std::string_view opencl_name(Type type);

/// The dtype that OpenCL C spells this way, such as "uint" or "float4".
std::optional<DType> from_opencl_name(std::string_view name);

Type promote(Type a, Type b);

/// The result of an array of `strong` with a weak scalar of `weak` kind.
Type promote(Type strong, Kind weak);

/// The type that a weak scalar takes when there is no array to follow.
Type default_type(Kind kind);

/// The smallest floating type that holds every value of `type`, or float64 if none does.
Type inexact_type(Type type);

/// The lanes of an item that hold something: a vector's without its padding, or a struct's bytes.
constexpr int used_lanes(DType dtype) {
  return dtype.is_struct() ? dtype.padded_lanes() : dtype.lanes();
}

} // namespace claret::core
