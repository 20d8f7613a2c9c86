// The classes that an Array has in Python. As in NumPy, a scalar is a number and no ndarray.

#include "bindings.hpp"
#include "host.hpp"

namespace bindings {
namespace {

struct NdArray : Array {};

/// A bool or a vector is only a Scalar. Python's module `numbers` knows the other three.
struct AnyScalar : Array {};
struct IntegerScalar : AnyScalar {};
struct RealScalar : AnyScalar {};
struct ComplexScalar : AnyScalar {};

template <class Class>
nb::object instance_of(Array&& array) {
  static const nb::handle type = nb::type<Class>();
  nb::object object = nb::inst_alloc(type);
  static_cast<Array&>(*new (nb::inst_ptr<Class>(object)) Class) = std::move(array);
  nb::inst_mark_ready(object);
  return object;
}

void make_empty(NdArray* self, const cr::Shape& shape, MaybeDType dtype, nb::handle buffer,
                cr::Int offset, nb::handle strides, cr::Order order) {
  if (!buffer.is_none() || offset.value != 0 || !strides.is_none()) {
    throw cr::TypeError("ndarray: an array on a device cannot share a buffer on the host; upload "
                        "numpy.ndarray(...) with asarray()");
  }
  const cr::Queue queue = cr::default_queue();
  new (self) NdArray{cr::empty(shape, dtype.value_or(queue.default_float()), {order, queue})};
}

/// A class can disown a method of its base only by setting it to None. That satisfies
/// collections.abc, and this hides the None from hasattr().
PyObject* get_scalar_attribute(PyObject* self, PyObject* name) {
  const bool is_hidden = PyUnicode_CompareWithASCIIString(name, "__len__") == 0 ||
                         PyUnicode_CompareWithASCIIString(name, "__iter__") == 0;
  if (!is_hidden) return PyObject_GenericGetAttr(self, name);
  return PyErr_Format(PyExc_AttributeError, "a scalar has no attribute '%U'", name);
}

template <class Class, class Base>
void def_scalar(nb::module_& module, const char* name) {
  const nb::class_<Class, Base> scalar(module, name, nb::pooled());
  scalar.attr("__len__") = scalar.attr("__iter__") = nb::none();
  auto& type = *reinterpret_cast<PyTypeObject*>(scalar.ptr());
  type.tp_getattro = get_scalar_attribute;
  type.tp_as_mapping->mp_length = type.tp_as_sequence->sq_length = nullptr;
  type.tp_as_sequence->sq_item = nullptr;
}

} // namespace

nb::object to_python(Array array) {
  if (!cr::is_scalar(array)) return instance_of<NdArray>(std::move(array));
  switch (array.dtype().lanes() > 1 ? cr::Kind::Bool : array.dtype().kind()) {
    case cr::Kind::Bool: return instance_of<AnyScalar>(std::move(array));
    case cr::Kind::Real: return instance_of<RealScalar>(std::move(array));
    case cr::Kind::Complex: return instance_of<ComplexScalar>(std::move(array));
    default: return instance_of<IntegerScalar>(std::move(array));
  }
}

const Array* as_own_array(nb::handle object) {
  static const std::array own{nb::type<NdArray>().ptr(), nb::type<RealScalar>().ptr(),
                              nb::type<IntegerScalar>().ptr(), nb::type<AnyScalar>().ptr(),
                              nb::type<ComplexScalar>().ptr()};
  const bool is_own = std::ranges::find(own, object.type().ptr()) != own.end();
  return is_own && nb::inst_ready(object) ? nb::inst_ptr<Array>(object) : nullptr;
}

void bind_subclasses(nb::module_& module, ArrayClass& array) {
  array.def(
      "__init__",
      [](nb::pointer_and_handle<Array> self, Like<Array> items) {
        new (self.p) Array(to_own_array("Array", items.object));
        // Pickles call this constructor, and what it makes must be an ndarray like any other.
        if (self.h.type().is(nb::type<Array>())) self.h.attr("__class__") = nb::type<NdArray>();
      },
      "items"_a, "Returns the same as asarray(items).");

  nb::class_<NdArray, Array> ndarray(
      module, "ndarray", nb::pooled(),
      "The class of every Array but the scalars, such as the results of `a.sum()` and `a[0]`.");
  def(ndarray, "__init__", make_empty, "shape"_a, optional("dtype"), optional("buffer"),
      "offset"_a = 0, optional("strides"), optional("order"),
      "Returns the same as empty(shape, dtype, order). It takes no buffer.");

  // claret/_scalars.py gives these the methods of numbers.
  nb::module_ scalars = module.def_submodule("scalars");
  def_scalar<AnyScalar, Array>(scalars, "Scalar");
  def_scalar<IntegerScalar, AnyScalar>(scalars, "IntegerScalar");
  def_scalar<RealScalar, AnyScalar>(scalars, "RealScalar");
  def_scalar<ComplexScalar, AnyScalar>(scalars, "ComplexScalar");
}

} // namespace bindings
