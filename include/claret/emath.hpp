// Functions whose result is complex if any real item lies outside their real domain, as in
// numpy.emath. Each waits for the device to see that.
#pragma once

#include <claret/array.hpp>

namespace claret::emath {

/// Returns the square roots, which are all complex if any item is negative.
/// It waits for the device.
CLARET_API Array sqrt(const Array& x);
/// Returns the natural logarithms, which are all complex if any item is negative.
/// It waits for the device.
CLARET_API Array log(const Array& x);
/// Returns the logarithms to base 2, which are all complex if any item is negative.
/// It waits for the device.
CLARET_API Array log2(const Array& x);
/// Returns the logarithms to base 10, which are all complex if any item is negative.
/// It waits for the device.
CLARET_API Array log10(const Array& x);
/// Returns the inverse cosines, which are all complex if any item is beyond 1 or -1.
/// It waits for the device.
CLARET_API Array arccos(const Array& x);
/// Returns the inverse sines, which are all complex if any item is beyond 1 or -1.
/// It waits for the device.
CLARET_API Array arcsin(const Array& x);
/// Returns the inverse hyperbolic tangents, which are all complex if any item is beyond 1 or -1.
/// It waits for the device.
CLARET_API Array arctanh(const Array& x);
/// Returns the logarithms to base n, which are all complex if any item or base is negative.
/// It waits for the device.
CLARET_API Array logn(const Array& n, const Array& x);
/// Returns the powers, which are all complex if any base is negative, and floats if any exponent
/// is. It waits for the device.
CLARET_API Array power(const Array& x, const Array& p);

} // namespace claret::emath
