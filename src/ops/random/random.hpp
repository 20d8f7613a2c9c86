// From random bits to random floats.
#pragma once

#include <claret/array.hpp>

namespace claret::ops {

/// Maps uint32 or uint64 words evenly into [0, 1), using as many of their top bits as `dtype` holds
/// exactly, so that none rounds up to 1.
Array to_unit_interval(Array words, DType dtype);

/// Maps two uint64 words to a finite standard normal float32 or float64.
Array to_normal(Array first, Array second, DType dtype);

/// The upper 64 bits of each uint64 times `factor`.
Array multiply_high(const Array& words, Operand factor);

} // namespace claret::ops
