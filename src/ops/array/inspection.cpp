#include "core/error.hpp"
#include "core/types.hpp"

#include <claret/inspection.hpp>

#include <limits>

namespace claret {
namespace {

template <class T>
FloatInfo info_of() {
  using Limits = std::numeric_limits<T>;
  return {8 * sizeof(T),    Limits::epsilon(), Limits::max(),
          Limits::lowest(), Limits::min(),     dtype_of<T>()};
}

} // namespace

FloatInfo finfo(DType dtype) {
  switch (core::real_part(dtype.scalar_type())) {
    case Type::Float16: return {16, 0x1p-10, 65504, -65504, 0x1p-14, float16};
    case Type::Float32: return info_of<float>();
    case Type::Float64: return info_of<double>();
    default: core::fail<ValueError>("finfo: {} is not a floating dtype", dtype);
  }
}

IntegerInfo iinfo(DType dtype) {
  if (!core::is_integer(dtype.kind()))
    core::fail<ValueError>("iinfo: {} is not an integer dtype", dtype);
  const auto bits = static_cast<int>(8 * core::size_of(dtype.scalar_type()));
  const bool is_signed = dtype.kind() == Kind::Signed;
  const std::uint64_t max = UINT64_MAX >> (64 - bits + (is_signed ? 1 : 0));
  return {bits, max, is_signed ? static_cast<std::int64_t>(~max) : 0, DType(dtype.scalar_type())};
}

bool isdtype(DType dtype, std::string_view kind) {
  const Kind own = dtype.kind();
  const std::pair<std::string_view, bool> kinds[] = {
      {"bool", own == Kind::Bool},
      {"signed integer", own == Kind::Signed},
      {"unsigned integer", own == Kind::Unsigned},
      {"integral", core::is_integer(own)},
      {"real floating", own == Kind::Real},
      {"complex floating", own == Kind::Complex},
      {"numeric", own != Kind::Bool},
  };
  for (const auto& [name, holds] : kinds) {
    if (name == kind) return holds;
  }
  core::fail<ValueError>("isdtype: there is no kind '{}'", kind);
}

DType result_type(const std::vector<DType>& dtypes, const std::vector<Scalar>& numbers) {
  const core::Caller caller("result_type");
  if (dtypes.empty() && numbers.empty())
    throw ValueError("result_type: needs at least one dtype or number");
  DType result = bool_;
  // Floats go first, so that int8 and uint8 do not widen each other on the way to float16.
  for (const bool inexact : {true, false}) {
    for (const DType dtype : dtypes) {
      if ((dtype.kind() >= Kind::Real) == inexact) result = promote_types(result, dtype);
    }
  }
  for (const Scalar& number : numbers) {
    result = DType(core::promote(result.scalar_type(), number.kind()), result.lanes());
  }
  return result;
}

} // namespace claret
