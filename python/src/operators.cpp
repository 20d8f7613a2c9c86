// Python's operators, and basic indexing. A program spends most of its calls here, so each also
// fills its slot of the type, which spares the search for a method and the parsing of arguments.

#include "bindings.hpp"

#include <array>
#include <utility>

namespace bindings {
namespace {

using cr::Operand;
using cr::Ufunc;

enum class Form : std::uint8_t { Plain, Reflected, InPlace };

/// No item equals None or a text. Any other object's class gets its turn.
nb::object compare_with_non_number(const Ufunc& ufunc, const Array& array, nb::handle other) {
  const bool is_equality = ufunc.name() == "equal" || ufunc.name() == "not_equal";
  const bool never_equals =
      other.is_none() || nb::isinstance<nb::str>(other) || nb::isinstance<nb::bytes>(other);
  if (!is_equality || !never_equals || array.ndim() == 0) return nb::not_implemented();
  return to_python(cr::full(array.shape(), ufunc.name() == "not_equal", array.queue()));
}

/// Whether it is a number that only the host has, such as a Fraction, or a span of time.
bool is_host_quantity(nb::handle object) {
  static const nb::handle classes =
      nb::make_tuple(nb::module_::import_("numbers").attr("Number"),
                     nb::module_::import_("datetime").attr("timedelta"))
          .release();
  return nb::isinstance(object, classes);
}

/// `[0] * k` is the list's own operation, if k is an integer scalar.
bool repeats_sequence(const Ufunc& ufunc, const Array& array, nb::handle other) {
  return (PyList_Check(other.ptr()) || PyTuple_Check(other.ptr())) && cr::is_scalar(array) &&
         ufunc.name() == "multiply" && cr::isdtype(array.dtype(), "integral");
}

nb::object apply_operator(const Ufunc& ufunc, Form form, nb::handle self, nb::handle other) {
  const auto& array = nb::cast<const Array&>(self);
  if (!is_operand(other)) {
    if (!cr::is_scalar(array) || !is_host_quantity(other))
      return compare_with_non_number(ufunc, array, other);
    const nb::object item = self.attr("item")();
    const nb::object function = numpy(ufunc.name().data());
    return form == Form::Reflected ? function(other, item) : function(item, other);
  }
  if (repeats_sequence(ufunc, array, other)) return nb::not_implemented();
  // Python gives a subclass the first turn, but does not see one in a sibling of `ndarray`.
  if (form == Form::Plain && as_own_array(self) != nullptr &&
      as_array(other) != as_own_array(other))
    return nb::not_implemented();
  // A scalar never changes, so `+=` gives it a new one, and its name is bound to that.
  const bool writes = form == Form::InPlace && !cr::is_scalar(array);
  if (overrides_ufuncs(other))
    return ask_numpy(ufunc.name().data(), self, other, form == Form::Reflected, writes);
  const Context context{ufunc.name().data(), {&self, 1}};
  std::array<Operand, 2> operands{array, context.to<Operand>(other)};
  if (form == Form::Reflected) std::swap(operands[0], operands[1]);
  if (!writes) return as_result(ufunc(operands));
  ufunc(operands, {.out = array});
  return nb::borrow(self);
}

/// Runs the body of a slot, from which no C++ exception may escape.
template <class Body>
PyObject* guarded(const Body& body) noexcept try {
  return body().release().ptr();
} catch (...) {
  raise_current_exception();
  return nullptr;
}

/// Claret's own array, or an exact float or int, none of which has any say in how an operator
/// works.
std::optional<Operand> plain_operand(PyObject* object) {
  if (PyFloat_CheckExact(object)) return PyFloat_AS_DOUBLE(object);
  if (const Array* array = as_own_array(object)) return *array;
  if (PyLong_CheckExact(object)) return Context{""}.to<Operand>(object);
  return std::nullopt;
}

struct Arithmetic {
  const char* stem;
  const char* ufunc;
  /// Null for a slot that takes three arguments.
  binaryfunc PyNumberMethods::*slot;
};

constexpr std::array arithmetic{
    Arithmetic{"add", "add", &PyNumberMethods::nb_add},
    Arithmetic{"sub", "subtract", &PyNumberMethods::nb_subtract},
    Arithmetic{"mul", "multiply", &PyNumberMethods::nb_multiply},
    Arithmetic{"truediv", "divide", &PyNumberMethods::nb_true_divide},
    Arithmetic{"floordiv", "floor_divide", &PyNumberMethods::nb_floor_divide},
    Arithmetic{"mod", "remainder", &PyNumberMethods::nb_remainder},
    Arithmetic{"pow", "pow", nullptr},
    Arithmetic{"and", "bitwise_and", &PyNumberMethods::nb_and},
    Arithmetic{"or", "bitwise_or", &PyNumberMethods::nb_or},
    Arithmetic{"xor", "bitwise_xor", &PyNumberMethods::nb_xor},
    Arithmetic{"lshift", "bitwise_left_shift", &PyNumberMethods::nb_lshift},
    Arithmetic{"rshift", "bitwise_right_shift", &PyNumberMethods::nb_rshift},
};

/// Python calls one slot for both the plain and the reflected form.
template <std::size_t Row>
PyObject* arithmetic_slot(PyObject* left, PyObject* right) {
  return guarded([&] {
    static const Ufunc ufunc(arithmetic[Row].ufunc);
    if (auto first = plain_operand(left), second = plain_operand(right); first && second) {
      std::array operands{*std::move(first), *std::move(second)};
      return as_result(ufunc(operands));
    }
    return nb::isinstance<Array>(left) ? apply_operator(ufunc, Form::Plain, left, right)
                                       : apply_operator(ufunc, Form::Reflected, right, left);
  });
}

const Array& array_in(PyObject* self) {
  if (const Array* array = as_own_array(self)) return *array;
  const Array* const array = as_array(self);
  if (array == nullptr) throw cr::TypeError("index: the array has not been initialised");
  return *array;
}

PyObject* subscript_slot(PyObject* self, PyObject* key) {
  return guarded([&] { return to_python(get_item(array_in(self), key)); });
}

void def_operator(ArrayClass& array, const std::string& name, const Ufunc& ufunc, Form form) {
  const bool is_equality = name == "__eq__" || name == "__ne__";
  const std::string signature =
      "def " + name + "(self, other: " + (is_equality ? "object" : "numpy.typing.ArrayLike") +
      ", /) -> " + (is_equality ? "typing.Any" : "Array");
  array.def(
      name.c_str(),
      [ufunc, form](nb::handle_t<Array> self, Like<Operand> other) {
        return apply_operator(ufunc, form, self, other.object);
      },
      "other"_a.none(), nb::is_operator(), nb::sig(signature.c_str()));
}

/// Defining a method resets its slot, so this comes after all definitions.
template <std::size_t... Rows>
void fill_slots(PyTypeObject& type, std::index_sequence<Rows...> /*rows*/) {
  const std::array functions{&arithmetic_slot<Rows>...};
  for (std::size_t row = 0; row < arithmetic.size(); ++row) {
    if (arithmetic[row].slot != nullptr) type.tp_as_number->*arithmetic[row].slot = functions[row];
  }
  type.tp_as_mapping->mp_subscript = subscript_slot;
}

} // namespace

void bind_operators(ArrayClass& array) {
  for (const Arithmetic& row : arithmetic) {
    const std::string stem = row.stem;
    def_operator(array, "__" + stem + "__", Ufunc(row.ufunc), Form::Plain);
    def_operator(array, "__r" + stem + "__", Ufunc(row.ufunc), Form::Reflected);
    def_operator(array, "__i" + stem + "__", Ufunc(row.ufunc), Form::InPlace);
  }
  for (const auto& [name, function] : {std::pair{"__eq__", "equal"},
                                       {"__ne__", "not_equal"},
                                       {"__lt__", "less"},
                                       {"__le__", "less_equal"},
                                       {"__gt__", "greater"},
                                       {"__ge__", "greater_equal"}}) {
    def_operator(array, name, Ufunc(function), Form::Plain);
  }
  array.attr("__hash__") = nb::none();
  for (const auto& [name, function] : {std::pair{"__neg__", &cr::negative},
                                       {"__pos__", &cr::positive},
                                       {"__abs__", &cr::abs},
                                       {"__invert__", &cr::bitwise_invert}}) {
    array.def(name, [apply = function](const Array& self) { return cr::as_scalar(apply(self)); });
  }
  array.def("__getitem__", get_item, "key"_a.none(),
            nb::sig("def __getitem__(self, key: typing.Any, /) -> Array"),
            "Returns a[key]. Slices give a view, and integer arrays and masks give a copy.");
  array.def(
      "__setitem__", set_item, "key"_a.none(), "value"_a,
      nb::sig("def __setitem__(self, key: typing.Any, value: numpy.typing.ArrayLike, /) -> None"),
      "Assigns the value to a[key], after broadcasting it and casting it to the array's dtype.");
  fill_slots(*reinterpret_cast<PyTypeObject*>(array.ptr()),
             std::make_index_sequence<arithmetic.size()>());
}

} // namespace bindings
