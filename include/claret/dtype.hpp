// The types of array items, and the C++ types that hold them on the host.
#pragma once

#include <claret/export.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <iosfwd>
#include <string>
#include <string_view>
#include <type_traits>

namespace claret {

/// The type of one lane of an item.
enum class ScalarType : std::uint8_t {
  Bool,
  Int8,
  Int16,
  Int32,
  Int64,
  UInt8,
  UInt16,
  UInt32,
  UInt64,
  Float16,
  Float32,
  Float64,
  Complex64,
  Complex128,
};

/// Families of dtypes. A "same kind" cast goes within one of them, or to a later one.
enum class Kind : std::uint8_t { Bool, Unsigned, Signed, Real, Complex };

/// The type of an array's items: a scalar, an OpenCL vector of 2, 3, 4, 8 or 16 of them, or a
/// struct of your own, whose items can be moved and indexed but have no arithmetic.
class CLARET_API DType {
public:
  /// Makes the dtype of a scalar, or of a vector of 2, 3, 4, 8 or 16 lanes that are not complex.
  constexpr explicit DType(ScalarType scalar, int lanes = 1) : scalar_(scalar), lanes_(lanes) {
    const bool is_width = (lanes >= 2 && lanes <= 4) || lanes == 8 || lanes == 16;
    const bool is_valid = is_struct() ? kind() == Kind::Bool || scalar == ScalarType::UInt8
                                      : lanes == 1 || (is_width && kind() != Kind::Complex);
    if (!is_valid) refuse_lanes(scalar, lanes);
  }

  /// Returns the dtype of a struct of this many bytes, as dtype_of() does.
  static constexpr DType of_struct(std::size_t bytes) {
    if (bytes == 0 || bytes >= struct_lanes) refuse_lanes(ScalarType::UInt8, 0);
    return DType(ScalarType::UInt8, struct_lanes + static_cast<int>(bytes));
  }

  /// Returns the dtype with this name(), such as "float32" or "float4".
  static DType from_name(std::string_view name);

  /// Returns the type of one lane.
  constexpr ScalarType scalar_type() const { return scalar_; }
  /// Returns the number of lanes, which is 1 for a scalar. A struct has a number that no vector
  /// has.
  constexpr int lanes() const { return lanes_; }
  /// Returns whether the items are structs.
  constexpr bool is_struct() const { return lanes_ > struct_lanes; }

  /// Returns the number of lanes that an item occupies in memory: a 3-lane vector is padded to 4,
  /// and a struct has one for each byte.
  constexpr int padded_lanes() const { return lanes_ == 3 ? 4 : lanes_ % struct_lanes; }

  /// Returns the family that the dtype belongs to.
  constexpr Kind kind() const {
    if (scalar_ == ScalarType::Bool) return Kind::Bool;
    if (scalar_ <= ScalarType::Int64) return Kind::Signed;
    if (scalar_ <= ScalarType::UInt64) return Kind::Unsigned;
    return scalar_ <= ScalarType::Float64 ? Kind::Real : Kind::Complex;
  }

  /// Returns the size of an item in bytes, padding included.
  constexpr std::int64_t itemsize() const {
    return std::int64_t{scalar_sizes[static_cast<std::size_t>(scalar_)]} * padded_lanes();
  }

  /// Returns NumPy's name for a scalar and OpenCL's for a vector. Where the two would clash, the
  /// vector is prefixed: "vec.int8", "vec.int16", "vec.uint8", "vec.uint16" and "vec.float16".
  std::string name() const;

  /// Returns whether two dtypes are the same.
  friend constexpr bool operator==(DType, DType) = default;

private:
  static constexpr std::uint8_t scalar_sizes[] = {1, 1, 2, 4, 8, 1, 2, 4, 8, 2, 4, 8, 8, 16};
  /// A struct is a vector of bytes to the ops, which therefore move it whole. Its lanes are its
  /// size plus this.
  static constexpr int struct_lanes = 1 << 30;

  [[noreturn]] static void refuse_lanes(ScalarType scalar, int lanes);

  ScalarType scalar_;
  int lanes_;
};

/// The scalar dtypes, under NumPy's names.
inline constexpr DType bool_{ScalarType::Bool};
inline constexpr DType int8{ScalarType::Int8};
inline constexpr DType int16{ScalarType::Int16};
inline constexpr DType int32{ScalarType::Int32};
inline constexpr DType int64{ScalarType::Int64};
inline constexpr DType uint8{ScalarType::UInt8};
inline constexpr DType uint16{ScalarType::UInt16};
inline constexpr DType uint32{ScalarType::UInt32};
inline constexpr DType uint64{ScalarType::UInt64};
inline constexpr DType float16{ScalarType::Float16};
inline constexpr DType float32{ScalarType::Float32};
inline constexpr DType float64{ScalarType::Float64};
inline constexpr DType complex64{ScalarType::Complex64};
inline constexpr DType complex128{ScalarType::Complex128};

/// Prints the dtype's name().
CLARET_API std::ostream& operator<<(std::ostream& out, DType dtype);

/// Returns the dtype that NumPy 2 promotes two dtypes to. Vectors promote lane-wise.
CLARET_API DType promote_types(DType a, DType b);

/// Which casts are allowed: none, those that keep every value, those within a Kind or to a later
/// one, or all.
enum class Casting : std::uint8_t { No, Safe, SameKind, Unsafe };

/// Returns whether a casting rule allows the cast from one dtype to another.
CLARET_API bool can_cast(DType from, DType to, Casting casting = Casting::Safe);

/// A float16 item on the host.
struct CLARET_API Half {
  Half() = default;
  /// Rounds a number to the nearest float16, with ties to even.
  explicit Half(double value);
  /// Converts to a float, exactly.
  operator float() const;

  std::uint16_t bits;
};

/// Any integer type but bool.
template <class T>
concept Integer = std::integral<T> && !std::same_as<T, bool>;

/// `std::complex`, recognised by its form so that this header need not include its own.
template <class T>
concept ComplexNumber = std::floating_point<typename T::value_type> && requires(const T& z) {
  z.real();
  z.imag();
};

/// A vec::Vector, or one of OpenCL's host vectors such as cl_float4.
template <class T>
concept HostVector = std::is_array_v<decltype(T::s)> && sizeof(T) == sizeof(T::s) &&
                     (std::is_union_v<T> || requires { T::lanes; });

/// A C++ type that holds one item of some dtype.
template <class T>
concept HostItem =
    std::is_arithmetic_v<T> || std::same_as<T, Half> || ComplexNumber<T> || HostVector<T>;

/// A plain struct of your own, whose bytes mean the same on a device.
template <class T>
concept HostStruct = std::is_class_v<T> && !HostItem<T> && std::is_trivially_copyable_v<T> &&
                     std::is_default_constructible_v<T> && !requires(T & t) {
  t.begin();
};

/// A C++ type that an array can hold.
template <class T>
concept Storable = HostItem<T> || HostStruct<T>;

/// Returns the dtype whose items are stored as T.
template <Storable T>
constexpr DType dtype_of() {
  if constexpr (HostStruct<T>) {
    return DType::of_struct(sizeof(T));
  } else if constexpr (std::same_as<T, bool>) {
    return bool_;
  } else if constexpr (std::integral<T>) {
    static_assert(sizeof(T) <= 8, "no dtype holds integers of more than 64 bits");
    constexpr DType by_width[2][4] = {{uint8, uint16, uint32, uint64}, {int8, int16, int32, int64}};
    return by_width[std::is_signed_v<T> ? 1 : 0][sizeof(T) == 8 ? 3 : sizeof(T) / 2];
  } else if constexpr (std::same_as<T, Half>) {
    return float16;
  } else if constexpr (std::floating_point<T>) {
    static_assert(sizeof(T) <= 8, "no dtype holds long double");
    return sizeof(T) == 4 ? float32 : float64;
  } else if constexpr (ComplexNumber<T>) {
    return dtype_of<typename T::value_type>() == float32 ? complex64 : complex128;
  } else {
    constexpr ScalarType lane = dtype_of<std::remove_extent_t<decltype(T::s)>>().scalar_type();
    if constexpr (std::is_union_v<T>) {
      return DType(lane, std::extent_v<decltype(T::s)>);
    } else {
      return DType(lane, T::lanes);
    }
  }
}

} // namespace claret
