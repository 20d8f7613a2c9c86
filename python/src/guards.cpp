#include "guards.hpp"

#include "bindings.hpp"
#include "host.hpp"

#include <nanobind/stl/complex.h>

#include <algorithm>
#include <bit>
#include <cstring>

namespace bindings {
namespace {

/// How a guard gets to its place.
enum class Access : std::uint8_t {
  Root,      ///< the key is a position among the roots
  Given,     ///< the key is the object itself
  Item,      ///< parent[key]
  Attribute, ///< parent.key, without asking any __getattr__
};

/// What it must find there, as its detail says.
enum class Check : std::uint8_t {
  Nothing,
  Is,     ///< that object
  Same,   ///< a value that cannot be told from that one
  Alias,  ///< the node at that position
  Type,   ///< an object of exactly that type
  Length, ///< the type and the length of a sequence
  Keys,   ///< the type and the keys of a dict
  Array,  ///< an Array of that type, which is an argument
  Number, ///< a number of that type, which is an argument
};

/// The fields of a Guard of places.py.
struct Guard {
  explicit Guard(std::span<PyObject* const> fields)
      : parent(to_position(fields[0])), access(static_cast<Access>(to_position(fields[1]))),
        key(fields[2]), check(static_cast<Check>(to_position(fields[3]))), detail(fields[4]),
        is_distinct(fields[5] == Py_True) {}

  std::size_t parent;
  Access access;
  nb::handle key;
  Check check;
  nb::handle detail;
  bool is_distinct;
};

/// How an instruction of an ending makes its value, from its detail and its operands.
enum class Make : std::uint8_t { Constant, Array, Number, Tuple, Call };

/// What a place holds that does not exist.
nb::handle missing() {
  static const nb::handle object = nb::handle(&PyBaseObject_Type)().release();
  return object;
}

nb::object or_missing(PyObject* found) {
  if (found == nullptr) PyErr_Clear();
  return found != nullptr ? nb::steal(found) : nb::borrow(missing());
}

nb::object attribute_of(nb::handle owner, nb::handle name) {
  // A class shows its dict only through a new proxy.
  if (owner.is_type()) return nb::borrow(reinterpret_cast<PyTypeObject*>(owner.ptr())->tp_dict);
  return or_missing(PyObject_GenericGetAttr(owner.ptr(), name.ptr()));
}

/// The guard of the parent has checked its type and, for a sequence, its length.
nb::object item_of(nb::handle owner, nb::handle key) {
  PyObject* const raw = owner.ptr();
  if (PyDict_Check(raw)) return or_missing(Py_XNewRef(PyDict_GetItem(raw, key.ptr())));
  if (PyTuple_Check(raw) || PyList_Check(raw))
    return nb::borrow(PySequence_Fast_ITEMS(raw)[to_position(key.ptr())]);
  return or_missing(PyObject_GetItem(raw, key.ptr()));
}

/// The bytes of a NumPy array or scalar, in the order in which they are stored.
class Bytes {
public:
  explicit Bytes(nb::handle array) {
    if (PyObject_GetBuffer(array.ptr(), &view_, PyBUF_ANY_CONTIGUOUS) == 0) return;
    PyErr_Clear();
    PyObject_GetBuffer(array.attr("tobytes")().ptr(), &view_, PyBUF_SIMPLE);
  }
  Bytes(const Bytes&) = delete;
  Bytes& operator=(const Bytes&) = delete;
  ~Bytes() { PyBuffer_Release(&view_); }

  bool operator==(const Bytes& other) const {
    return view_.len == other.view_.len && is_fortran() == other.is_fortran() &&
           std::memcmp(view_.buf, other.view_.buf, static_cast<std::size_t>(view_.len)) == 0;
  }

private:
  bool is_fortran() const { return PyBuffer_IsContiguous(&view_, 'C') == 0; }

  Py_buffer view_{};
};

bool have_same(nb::handle a, nb::handle b, std::initializer_list<const char*> attributes) {
  return std::ranges::all_of(attributes,
                             [&](const char* name) { return a.attr(name).equal(b.attr(name)); });
}

/// Unlike ==, it tells 0.0 from -0.0 and 1 from 1.0, and takes a NaN for itself.
bool is_same(nb::handle a, nb::handle b) {
  if (a.is(b)) return true;
  if (!a.type().is(b.type())) return false;
  const auto bits = [](double x) { return std::bit_cast<std::uint64_t>(x); };
  if (PyFloat_Check(a.ptr()))
    return bits(PyFloat_AS_DOUBLE(a.ptr())) == bits(PyFloat_AS_DOUBLE(b.ptr()));
  if (PyComplex_Check(a.ptr())) {
    const auto [x, y] = std::pair(PyComplex_AsCComplex(a.ptr()), PyComplex_AsCComplex(b.ptr()));
    return bits(x.real) == bits(y.real) && bits(x.imag) == bits(y.imag);
  }
  if (PyTuple_Check(a.ptr())) return std::ranges::equal(fields_of(a), fields_of(b), is_same);
  if (PyRange_Check(a.ptr())) return have_same(a, b, {"start", "stop", "step"});
  if (PyLong_Check(a.ptr()) || PyUnicode_Check(a.ptr())) return a.equal(b);
  if (is_numpy_array(a) || is_numpy_scalar(a))
    return have_same(a, b, {"dtype", "shape"}) && Bytes(a) == Bytes(b);
  return a.equal(b);
}

bool has_keys(nb::handle dict, std::span<PyObject* const> keys) {
  if (std::cmp_not_equal(PyDict_GET_SIZE(dict.ptr()), keys.size())) return false;
  // An OrderedDict keeps its order beside the dict's own.
  if (PyODict_Check(dict.ptr()))
    return std::ranges::equal(fields_of(nb::tuple(dict)), keys, is_same);
  Py_ssize_t position = 0;
  return std::ranges::all_of(keys, [&](nb::handle wanted) {
    PyObject* key = nullptr;
    return PyDict_Next(dict.ptr(), &position, &key, nullptr) != 0 && is_same(key, wanted);
  });
}

std::size_t length_of(nb::handle sequence) {
  PyObject* const raw = sequence.ptr();
  const bool is_flat = PyTuple_Check(raw) || PyList_Check(raw);
  return is_flat ? static_cast<std::size_t>(PySequence_Fast_GET_SIZE(raw)) : nb::len(sequence);
}

bool take_number(nb::handle found, nb::handle type, Match& match) {
  // A placeholder names the type of its number as its class.
  if (!found.type().is(type) &&
      (as_variable(found) == nullptr || !type.is(found.attr("__class__"))))
    return false;
  const cr::Scalar number = cr::compiling::recorded_value(Context{"compile"}.to<cr::Scalar>(found));
  match.arguments.numbers.push_back(number);
  return number.kind() != cr::Kind::Signed || number.bits() != 0 || number.real() == 0; // not huge
}

bool passes(Check check, nb::handle found, nb::handle detail, Match& match) {
  switch (check) {
    case Check::Nothing: return true;
    case Check::Is: return found.is(detail);
    case Check::Same: return is_same(found, detail);
    case Check::Alias: return found.is(match.nodes[to_position(detail.ptr())]);
    case Check::Type: return found.type().is(detail);
    case Check::Length:
      return found.type().is(fields_of(detail)[0]) &&
             length_of(found) == to_position(fields_of(detail)[1]);
    case Check::Keys:
      return found.type().is(fields_of(detail)[0]) &&
             has_keys(found, fields_of(fields_of(detail)[1]));
    case Check::Array:
      if (!found.type().is(detail) || as_array(found) == nullptr) return false;
      match.array_nodes.push_back(match.nodes.size());
      match.arguments.arrays.push_back(*as_array(found));
      return true;
    default: return take_number(found, detail, match);
  }
}

nb::object reach(const Guard& guard, const Match& match, nb::handle roots) {
  switch (guard.access) {
    case Access::Root: return item_of(roots, guard.key);
    case Access::Given: return nb::borrow(guard.key);
    case Access::Item: return item_of(match.nodes[guard.parent], guard.key);
    default: return attribute_of(match.nodes[guard.parent], guard.key);
  }
}

nb::object make_value(nb::handle instruction, const std::vector<nb::object>& values,
                      const cr::compiling::Flat& results) {
  const std::span fields = fields_of(instruction);
  const auto make = static_cast<Make>(to_position(fields[0]));
  const nb::handle detail = fields[1];
  if (make == Make::Constant) return nb::borrow(detail);
  if (make == Make::Array) return to_python(results.arrays[to_position(detail.ptr())]);
  if (make == Make::Number) return to_python_number(results.numbers[to_position(detail.ptr())]);
  const std::span positions = fields_of(fields[2]);
  nb::object operands = nb::steal(PyTuple_New(std::ssize(positions)));
  if (!operands) throw nb::python_error();
  for (std::size_t k = 0; k < positions.size(); ++k)
    PyTuple_SET_ITEM(operands.ptr(), k, values[to_position(positions[k])].inc_ref().ptr());
  if (make == Make::Tuple) return operands;
  nb::object result = nb::steal(PyObject_Call(detail.ptr(), operands.ptr(), nullptr));
  if (!result) throw nb::python_error();
  return result;
}

} // namespace

std::optional<Match> match(nb::handle guards, nb::handle roots) {
  Match found;
  found.nodes.reserve(nb::len(guards));
  std::vector<PyObject*> distinct;
  distinct.reserve(nb::len(guards));
  for (const nb::handle tuple : fields_of(guards)) {
    const Guard guard(fields_of(tuple));
    nb::object node = reach(guard, found, roots);
    if (!passes(guard.check, node, guard.detail, found)) return std::nullopt;
    if (guard.is_distinct) distinct.push_back(node.ptr());
    found.nodes.push_back(std::move(node));
  }
  std::ranges::sort(distinct);
  if (std::ranges::adjacent_find(distinct) != distinct.end()) return std::nullopt;
  return found;
}

void perform(nb::handle instructions, std::vector<nb::object>& values,
             const cr::compiling::Flat& results) {
  for (const nb::handle instruction : fields_of(instructions))
    values.push_back(make_value(instruction, values, results));
}

nb::object to_python_number(const cr::Scalar& number) {
  switch (number.kind()) {
    case cr::Kind::Bool: return nb::bool_(number.bits() != 0);
    case cr::Kind::Unsigned: return nb::int_(number.bits());
    case cr::Kind::Signed: return nb::int_(static_cast<std::int64_t>(number.bits()));
    case cr::Kind::Real: return nb::float_(number.real());
    default: return nb::cast(std::complex(number.real(), number.imag()));
  }
}

void bind_guards(nb::module_& module) {
  nb::enum_<Access>(module, "_Access")
      .value("ROOT", Access::Root)
      .value("GIVEN", Access::Given)
      .value("ITEM", Access::Item)
      .value("ATTRIBUTE", Access::Attribute);
  nb::enum_<Check>(module, "_Check")
      .value("NOTHING", Check::Nothing)
      .value("IS", Check::Is)
      .value("SAME", Check::Same)
      .value("ALIAS", Check::Alias)
      .value("TYPE", Check::Type)
      .value("LENGTH", Check::Length)
      .value("KEYS", Check::Keys)
      .value("ARRAY", Check::Array)
      .value("NUMBER", Check::Number);
  nb::enum_<Make>(module, "_Make")
      .value("CONSTANT", Make::Constant)
      .value("ARRAY", Make::Array)
      .value("NUMBER", Make::Number)
      .value("TUPLE", Make::Tuple)
      .value("CALL", Make::Call);
  module.attr("_missing") = missing();
  module.def("_attribute_of",
             [](nb::handle owner, const nb::str& name) { return Any(attribute_of(owner, name)); });
  module.def("_is_same", is_same, "a"_a.none(), "b"_a.none());
  module.def("_match", [](const nb::tuple& guards, const nb::tuple& roots) {
    const std::optional<Match> found = match(guards, roots);
    return found ? std::optional(found->nodes) : std::nullopt;
  });
}

} // namespace bindings
