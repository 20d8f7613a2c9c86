// Operator spellings of the elementwise functions. They mean what they do in NumPy: `/` is true
// division and `%` has the divisor's sign. `&&` and `||` evaluate both sides.
#pragma once

#include <claret/elementwise.hpp>

#include <utility>

namespace claret {

/// A number or a vector value.
template <class T>
concept HostOperand = std::convertible_to<T, Operand> && !std::convertible_to<T, Array>;

// One side must be an Array, so that these never compete for two host values. The three forms are
// symmetric, or C++20 would prefer to reverse the sides of ==.
#define CLARET_OPERATOR(symbol, function)                                                          \
  inline Array operator symbol(Array a, Array b) {                                                 \
    return function(std::move(a), std::move(b));                                                   \
  }                                                                                                \
  template <HostOperand T>                                                                         \
  Array operator symbol(Array a, const T& b) {                                                     \
    return function(std::move(a), b);                                                              \
  }                                                                                                \
  template <HostOperand T>                                                                         \
  Array operator symbol(const T& a, Array b) {                                                     \
    return function(a, std::move(b));                                                              \
  }

/// Returns add(a, b).
CLARET_OPERATOR(+, add)
/// Returns subtract(a, b).
CLARET_OPERATOR(-, subtract)
/// Returns multiply(a, b).
CLARET_OPERATOR(*, multiply)
/// Returns divide(a, b).
CLARET_OPERATOR(/, divide)
/// Returns remainder(a, b).
CLARET_OPERATOR(%, remainder)
/// Returns equal(a, b).
CLARET_OPERATOR(==, equal)
/// Returns not_equal(a, b).
CLARET_OPERATOR(!=, not_equal)
/// Returns less(a, b).
CLARET_OPERATOR(<, less)
/// Returns less_equal(a, b).
CLARET_OPERATOR(<=, less_equal)
/// Returns greater(a, b).
CLARET_OPERATOR(>, greater)
/// Returns greater_equal(a, b).
CLARET_OPERATOR(>=, greater_equal)
/// Returns logical_and(a, b).
CLARET_OPERATOR(&&, logical_and)
/// Returns logical_or(a, b).
CLARET_OPERATOR(||, logical_or)
/// Returns bitwise_and(a, b).
CLARET_OPERATOR(&, bitwise_and)
/// Returns bitwise_or(a, b).
CLARET_OPERATOR(|, bitwise_or)
/// Returns bitwise_xor(a, b).
CLARET_OPERATOR(^, bitwise_xor)
/// Returns bitwise_left_shift(a, b).
CLARET_OPERATOR(<<, bitwise_left_shift)
/// Returns bitwise_right_shift(a, b).
CLARET_OPERATOR(>>, bitwise_right_shift)

#undef CLARET_OPERATOR

/// Returns negative(a).
inline Array operator-(Array a) {
  return negative(std::move(a));
}

/// Returns positive(a).
inline Array operator+(Array a) {
  return positive(std::move(a));
}

/// Returns logical_not(a).
inline Array operator!(Array a) {
  return logical_not(std::move(a));
}

/// Returns bitwise_invert(a).
inline Array operator~(Array a) {
  return bitwise_invert(std::move(a));
}

} // namespace claret
