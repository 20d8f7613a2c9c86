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

CLARET_OPERATOR(+, add)
CLARET_OPERATOR(-, subtract)
CLARET_OPERATOR(*, multiply)
CLARET_OPERATOR(/, divide)
CLARET_OPERATOR(%, remainder)
CLARET_OPERATOR(==, equal)
CLARET_OPERATOR(!=, not_equal)
CLARET_OPERATOR(<, less)
CLARET_OPERATOR(<=, less_equal)
CLARET_OPERATOR(>, greater)
CLARET_OPERATOR(>=, greater_equal)
CLARET_OPERATOR(&&, logical_and)
CLARET_OPERATOR(||, logical_or)
CLARET_OPERATOR(&, bitwise_and)
CLARET_OPERATOR(|, bitwise_or)
CLARET_OPERATOR(^, bitwise_xor)
CLARET_OPERATOR(<<, bitwise_left_shift)
CLARET_OPERATOR(>>, bitwise_right_shift)

#undef CLARET_OPERATOR

inline Array operator-(Array a) {
  return negative(std::move(a));
}

inline Array operator+(Array a) {
  return positive(std::move(a));
}

inline Array operator!(Array a) {
  return logical_not(std::move(a));
}

inline Array operator~(Array a) {
  return bitwise_invert(std::move(a));
}

} // namespace claret
