// Windows for tapering a signal.

#include "ops/compose.hpp"
#include "ops/elementwise/elementwise.hpp"

namespace claret {

using namespace ops;

namespace {

/// Evenly spaced points from -1 to 1, or 0 if there is only one.
Array window_points(Int count, const Queue& queue) {
  const std::int64_t last = std::max<std::int64_t>(count.value, 0) - 1;
  return arange(-last, last + 1, 2, queue.default_float(), queue) / std::max<std::int64_t>(last, 1);
}

} // namespace

Array i0(const Array& a) {
  const Caller caller("i0");
  require_real(a);
  const DType dtype = inexact_dtype(a);
  return as(elementwise("i0", Op::i0, as(a, computed_as(dtype))), dtype);
}

Array bartlett(Int count, const Queue& queue) {
  return 1 - abs(window_points(count, queue));
}

Array blackman(Int count, const Queue& queue) {
  const Array x = window_points(count, queue);
  return 0.42 + 0.5 * cospi(x) + 0.08 * cospi(2 * x);
}

Array hamming(Int count, const Queue& queue) {
  return 0.54 + 0.46 * cospi(window_points(count, queue));
}

Array hanning(Int count, const Queue& queue) {
  return 0.5 + 0.5 * cospi(window_points(count, queue));
}

Array kaiser(Int count, double beta, const Queue& queue) {
  return i0(beta * sqrt(1 - square(window_points(count, queue)))) / i0(full({}, beta, queue));
}

} // namespace claret
