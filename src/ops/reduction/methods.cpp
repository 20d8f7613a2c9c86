// The reductions as methods of Array.

#include <claret/reduction.hpp>

namespace claret {

#define CLARET_METHOD(name)                                                                        \
  Array Array::name(const Axes& axes) const {                                                      \
    return claret::name(*this, axes);                                                              \
  }                                                                                                \
  Array Array::name(const Axes& axes, const ReduceOptions& options) const {                        \
    return claret::name(*this, axes, options);                                                     \
  }
CLARET_REDUCTION_METHODS(CLARET_METHOD)
#undef CLARET_METHOD

} // namespace claret
