// Checks the guards of a compiled function, and performs the ending of a replay. claret/_compile
// writes both down, as tuples. No Python code runs in either, so no signal's handler can interrupt.
#pragma once

#include "conversions.hpp"

namespace bindings {

/// What the guards have found: the object at the place of each, and the arguments among those.
struct Match {
  std::vector<nb::object> nodes;
  cr::compiling::Flat arguments;
  /// The node of each array among the arguments.
  std::vector<std::size_t> array_nodes;
};

/// `roots` are the function, its arguments and its keywords.
std::optional<Match> match(nb::handle guards, nb::handle roots);

/// Makes the objects that the function would have made, and stores them where it would have. Each
/// instruction adds one of the values, which start as the nodes.
void perform(nb::handle instructions, std::vector<nb::object>& values,
             const cr::compiling::Flat& results);

nb::object to_python_number(const cr::Scalar& number);

/// The entries of a tuple.
inline std::span<PyObject* const> fields_of(nb::handle tuple) {
  return {PySequence_Fast_ITEMS(tuple.ptr()), nb::len(nb::borrow<nb::tuple>(tuple))};
}

inline std::size_t to_position(PyObject* integer) {
  return PyLong_AsSize_t(integer);
}

void bind_guards(nb::module_& module);

} // namespace bindings
