// What the ops themselves know of differentiation and vmap.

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

void detail::ArrayState::refuse_user() const {
  if (storage->users == graph::Users::OneThread) {
    throw ValueError("another thread is taking a derivative or a vmap of this array, which cannot "
                     "follow it here; do the work on that thread, or hand over a stop_gradient()");
  }
  ops::refuse_first_example();
}

void ops::refuse_first_example() {
  throw ValueError(
      "vmap: an array that differs between the examples is used outside the call; return "
      "it, or for a derivative of your own, make it an argument or a residual");
}

bool ops::may_have_derivative(const Array& array) {
  return derivative_order() > 0 && state(array).storage->marks != nullptr;
}

const void* deriving::version_of(const Array& a) {
  const ops::Call call("grad", a);
  return ops::state(a).storage->value.get();
}

Array stop_gradient(const Array& a) {
  return ops::is_logging() ? ops::logged("stop_gradient", stop_gradient, a) : a.copy();
}

Array deriving::without_gradient(const Array& a) {
  return ops::derivative_order() > 0 && a.dtype().kind() >= Kind::Real ? stop_gradient(a) : a;
}

} // namespace claret
