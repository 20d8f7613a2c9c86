#include "conversions.hpp"

#include "host.hpp"

#include <complex>

namespace bindings {
namespace {

/// The longest list of integers is that of the places at which split() cuts an axis.
constexpr std::size_t most_dims = std::size_t{1} << 26;

/// nanobind would look this up in a table for each call.
nb::handle array_type() {
  static const nb::handle type = nb::type<Array>();
  return type;
}

bool is_sequence(nb::handle object) {
  return PyList_Check(object.ptr()) || PyTuple_Check(object.ptr());
}

cr::Scalar to_integer(nb::handle object) {
  int overflow = 0;
  const long long small = PyLong_AsLongLongAndOverflow(object.ptr(), &overflow);
  if (overflow == 0) return small;
  if (std::uint64_t large = 0; nb::try_cast(object, large)) return large;
  return cr::Scalar::huge_integer(static_cast<double>(nb::float_(object)));
}

/// A Python number. NumPy's float64 and complex128 derive from those, but are not weak.
std::optional<cr::Scalar> weak_number(nb::handle object) {
  PyObject* const raw = object.ptr();
  if (PyBool_Check(raw)) return raw == Py_True;
  if (PyLong_Check(raw)) return to_integer(object);
  if (PyFloat_CheckExact(raw)) return PyFloat_AsDouble(raw);
  if (const Variable* variable = as_variable(object))
    return variable->dtype ? std::nullopt : std::optional(variable->scalar());
  if ((!PyFloat_Check(raw) && !PyComplex_Check(raw)) || is_numpy_scalar(object)) return {};
  if (PyFloat_Check(raw)) return PyFloat_AsDouble(raw);
  return std::complex(PyComplex_RealAsDouble(raw), PyComplex_ImagAsDouble(raw));
}

MaybeQueue queue_in(nb::handle object) {
  if (const Array* array = as_array(object)) return array->queue();
  if (nb::isinstance<cr::Queue>(object)) return nb::cast<cr::Queue>(object);
  if (nb::isinstance<cr::Device>(object)) return cr::default_queue(nb::cast<cr::Device>(object));
  if (!is_sequence(object)) return std::nullopt;
  for (const nb::handle entry : object) {
    if (const Array* array = as_array(entry)) return array->queue();
  }
  return std::nullopt;
}

std::string_view text_of(nb::handle object) {
  return nb::isinstance<nb::str>(object) ? nb::cast<std::string_view>(object) : "";
}

[[noreturn]] void refuse_value(const Context& context, nb::handle object, const char* wanted) {
  throw cr::ValueError(nb::str("{}: {}, not {!r}").format(context.name, wanted, object).c_str());
}

} // namespace

nb::object numpy(const char* name) {
  static const nb::handle module = nb::module_::import_("numpy").release();
  return module.attr(name);
}

const Array* as_array(nb::handle object) {
  const bool is_array =
      PyObject_TypeCheck(object.ptr(), reinterpret_cast<PyTypeObject*>(array_type().ptr()));
  return is_array && nb::inst_ready(object) ? nb::inst_ptr<Array>(object) : nullptr;
}

const Variable* as_variable(nb::handle object) {
  return nb::isinstance<Variable>(object) ? &nb::cast<const Variable&>(object) : nullptr;
}

bool is_operand(nb::handle object) {
  PyObject* const raw = object.ptr();
  return PyFloat_Check(raw) || PyLong_Check(raw) || as_array(object) != nullptr ||
         PyComplex_Check(raw) || is_sequence(object) || PyRange_Check(raw) ||
         is_numpy_scalar(object) || is_numpy_array(object) || as_variable(object) != nullptr;
}

bool overrides_ufuncs(nb::handle object) {
  static const nb::handle plain = nb::getattr(numpy("ndarray"), "__array_ufunc__").release();
  const bool is_common = PyFloat_CheckExact(object.ptr()) || PyLong_CheckExact(object.ptr()) ||
                         as_array(object) != nullptr;
  return !is_common && is_numpy_array(object) &&
         !nb::getattr(object.type(), "__array_ufunc__").is(plain);
}

nb::object ask_numpy(const char* ufunc, nb::handle self, nb::handle other, bool reflected,
                     bool in_place) {
  if (nb::getattr(other, "__array_ufunc__").is_none()) return nb::not_implemented();
  if (in_place) return numpy(ufunc)(self, other, self);
  return reflected ? numpy(ufunc)(other, self) : numpy(ufunc)(self, other);
}

nb::object as_result(Array array) {
  return to_python(cr::as_scalar(std::move(array)));
}

Array beside(const char* name, const Array& other, nb::handle object) {
  const Array* const array = as_array(object);
  return array != nullptr ? *array : upload({name}, object, std::nullopt, other.queue());
}

bool has_no_axes(nb::handle object) {
  return PySequence_Check(object.ptr()) == 0 ||
         nb::getattr(object, "ndim", nb::none()).equal(nb::int_(0));
}

std::int64_t modulo(const char* name, nb::handle integer, std::int64_t period) {
  if (PyIndex_Check(integer.ptr()) == 0) Context{name}.refuse(integer, "an integer");
  return nb::cast<std::int64_t>(nb::int_(integer).attr("__mod__")(period));
}

DType available(DType dtype, const cr::Queue& queue) {
  if (queue.default_float() == cr::float64) return dtype;
  return dtype == cr::float64 ? cr::float32 : dtype == cr::complex128 ? cr::complex64 : dtype;
}

nb::tuple to_python(const cr::Dims& dims) {
  nb::list list;
  for (const std::int64_t entry : dims) list.append(entry);
  return nb::tuple(list);
}

cr::Queue Context::queue() const {
  for (const nb::handle argument : arguments) {
    if (const MaybeQueue found = argument ? queue_in(argument) : std::nullopt) return *found;
  }
  return cr::default_queue();
}

void Context::refuse(nb::handle object, const char* wanted) const {
  throw cr::TypeError(
      nb::str("{}: expected {}, but got {}").format(name, wanted, nb::inst_name(object)).c_str());
}

Array From<Array>::convert(nb::handle object, const Context& context) {
  if (const Array* array = as_array(object)) return *array;
  Array items = upload(context, object, std::nullopt, context.queue());
  // In NumPy, a write to a view of this argument would reach the host's array.
  return is_numpy_array(object) ? read_only(items) : items;
}

cr::Operand From<cr::Operand>::convert(nb::handle object, const Context& context) {
  if (const Array* array = as_array(object)) return *array;
  if (const std::optional<cr::Scalar> number = weak_number(object)) return *number;
  if (const std::optional<cr::Item> item = host_item(context, object)) return *item;
  return context.to<Array>(object);
}

std::vector<Array> From<std::vector<Array>>::convert(nb::handle object, const Context& context) {
  if (PySequence_Check(object.ptr()) == 0) context.refuse(object, "a sequence of arrays");
  if (const Array* array = as_array(object); array != nullptr && array->ndim() > 0)
    return cr::unstack(*array);
  std::vector<Array> arrays;
  for (const nb::handle entry : object) arrays.push_back(context.to<Array>(entry));
  return arrays;
}

cr::Scalar From<cr::Scalar>::convert(nb::handle object, const Context& context) {
  if (const std::optional<cr::Scalar> number = weak_number(object)) return *number;
  if (const Variable* variable = as_variable(object)) return variable->scalar();
  require_plain(context, object);
  const bool has_item = nb::hasattr(object, "item");
  if (has_item && !nb::getattr(object, "size", nb::int_(1)).equal(nb::int_(1)))
    context.refuse(object, "a number");
  const auto number = weak_number(has_item ? object.attr("item")() : nb::borrow(object));
  if (!number) context.refuse(object, "a number");
  return *number;
}

/// Any number counts, as in NumPy. Text or a list would be a misplaced argument.
bool From<bool>::convert(nb::handle object, const Context& context) {
  if (PyNumber_Check(object.ptr()) == 0) context.refuse(object, "a truth value");
  return static_cast<bool>(nb::bool_(object));
}

cr::Int From<cr::Int>::convert(nb::handle object, const Context& context) {
  if (PyIndex_Check(object.ptr()) == 0) context.refuse(object, "an integer");
  const Py_ssize_t value = PyNumber_AsSsize_t(object.ptr(), nullptr); // saturates
  if (value == -1 && PyErr_Occurred() != nullptr) throw nb::python_error();
  return value;
}

cr::OptionalInt From<cr::OptionalInt>::convert(nb::handle object, const Context& context) {
  return object.is_none() ? cr::OptionalInt() : context.to<cr::Int>(object).value;
}

cr::Dims From<cr::Dims>::convert(nb::handle object, const Context& context) {
  if (has_no_axes(object)) return context.to<cr::Int>(object).value;
  if (nb::len(object) > most_dims) {
    throw cr::ValueError(nb::str("{}: {} integers are more than the limit of {}")
                             .format(context.name, nb::len(object), most_dims)
                             .c_str());
  }
  cr::Dims dims;
  for (const nb::handle entry : object) dims.push_back(context.to<cr::Int>(entry).value);
  return dims;
}

cr::Axes From<cr::Axes>::convert(nb::handle object, const Context& context) {
  return object.is_none() ? cr::Axes::all() : cr::Axes(context.to<cr::Dims>(object));
}

/// "K" and "A" leave the order to Claret, whose results are row-major.
cr::Order From<cr::Order>::convert(nb::handle object, const Context& context) {
  const std::string_view text = object.is_none() ? "C" : text_of(object);
  if (text == "F") return cr::Order::F;
  if (text == "C" || text == "K" || text == "A") return cr::Order::C;
  refuse_value(context, object, "order must be 'C', 'F', 'A' or 'K'");
}

cr::Casting From<cr::Casting>::convert(nb::handle object, const Context& context) {
  const std::string_view text = text_of(object);
  if (text == "no" || text == "equiv") return cr::Casting::No;
  if (text == "safe") return cr::Casting::Safe;
  if (text == "same_kind") return cr::Casting::SameKind;
  if (text == "unsafe") return cr::Casting::Unsafe;
  refuse_value(context, object, "casting must be 'no', 'equiv', 'safe', 'same_kind' or 'unsafe'");
}

Placement From<Placement>::convert(nb::handle object, const Context& context) {
  if (object.is_none()) return {context.queue(), false};
  if (nb::isinstance<nb::str>(object)) {
    return {cr::default_queue(cr::find_device(text_of(object))), true};
  }
  const MaybeQueue queue = as_array(object) == nullptr ? queue_in(object) : std::nullopt;
  if (!queue) context.refuse(object, "a Queue, a Device or a device's name");
  return {*queue, true};
}

Out From<Out>::convert(nb::handle object, const Context& context) {
  if (PyTuple_Check(object.ptr()) && nb::len(object) == 1)
    object = PyTuple_GetItem(object.ptr(), 0);
  if (!object.is_none() && as_array(object) == nullptr && !is_numpy_array(object)) {
    context.refuse(object, "an array as out");
  }
  require_plain(context, object);
  return {object};
}

} // namespace bindings
