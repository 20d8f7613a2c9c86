// Values that are written into an array, which NumPy reads as that array's dtype.
#pragma once

#include "conversions.hpp"

namespace bindings {

/// Gives NumPy's ComplexWarning if the cast drops imaginary parts. Call it before any write, since
/// a filter may turn the warning into an error.
void warn_of_cast(DType from, MaybeDType to);

/// A value to be written to items of this dtype.
cr::Operand to_source(const Context& context, nb::handle object, DType dtype,
                      const cr::Queue& queue);

inline cr::Operand to_source(const Context& context, nb::handle object, const Array& target) {
  return to_source(context, object, target.dtype(), target.queue());
}

/// The same as an array.
Array to_items(const Context& context, nb::handle object, const Array& target);

} // namespace bindings
