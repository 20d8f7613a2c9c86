// What claret/_derivatives.py is built on.

#include "bindings.hpp"
#include "host.hpp"

#include <nanobind/stl/function.h>
#include <nanobind/stl/pair.h>

namespace bindings {
namespace {

using cr::deriving::ArrayMap;
using List = cr::deriving::Arrays;

/// It may be dropped on any thread, and under any lock.
ArrayMap to_map(nb::object function) {
  return [kept = keep_alive(std::move(function))](const List& arrays) {
    const nb::gil_scoped_acquire gil;
    return nb::cast<List>(nb::handle(static_cast<PyObject*>(kept.get()))(arrays));
  };
}

} // namespace

void bind_derivatives(nb::module_& module) {
  def(module, "_stop_gradient", cr::stop_gradient);
  module.def("_without_gradient", cr::deriving::without_gradient);
  module.def("_version_of", [](const Array& a) {
    return reinterpret_cast<std::uintptr_t>(cr::deriving::version_of(a));
  });
  module.def("_keep_checkpoint", cr::deriving::keep_checkpoint);
  module.def("_jvp", [](nb::object function, const List& primals, const List& tangents) {
    return cr::deriving::jvp(to_map(std::move(function)), primals, tangents);
  });
  module.def("_vjp", [](nb::object function, const List& primals) {
    return cr::deriving::vjp(to_map(std::move(function)), primals);
  });
  module.def("_value_and_grad", [](nb::object function, const List& primals, bool is_holomorphic) {
    return cr::deriving::value_and_grad(to_map(std::move(function)), primals, is_holomorphic);
  });
  module.def("_jacobian", [](nb::object function, const List& primals,
                             const std::function<std::size_t()>& count, bool is_holomorphic) {
    return cr::deriving::jacobian(to_map(std::move(function)), primals, count, is_holomorphic);
  });
  module.def("_vmap", [](nb::object function, const List& arguments,
                         const std::function<void(const std::string&)>& on_loop) {
    return cr::deriving::vmap(to_map(std::move(function)), arguments, on_loop);
  });
  module.def("_call_with_jvp",
             [](nb::object function, nb::object derivative, const List& arguments) {
               return cr::deriving::call_with_jvp(to_map(std::move(function)),
                                                  to_map(std::move(derivative)), arguments);
             });
  module.def("_call_with_vjp", [](nb::object function, nb::handle forward, const List& arguments) {
    const auto half = [&](const List& given) {
      const nb::object parts = forward(given);
      return cr::deriving::Forwarded{nb::cast<List>(parts[0]), nb::cast<List>(parts[1]),
                                     to_map(parts[2]), nb::cast<bool>(parts[3])};
    };
    return cr::deriving::call_with_vjp(to_map(std::move(function)), half, arguments);
  });
}

} // namespace bindings
