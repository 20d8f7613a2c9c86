// Python's operators, basic indexing and calls of ufuncs. A program spends most of its calls here,
// so each also fills its slot of the type, which spares the search for a method and the parsing of
// arguments.

#include "bindings.hpp"
#include "guards.hpp"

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
bool is_plain_operand(PyObject* object) {
  return PyFloat_CheckExact(object) || PyLong_CheckExact(object) || as_own_array(object) != nullptr;
}

std::optional<Operand> plain_operand(PyObject* object) {
  if (PyFloat_CheckExact(object)) return PyFloat_AS_DOUBLE(object);
  if (const Array* array = as_own_array(object)) return *array;
  if (PyLong_CheckExact(object)) return Context{""}.to<Operand>(object);
  return std::nullopt;
}

struct Arithmetic {
  const char* stem;
  const char* ufunc;
  /// They are null for the slots that take three arguments.
  binaryfunc PyNumberMethods::*slot;
  binaryfunc PyNumberMethods::*in_place_slot;
};

constexpr std::array arithmetic{
    Arithmetic{"add", "add", &PyNumberMethods::nb_add, &PyNumberMethods::nb_inplace_add},
    Arithmetic{"sub", "subtract", &PyNumberMethods::nb_subtract,
               &PyNumberMethods::nb_inplace_subtract},
    Arithmetic{"mul", "multiply", &PyNumberMethods::nb_multiply,
               &PyNumberMethods::nb_inplace_multiply},
    Arithmetic{"truediv", "divide", &PyNumberMethods::nb_true_divide,
               &PyNumberMethods::nb_inplace_true_divide},
    Arithmetic{"floordiv", "floor_divide", &PyNumberMethods::nb_floor_divide,
               &PyNumberMethods::nb_inplace_floor_divide},
    Arithmetic{"mod", "remainder", &PyNumberMethods::nb_remainder,
               &PyNumberMethods::nb_inplace_remainder},
    Arithmetic{"pow", "pow", nullptr, nullptr},
    Arithmetic{"and", "bitwise_and", &PyNumberMethods::nb_and, &PyNumberMethods::nb_inplace_and},
    Arithmetic{"or", "bitwise_or", &PyNumberMethods::nb_or, &PyNumberMethods::nb_inplace_or},
    Arithmetic{"xor", "bitwise_xor", &PyNumberMethods::nb_xor, &PyNumberMethods::nb_inplace_xor},
    Arithmetic{"lshift", "bitwise_left_shift", &PyNumberMethods::nb_lshift,
               &PyNumberMethods::nb_inplace_lshift},
    Arithmetic{"rshift", "bitwise_right_shift", &PyNumberMethods::nb_rshift,
               &PyNumberMethods::nb_inplace_rshift},
};

constexpr std::size_t row_of_power = 6;
static_assert(arithmetic[row_of_power].slot == nullptr);

/// In the order of Py_LT and its like.
constexpr std::array comparisons{
    std::pair{"__lt__", "less"},    std::pair{"__le__", "less_equal"},
    std::pair{"__eq__", "equal"},   std::pair{"__ne__", "not_equal"},
    std::pair{"__gt__", "greater"}, std::pair{"__ge__", "greater_equal"},
};

/// Python calls one slot for both the plain and the reflected form.
PyObject* binary_slot(const Ufunc& ufunc, PyObject* left, PyObject* right) {
  return guarded([&] {
    if (auto first = plain_operand(left), second = plain_operand(right); first && second) {
      std::array operands{*std::move(first), *std::move(second)};
      return as_result(ufunc(operands));
    }
    return nb::isinstance<Array>(left) ? apply_operator(ufunc, Form::Plain, left, right)
                                       : apply_operator(ufunc, Form::Reflected, right, left);
  });
}

template <std::size_t Row>
PyObject* arithmetic_slot(PyObject* left, PyObject* right) {
  static const Ufunc ufunc(arithmetic[Row].ufunc);
  return binary_slot(ufunc, left, right);
}

template <std::size_t Row>
PyObject* in_place_slot(PyObject* self, PyObject* other) {
  return guarded([&] {
    static const Ufunc ufunc(arithmetic[Row].ufunc);
    const Array* const array = as_own_array(self);
    std::optional<Operand> second = plain_operand(other);
    if (array == nullptr || !second || cr::is_scalar(*array))
      return apply_operator(ufunc, Form::InPlace, self, other);
    std::array operands{Operand(*array), *std::move(second)};
    ufunc(operands, {.out = *array});
    return nb::borrow(self);
  });
}

PyObject* power_slot(PyObject* base, PyObject* exponent, PyObject* modulus) {
  return modulus == Py_None ? arithmetic_slot<row_of_power>(base, exponent)
                            : Py_NewRef(Py_NotImplemented);
}

PyObject* comparison_slot(PyObject* self, PyObject* other, int which) {
  static const auto ufuncs = std::apply(
      [](const auto&... rows) { return std::array{Ufunc(rows.second)...}; }, comparisons);
  return binary_slot(ufuncs[static_cast<std::size_t>(which)], self, other);
}

const Array& array_in(PyObject* self) {
  if (const Array* array = as_own_array(self)) return *array;
  const Array* const array = as_array(self);
  if (array == nullptr) throw cr::TypeError("Array: it has not been initialised");
  return *array;
}

PyObject* subscript_slot(PyObject* self, PyObject* key) {
  return guarded([&] { return to_python(get_item(array_in(self), key)); });
}

template <Array (*Function)(Array)>
PyObject* unary_slot(PyObject* self) {
  return guarded([&] { return as_result(Function(array_in(self))); });
}

int assignment_slot(PyObject* self, PyObject* key, PyObject* value) noexcept try {
  if (value == nullptr) throw cr::ValueError("del: an array's items cannot be deleted");
  set_item(array_in(self), key, value);
  return 0;
} catch (...) {
  raise_current_exception();
  return -1;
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
  PyNumberMethods& number = *type.tp_as_number;
  const std::array plain{&arithmetic_slot<Rows>...};
  const std::array in_place{&in_place_slot<Rows>...};
  for (std::size_t row = 0; row < arithmetic.size(); ++row) {
    if (row == row_of_power) continue;
    number.*arithmetic[row].slot = plain[row];
    number.*arithmetic[row].in_place_slot = in_place[row];
  }
  number.nb_power = power_slot;
  number.nb_negative = unary_slot<cr::negative>;
  number.nb_absolute = unary_slot<cr::abs>;
  number.nb_invert = unary_slot<cr::bitwise_invert>;
  type.tp_richcompare = comparison_slot;
  type.tp_as_mapping->mp_subscript = subscript_slot;
  type.tp_as_mapping->mp_ass_subscript = assignment_slot;
}

} // namespace

void speed_up_ufuncs(nb::handle type) {
  static const ternaryfunc general = reinterpret_cast<PyTypeObject*>(type.ptr())->tp_call;
  reinterpret_cast<PyTypeObject*>(type.ptr())->tp_call = [](PyObject* self, PyObject* arguments,
                                                            PyObject* keywords) {
    const std::span<PyObject* const> given = fields_of(arguments);
    const auto is_array = [](PyObject* object) { return as_own_array(object) != nullptr; };
    const Ufunc& ufunc = *nb::inst_ptr<Ufunc>(self);
    if (keywords != nullptr || !nb::inst_ready(self) || given.size() != ufunc.nin() ||
        !std::ranges::all_of(given, is_plain_operand) || std::ranges::none_of(given, is_array) ||
        given.size() > 2)
      return general(self, arguments, keywords);
    if (given.size() == 2) return binary_slot(ufunc, given[0], given[1]);
    return guarded([&] {
      std::array<Operand, 1> operands{*as_own_array(given[0])};
      return as_result(ufunc(operands));
    });
  };
}

void bind_operators(ArrayClass& array) {
  for (const Arithmetic& row : arithmetic) {
    const std::string stem = row.stem;
    def_operator(array, "__" + stem + "__", Ufunc(row.ufunc), Form::Plain);
    def_operator(array, "__r" + stem + "__", Ufunc(row.ufunc), Form::Reflected);
    def_operator(array, "__i" + stem + "__", Ufunc(row.ufunc), Form::InPlace);
  }
  for (const auto& [name, function] : comparisons)
    def_operator(array, name, Ufunc(function), Form::Plain);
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
