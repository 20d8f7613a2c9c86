// NumPy's names for the functions that the Array API standard has renamed.

#include <claret/elementwise.hpp>

namespace claret {

#define CLARET_SYNONYM_1(name, own)                                                                \
  Array name(Array a) {                                                                            \
    return own(std::move(a));                                                                      \
  }
#define CLARET_SYNONYM_2(name, own)                                                                \
  Array name(Operand a, Operand b) {                                                               \
    return own(std::move(a), std::move(b));                                                        \
  }

CLARET_SYNONYM_1(absolute, abs)
CLARET_SYNONYM_1(arcsin, asin)
CLARET_SYNONYM_1(arccos, acos)
CLARET_SYNONYM_1(arctan, atan)
CLARET_SYNONYM_1(arcsinh, asinh)
CLARET_SYNONYM_1(arccosh, acosh)
CLARET_SYNONYM_1(arctanh, atanh)
CLARET_SYNONYM_1(conjugate, conj)
CLARET_SYNONYM_1(invert, bitwise_invert)
CLARET_SYNONYM_2(power, pow)
CLARET_SYNONYM_2(arctan2, atan2)
CLARET_SYNONYM_2(mod, remainder)
CLARET_SYNONYM_2(true_divide, divide)
CLARET_SYNONYM_2(left_shift, bitwise_left_shift)
CLARET_SYNONYM_2(right_shift, bitwise_right_shift)

} // namespace claret
