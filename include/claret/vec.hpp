// OpenCL's vector types. For each, such as float4, there is a dtype (vec::float4), a host type
// (vec::Float4) and a function that makes a value (vec::make_float4).
#pragma once

#include <claret/dtype.hpp>

namespace claret::vec {

/// Lanes that a vector of N occupies in memory.
template <int N>
inline constexpr std::size_t padded_lanes = DType(ScalarType::Bool, N).padded_lanes();

/// A vector on the host, with the size and alignment that it has on the device.
template <class T, int N>
struct alignas(sizeof(T) * padded_lanes<N>) Vector {
  static constexpr int lanes = N;

  /// Returns one lane.
  constexpr T& operator[](Integer auto lane) { return s[lane]; }
  constexpr const T& operator[](Integer auto lane) const { return s[lane]; }

  /// Returns whether all lanes are equal.
  friend constexpr bool operator==(const Vector& a, const Vector& b) {
    for (int lane = 0; lane < N; ++lane) {
      if (a.s[lane] != b.s[lane]) return false;
    }
    return true;
  }

  T s[padded_lanes<N>];
};

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and parts of names.
#define CLARET_VECTOR(name, Name, T, N)                                                            \
  using Name##N = Vector<T, N>;                                                                    \
  inline constexpr DType name##N{dtype_of<T>().scalar_type(), N};                                  \
  template <class... Lane>                                                                         \
  constexpr Name##N make_##name##N(Lane... lane) {                                                 \
    static_assert(sizeof...(Lane) == N, "give one value for each lane");                           \
    return {{static_cast<T>(lane)...}};                                                            \
  }
#define CLARET_VECTORS(name, Name, T)                                                              \
  CLARET_VECTOR(name, Name, T, 2)                                                                  \
  CLARET_VECTOR(name, Name, T, 3)                                                                  \
  CLARET_VECTOR(name, Name, T, 4)                                                                  \
  CLARET_VECTOR(name, Name, T, 8)                                                                  \
  CLARET_VECTOR(name, Name, T, 16)
// NOLINTEND(bugprone-macro-parentheses)

/// These are the host types, the dtypes and the makers of vectors of bool.
/// Comparing vectors gives these, with a byte of 0 or 1 for each lane.
CLARET_VECTORS(bool, Bool, bool)
/// These are the host types, the dtypes and the makers of vectors of int8.
CLARET_VECTORS(char, Char, std::int8_t)
/// These are the host types, the dtypes and the makers of vectors of uint8.
CLARET_VECTORS(uchar, UChar, std::uint8_t)
/// These are the host types, the dtypes and the makers of vectors of int16.
CLARET_VECTORS(short, Short, std::int16_t)
/// These are the host types, the dtypes and the makers of vectors of uint16.
CLARET_VECTORS(ushort, UShort, std::uint16_t)
/// These are the host types, the dtypes and the makers of vectors of int32.
CLARET_VECTORS(int, Int, std::int32_t)
/// These are the host types, the dtypes and the makers of vectors of uint32.
CLARET_VECTORS(uint, UInt, std::uint32_t)
/// These are the host types, the dtypes and the makers of vectors of int64.
CLARET_VECTORS(long, Long, std::int64_t)
/// These are the host types, the dtypes and the makers of vectors of uint64.
CLARET_VECTORS(ulong, ULong, std::uint64_t)
/// These are the host types, the dtypes and the makers of vectors of float16.
CLARET_VECTORS(half, Half, Half)
/// These are the host types, the dtypes and the makers of vectors of float32.
CLARET_VECTORS(float, Float, float)
/// These are the host types, the dtypes and the makers of vectors of float64.
CLARET_VECTORS(double, Double, double)

#undef CLARET_VECTORS
#undef CLARET_VECTOR

} // namespace claret::vec
