// What claret/_compile.py is built on.

#include "bindings.hpp"
#include "host.hpp"

#include <nanobind/stl/complex.h>

namespace bindings {
namespace {

using cr::Scalar;
using cr::compiling::Flat;
using cr::compiling::Recordings;

nb::object to_python_number(const Scalar& number) {
  switch (number.kind()) {
    case cr::Kind::Bool: return nb::bool_(number.bits() != 0);
    case cr::Kind::Unsigned: return nb::int_(number.bits());
    case cr::Kind::Signed:
      if (number.bits() == 0 && number.real() != 0)
        throw cr::OverflowError("compile: cannot return an integer of more than 64 bits");
      return nb::int_(static_cast<std::int64_t>(number.bits()));
    case cr::Kind::Real: return nb::float_(number.real());
    default: return nb::cast(std::complex(number.real(), number.imag()));
  }
}

std::vector<Scalar> to_scalars(nb::handle numbers) {
  std::vector<Scalar> scalars;
  for (const nb::handle number : numbers) scalars.push_back(Context{"compile"}.to<Scalar>(number));
  return scalars;
}

nb::list to_python_numbers(const std::vector<Scalar>& scalars) {
  nb::list numbers;
  for (const Scalar& scalar : scalars) numbers.append(to_python_number(scalar));
  return numbers;
}

/// Python's side of a Flat is a tuple of the arrays, the numbers, the form and the note.
Flat to_flat(const nb::tuple& parts) {
  return {nb::cast<std::vector<Array>>(parts[0]), to_scalars(parts[1]),
          nb::cast<std::string>(parts[2]), nb::cast<std::int64_t>(parts[3])};
}

nb::tuple from_flat(const Flat& flat) {
  return nb::make_tuple(flat.arrays, to_python_numbers(flat.numbers), flat.form, flat.note);
}

/// The function gets a Flat's tuple, and a list of the Variable for each of its numbers.
cr::compiling::Body body_of(nb::handle function) {
  return [function](const Flat& arguments) {
    nb::list variables;
    nb::list numbers;
    for (const Scalar& number : arguments.numbers) {
      variables.append(Variable{number});
      numbers.append(to_python_number(cr::compiling::recorded_value(number)));
    }
    const nb::tuple flat = nb::make_tuple(arguments.arrays, numbers, arguments.form, 0);
    return to_flat(nb::cast<nb::tuple>(function(flat, variables)));
  };
}

void set_derivation(nb::object function) {
  cr::compiling::set_derivation(
      [kept = keep_alive(std::move(function))](const std::vector<Scalar>& arguments) {
        const nb::handle derive(static_cast<PyObject*>(kept.get()));
        return to_scalars(derive(to_python_numbers(arguments)));
      });
}

} // namespace

void bind_compile(nb::module_& module) {
  nb::class_<Variable>(module, "_Variable")
      .def(
          "__init__",
          [](Variable* self, const Variable& weak, nb::handle dtype) {
            new (self) Variable{weak.scalar, Context{"compile"}.to<MaybeDType>(dtype)};
          },
          "weak"_a, "dtype"_a.none())
      .def_static("_derived",
                  [](nb::handle value) {
                    return Variable{
                        cr::compiling::derived_number(Context{"compile"}.to<Scalar>(value))};
                  })
      .def("_check", [](const Variable& self) { cr::compiling::recorded_value(self.scalar); })
      .def("_fix", [](const Variable& self) { std::ignore = self.scalar.real(); });
  module.def("_is_recording", cr::compiling::is_recording);
  module.def("_set_derivation", set_derivation);

  nb::class_<Recordings>(module, "_Recordings")
      .def(nb::init<>())
      .def("call",
           [](const Recordings& self, nb::handle body, const nb::tuple& arguments) {
             return from_flat(self.call(body_of(body), to_flat(arguments)));
           })
      .def("repeat",
           [](const Recordings& self, nb::handle body, std::int64_t count, const nb::tuple& state) {
             return from_flat(self.repeat(body_of(body), count, to_flat(state)));
           })
      .def_static("explain", [](nb::handle body, const nb::tuple& arguments) {
        return Recordings::explain(body_of(body), to_flat(arguments));
      });
}

} // namespace bindings
