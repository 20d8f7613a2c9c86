#include "core/scalar.hpp"

#include "core/error.hpp"
#include "core/variables.hpp"

#include <bit>
#include <cmath>
#include <complex>
#include <cstring>
#include <limits>
#include <tuple>

static_assert(std::endian::native == std::endian::little, "items are stored little-endian");

namespace claret {
namespace {

constexpr int half_fraction_bits = 10;
constexpr int half_min_exponent = -14;
constexpr unsigned half_sign = 0x8000;
constexpr unsigned half_infinity = 0x7C00;
constexpr unsigned half_nan = 0x7E00;

template <class T>
T read(const void* item) {
  T value;
  std::memcpy(&value, item, sizeof value);
  return value;
}

/// The integer part of a real scalar, if 64 bits hold it.
std::optional<Scalar> truncated(const Scalar& value) {
  if (value.kind() != Kind::Real) return value;
  const double whole = std::trunc(value.real());
  if (whole >= 0 && whole < 0x1p64) return static_cast<std::uint64_t>(whole);
  if (whole < 0 && whole >= -0x1p63) return static_cast<std::int64_t>(whole);
  return std::nullopt;
}

} // namespace

Half::Half(double value) {
  const double magnitude = std::fabs(value);
  unsigned encoded = std::isnan(value) ? half_nan : half_infinity;
  if (magnitude < 0x1p16) {
    // A fraction that rounds up carries into the exponent, and from the top one into infinity.
    const int exponent = magnitude < 0x1p-14 ? half_min_exponent : std::ilogb(magnitude);
    const double units = std::nearbyint(std::ldexp(magnitude, half_fraction_bits - exponent));
    encoded = (static_cast<unsigned>(exponent - half_min_exponent) << half_fraction_bits) +
              static_cast<unsigned>(units);
  }
  bits = static_cast<std::uint16_t>(encoded | (std::signbit(value) ? half_sign : 0));
}

Half::operator float() const {
  const unsigned encoded = bits & ~half_sign;
  float magnitude = std::numeric_limits<float>::quiet_NaN();
  if (encoded == half_infinity) magnitude = std::numeric_limits<float>::infinity();
  if (encoded < half_infinity) {
    const unsigned steps = std::max(encoded >> half_fraction_bits, 1U) - 1;
    magnitude = std::ldexp(static_cast<float>(encoded - (steps << half_fraction_bits)),
                           static_cast<int>(steps) + half_min_exponent - half_fraction_bits);
  }
  return (bits & half_sign) != 0 ? -magnitude : magnitude;
}

Item::Item(DType dtype, const void* data)
    : dtype_(dtype), bytes_(static_cast<const std::byte*>(data),
                            static_cast<const std::byte*>(data) + dtype.itemsize()) {}

namespace core {

bool is_less(const Scalar& a, const Scalar& b) {
  // Rounding to a double keeps the order. Among neighbours that round alike, the bits decide,
  // unless one lies beyond 64 bits.
  const auto key = [](const Scalar& integer) {
    const double beyond = is_huge(integer) ? integer.real() : 0;
    return std::tuple(integer.real(), beyond, integer.bits());
  };
  return key(a) < key(b);
}

bool fits(const Scalar& integer, Type type) {
  if (is_variable(integer))
    return Variables::ask(integer, [type](const Scalar& value) { return fits(value, type); });
  if (is_huge(integer)) return false;
  const bool is_signed = kind_of(type) == Kind::Signed;
  const std::uint64_t largest = UINT64_MAX >> (64 - 8 * size_of(type) + (is_signed ? 1 : 0));
  return integer.real() < 0 ? is_signed && ~integer.bits() <= largest : integer.bits() <= largest;
}

ItemBytes encode(std::string_view name, const Scalar& value, Type type) {
  if (type == Type::Bool) return bytes_of(value.real() != 0 || value.imag() != 0);
  if (value.kind() == Kind::Complex && !is_complex(type)) {
    fail<TypeError>("{}: the complex number {} cannot become {}", name, value, type);
  }
  const std::complex<double> number(value.real(), value.imag());
  switch (type) {
    case Type::Float16: return bytes_of(Half(value.real()));
    case Type::Float32: return bytes_of(static_cast<float>(value.real()));
    case Type::Float64: return bytes_of(value.real());
    case Type::Complex64: return bytes_of(std::complex<float>(number));
    case Type::Complex128: return bytes_of(number);
    default: break;
  }
  const std::optional<Scalar> integer = truncated(value);
  if (!integer || !fits(*integer, type)) {
    fail<OverflowError>("{}: {} is out of range for {}", name, value, type);
  }
  return bytes_of(integer->bits());
}

Scalar decode(const void* item, Type type) {
  switch (type) {
    case Type::Bool: return read<std::uint8_t>(item) != 0;
    case Type::Int8: return read<std::int8_t>(item);
    case Type::Int16: return read<std::int16_t>(item);
    case Type::Int32: return read<std::int32_t>(item);
    case Type::Int64: return read<std::int64_t>(item);
    case Type::UInt8: return read<std::uint8_t>(item);
    case Type::UInt16: return read<std::uint16_t>(item);
    case Type::UInt32: return read<std::uint32_t>(item);
    case Type::UInt64: return read<std::uint64_t>(item);
    case Type::Float16: return read<Half>(item);
    case Type::Float32: return read<float>(item);
    case Type::Float64: return read<double>(item);
    case Type::Complex64: return read<std::complex<float>>(item);
    default: return read<std::complex<double>>(item);
  }
}

std::string to_text(const Scalar& scalar) {
  switch (scalar.kind()) {
    case Kind::Bool: return scalar.bits() != 0 ? "true" : "false";
    case Kind::Unsigned: return std::to_string(scalar.bits());
    case Kind::Signed:
      return is_huge(scalar) ? fmt::format("{}", scalar.real())
                             : std::to_string(static_cast<std::int64_t>(scalar.bits()));
    case Kind::Real: return fmt::format("{}", scalar.real());
    default: return fmt::format("({}{:+}j)", scalar.real(), scalar.imag());
  }
}

} // namespace core
} // namespace claret
