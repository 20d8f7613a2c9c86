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

  constexpr T& operator[](Integer auto lane) { return s[lane]; }
  constexpr const T& operator[](Integer auto lane) const { return s[lane]; }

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
  inline constexpr DType name##N = dtype_of<Name##N>();                                            \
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

CLARET_VECTORS(bool, Bool, bool) // what comparing vectors gives; a byte of 0 or 1 for each lane
CLARET_VECTORS(char, Char, std::int8_t)
CLARET_VECTORS(uchar, UChar, std::uint8_t)
CLARET_VECTORS(short, Short, std::int16_t)
CLARET_VECTORS(ushort, UShort, std::uint16_t)
CLARET_VECTORS(int, Int, std::int32_t)
CLARET_VECTORS(uint, UInt, std::uint32_t)
CLARET_VECTORS(long, Long, std::int64_t)
CLARET_VECTORS(ulong, ULong, std::uint64_t)
CLARET_VECTORS(half, Half, Half)
CLARET_VECTORS(float, Float, float)
CLARET_VECTORS(double, Double, double)

#undef CLARET_VECTORS
#undef CLARET_VECTOR

} // namespace claret::vec
