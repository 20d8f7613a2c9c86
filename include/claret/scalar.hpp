// Host values that stand beside arrays in expressions.
#pragma once

#include <claret/detail.hpp>
#include <claret/dtype.hpp>

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace claret {

/// A C++ number. As in NumPy 2 it is weak: its kind counts in promotion and its width does not, so
/// a float32 array times 0.5 is float32.
///
/// Scalars have arithmetic, comparisons and the functions of <claret/scalar_math.hpp>, which run on
/// the host in 64 bits. As for arrays, `/` is true division and `%` has the divisor's sign, but an
/// integer that overflows throws OverflowError. In a compiled function the results are computed
/// afresh at each call, whereas bits(), real() and imag() tie the recording to one value.
class Scalar {
public:
  /// Converts implicitly from any C++ number.
  constexpr Scalar(std::same_as<bool> auto value)
      : kind_(Kind::Bool), bits_(value ? 1 : 0), real_(value ? 1 : 0) {}

  template <Integer T>
  constexpr Scalar(T value)
      : kind_(Kind::Signed), bits_(static_cast<std::uint64_t>(value)),
        real_(static_cast<double>(value)) {
    if (std::is_unsigned_v<T> && bits_ > INT64_MAX) kind_ = Kind::Unsigned;
  }

  constexpr Scalar(std::floating_point auto value)
      : kind_(Kind::Real), real_(static_cast<double>(value)) {}

  Scalar(Half value) : Scalar(static_cast<float>(value)) {}

  constexpr Scalar(const ComplexNumber auto& value)
      : kind_(Kind::Complex), real_(static_cast<double>(value.real())),
        imag_(static_cast<double>(value.imag())) {}

  /// Returns an integer that 64 bits cannot hold, such as Python has, given the nearest double.
  /// Only floating dtypes can take it.
  static constexpr Scalar huge_integer(double nearest) {
    Scalar scalar(nearest);
    scalar.kind_ = Kind::Signed;
    return scalar;
  }

  /// Returns the number's kind. An integer is Signed unless it is too large for int64 and fits
  /// uint64.
  constexpr Kind kind() const { return kind_; }
  /// Returns the two's complement of a bool or an integer.
  constexpr std::uint64_t bits() const { return read().bits_; }
  /// Returns the real part as a double.
  constexpr double real() const { return read().real_; }
  /// Returns the imaginary part, which is 0 unless the number is complex.
  constexpr double imag() const { return read().imag_; }

  /// Each of these computes with Scalars or C++ numbers.
  CLARET_API friend Scalar operator+(const Scalar& a, const Scalar& b);
  CLARET_API friend Scalar operator-(const Scalar& a, const Scalar& b);
  CLARET_API friend Scalar operator*(const Scalar& a, const Scalar& b);
  CLARET_API friend Scalar operator/(const Scalar& a, const Scalar& b);
  CLARET_API friend Scalar operator%(const Scalar& a, const Scalar& b);
  CLARET_API Scalar operator-() const;
  Scalar operator+() const { return *this; }
  Scalar& operator+=(const Scalar& other) { return *this = *this + other; }
  Scalar& operator-=(const Scalar& other) { return *this = *this - other; }
  Scalar& operator*=(const Scalar& other) { return *this = *this * other; }
  Scalar& operator/=(const Scalar& other) { return *this = *this / other; }
  Scalar& operator%=(const Scalar& other) { return *this = *this % other; }
  Scalar& operator++() { return *this += 1; }
  Scalar& operator--() { return *this -= 1; }
  Scalar operator++(int) { return std::exchange(*this, *this + 1); }
  Scalar operator--(int) { return std::exchange(*this, *this - 1); }

  /// Each of these compares two numbers. A compiled function has a recording for each outcome.
  CLARET_API friend bool operator==(const Scalar& a, const Scalar& b);
  CLARET_API friend bool operator<(const Scalar& a, const Scalar& b);
  CLARET_API friend bool operator<=(const Scalar& a, const Scalar& b);
  friend bool operator>(const Scalar& a, const Scalar& b) { return b < a; }
  friend bool operator>=(const Scalar& a, const Scalar& b) { return b <= a; }

private:
  friend detail::Access;

  constexpr const Scalar& read() const {
    if (variable_ != 0) fix_variable();
    return *this;
  }

  /// Makes the recording that is under way depend on this number's value.
  CLARET_API void fix_variable() const;

  Kind kind_;
  /// It is not 0 for a number that a compiled function gets afresh at each call.
  std::uint32_t variable_ = 0;
  std::uint64_t bits_ = 0;
  double real_;
  double imag_ = 0;
};

/// Prints the number as the stream prints a C++ one.
CLARET_API std::ostream& operator<<(std::ostream& out, const Scalar& number);

/// A host value with a dtype of its own, which counts in promotion as a 0-d array's would.
/// Vector values become Items by themselves; for a number or a struct, write Item(0.5).
class Item {
public:
  /// Copies a value, and takes the dtype that goes with its C++ type.
  template <Storable T>
  explicit Item(const T& value) : Item(dtype_of<T>(), &value) {}

  /// Copies one item of `dtype` from `data`.
  CLARET_API Item(DType dtype, const void* data);

  /// Returns the value's dtype.
  DType dtype() const { return dtype_; }
  /// Returns the value's bytes.
  const std::vector<std::byte>& bytes() const { return bytes_; }

private:
  DType dtype_;
  std::vector<std::byte> bytes_;
};

} // namespace claret
