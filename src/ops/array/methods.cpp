// The methods of Array and Selection that stand for functions.

#include <claret/elementwise.hpp>
#include <claret/linalg.hpp>
#include <claret/manipulation.hpp>
#include <claret/reduction.hpp>

namespace claret {

#define CLARET_METHOD(name)                                                                        \
  Array Array::name(const Axes& axes) const {                                                      \
    return claret::name(*this, axes);                                                              \
  }                                                                                                \
  Array Array::name(const Axes& axes, const ReduceOptions& options) const {                        \
    return claret::name(*this, axes, options);                                                     \
  }                                                                                                \
  Array Selection::name(const Axes& axes)&& {                                                      \
    return claret::name(Array(std::move(*this)), axes);                                            \
  }                                                                                                \
  Array Selection::name(const Axes& axes, const ReduceOptions& options)&& {                        \
    return claret::name(Array(std::move(*this)), axes, options);                                   \
  }
CLARET_REDUCTION_METHODS(CLARET_METHOD)
#undef CLARET_METHOD

Array Array::T() const {
  return transpose();
}

Array Array::squeeze(const Axes& axes) const {
  return claret::squeeze(*this, axes);
}

Array Array::flatten(Order order) const {
  return copy(order).reshape(size(), order);
}

Array Array::clip(Operand low, Operand high) const {
  return claret::clip(*this, std::move(low), std::move(high));
}

Array Array::clip(const Limits& limits) const {
  return claret::clip(*this, limits);
}

Array Array::cumsum(OptionalInt axis) const {
  return claret::cumsum(*this, axis);
}

Array Array::dot(const Array& other) const {
  return claret::dot(*this, other);
}

} // namespace claret
