// Copies that differentiation treats in ways of their own.

#include "ops/entries.hpp"
#include "ops/logged.hpp"

#include <claret/derivatives.hpp>

namespace claret {

Array ops::retained(const Array& a) {
  if (is_logging()) return logged("copy", retained, a);
  Call call("copy", a);
  const graph::NodePtr copy = graph::make_copy(call.name(), call.capture(a));
  // It is no stage of a loop, and is no reason to cut one.
  copy->is_retained = copy->is_examined = true;
  copy->edges[0].node().is_residual = true;
  return call.result(Value::of(copy), a.dtype().lanes());
}

Array ops::recalled(const Array& a) {
  if (is_logging()) return logged("copy", recalled, a);
  Call call("copy", a);
  Value items = call.capture(a);
  if (items.node->is_retained && items.node->arity > 0 && items.layout.size() == items.node->size) {
    items = Value(items.node->edges[0].value());
  }
  return call.result(std::move(items), a.dtype().lanes());
}

Array stop_gradient(const Array& a) {
  return ops::is_logging() ? ops::logged("stop_gradient", stop_gradient, a) : a.copy();
}

Array deriving::without_gradient(const Array& a) {
  return ops::derivative_order() > 0 && a.dtype().kind() >= Kind::Real ? stop_gradient(a) : a;
}

} // namespace claret
