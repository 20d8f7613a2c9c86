#include "sources.hpp"

#include "host.hpp"

namespace bindings {
namespace {

bool is_python_number(nb::handle object) {
  PyObject* const raw = object.ptr();
  return PyFloat_CheckExact(raw) || PyLong_Check(raw) || PyComplex_CheckExact(raw);
}

} // namespace

void warn_of_cast(DType from, MaybeDType to) {
  if (from.kind() != cr::Kind::Complex || !to) return;
  if (to->kind() == cr::Kind::Complex || to->kind() == cr::Kind::Bool) return;
  const nb::object category = numpy("exceptions").attr("ComplexWarning");
  if (PyErr_WarnEx(category.ptr(),
                   "a cast of complex items to real ones drops their imaginary parts", 1) != 0)
    throw nb::python_error();
}

cr::Operand to_source(const Context& context, nb::handle object, DType dtype,
                      const cr::Queue& queue) {
  if (const Array* array = as_array(object)) {
    warn_of_cast(array->dtype(), dtype);
    return *array;
  }
  if (is_python_number(object)) return context.to<cr::Scalar>(object);
  if (const Variable* variable = as_variable(object)) {
    if (!variable->dtype) return variable->scalar();
    warn_of_cast(*variable->dtype, dtype);
    return cr::as_scalar(upload(context, object, std::nullopt, queue));
  }
  if (const std::optional<cr::Item> item = host_item(context, object)) {
    warn_of_cast(item->dtype(), dtype);
    return *item;
  }
  // A scalar array repeats over a vector's lanes, which NumPy's cast to a record does too.
  return upload(context, object, dtype, queue);
}

Array to_items(const Context& context, nb::handle object, const Array& target) {
  const Array* const array = as_array(object);
  if (array == nullptr) return upload(context, object, target.dtype(), target.queue());
  warn_of_cast(array->dtype(), target.dtype());
  return *array;
}

} // namespace bindings
