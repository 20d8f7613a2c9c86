#include "core/types.hpp"

#include "core/error.hpp"

#include <algorithm>
#include <array>
#include <ostream>

namespace claret {
namespace {

struct Names {
  Type type;
  std::string_view numpy;
  std::string_view opencl;
};

constexpr std::array<Names, 14> names = {{
    {Type::Bool, "bool", "bool"},
    {Type::Int8, "int8", "char"},
    {Type::Int16, "int16", "short"},
    {Type::Int32, "int32", "int"},
    {Type::Int64, "int64", "long"},
    {Type::UInt8, "uint8", "uchar"},
    {Type::UInt16, "uint16", "ushort"},
    {Type::UInt32, "uint32", "uint"},
    {Type::UInt64, "uint64", "ulong"},
    {Type::Float16, "float16", "half"},
    {Type::Float32, "float32", "float"},
    {Type::Float64, "float64", "double"},
    {Type::Complex64, "complex64", ""},
    {Type::Complex128, "complex128", ""},
}};

constexpr std::string_view vector_prefix = "vec.";

std::optional<DType> from_numpy_name(std::string_view name) {
  for (const Names& row : names) {
    if (row.numpy == name) return DType(row.type);
  }
  return std::nullopt;
}

} // namespace

namespace core {

std::optional<Type> find_type(Kind kind, std::int64_t bytes) {
  for (const Names& row : names) {
    if (kind_of(row.type) == kind && size_of(row.type) == bytes) return row.type;
  }
  return std::nullopt;
}

std::string_view opencl_name(Type type) {
  return names[static_cast<std::size_t>(type)].opencl;
}

std::optional<DType> from_opencl_name(std::string_view name) {
  for (const Names& row : names) {
    if (row.opencl.empty() || !name.starts_with(row.opencl)) continue;
    const std::string_view width = name.substr(row.opencl.size());
    if (width.empty()) return DType(row.type);
    for (const int lanes : {2, 3, 4, 8, 16}) {
      if (width == std::to_string(lanes)) return DType(row.type, lanes);
    }
  }
  return std::nullopt;
}

Type inexact_type(Type type) {
  if (is_inexact(type)) return type;
  return find_type(Kind::Real, 2 * size_of(type)).value_or(Type::Float64);
}

Type promote(Type a, Type b) {
  if (a == b || a == Type::Bool) return b;
  if (kind_of(a) > kind_of(b)) std::swap(a, b);
  if (kind_of(a) == kind_of(b)) return std::max(a, b);
  if (a == Type::Bool) return b;
  if (kind_of(b) == Kind::Signed) {
    return find_type(Kind::Signed, std::max(2 * size_of(a), size_of(b))).value_or(Type::Float64);
  }
  const Type part = std::max(inexact_type(a), real_part(b));
  if (!is_complex(b)) return part;
  return part == Type::Float64 ? Type::Complex128 : Type::Complex64;
}

Type promote(Type strong, Kind weak) {
  const Kind kind = kind_of(strong);
  if (weak <= kind || (is_integer(weak) && is_integer(kind))) return strong;
  if (is_integer(weak)) return Type::Int64; // however large it is
  return kind == Kind::Real ? promote(strong, Type::Complex64) : default_type(weak);
}

Type default_type(Kind kind) {
  constexpr std::array by_kind = {Type::Bool, Type::UInt64, Type::Int64, Type::Float64,
                                  Type::Complex128};
  return by_kind[static_cast<std::size_t>(kind)];
}

} // namespace core

void DType::refuse_lanes(ScalarType scalar, int lanes) {
  if (lanes > struct_lanes)
    core::fail<TypeError>("dtype: structs cannot become {}; take one of their fields with field()",
                          scalar);
  core::fail<ValueError>(
      "dtype: there is no vector of {} {} lanes; vectors have 2, 3, 4, 8 or 16 real lanes", lanes,
      scalar);
}

DType DType::from_name(std::string_view name) {
  if (const auto scalar = from_numpy_name(name)) return *scalar;
  const auto vector = core::from_opencl_name(
      name.substr(name.starts_with(vector_prefix) ? vector_prefix.size() : 0));
  if (!vector || vector->lanes() == 1) core::fail<TypeError>("dtype: none is named '{}'", name);
  return *vector;
}

std::string DType::name() const {
  const Names& row = names[static_cast<std::size_t>(scalar_)];
  if (lanes_ == 1) return std::string(row.numpy);
  if (is_struct()) return fmt::format("struct[{} bytes]", itemsize());
  const std::string vector = fmt::format("{}{}", row.opencl, lanes_);
  return from_numpy_name(vector) ? std::string(vector_prefix) + vector : vector;
}

std::ostream& operator<<(std::ostream& out, DType dtype) {
  return out << dtype.name();
}

bool can_cast(DType from, DType to, Casting casting) {
  if (from.lanes() != 1 && from.lanes() != to.lanes()) return false;
  switch (casting) {
    case Casting::No: return from == to;
    case Casting::Safe:
      return core::promote(from.scalar_type(), to.scalar_type()) == to.scalar_type();
    case Casting::SameKind: return from.kind() <= to.kind();
    default: return true;
  }
}

DType promote_types(DType a, DType b) {
  const Type type = core::promote(a.scalar_type(), b.scalar_type());
  const int lanes = std::max(a.lanes(), b.lanes());
  const bool lanes_agree = a.lanes() == b.lanes() || std::min(a.lanes(), b.lanes()) == 1;
  if (!lanes_agree || (lanes > 1 && core::is_complex(type))) {
    core::fail<TypeError>("promote_types: {} and {} have no common dtype", a, b);
  }
  return DType(type, lanes);
}

} // namespace claret
