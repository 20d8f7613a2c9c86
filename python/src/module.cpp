// The extension module, which claret/__init__.py exports.

#include "bindings.hpp"
#include "commands.hpp"
#include "host.hpp"

#include <claret/interpreter.hpp>

#include <nanobind/stl/filesystem.h>

#include <csignal>
#include <thread>

namespace bindings {
namespace {

unsigned long main_thread = 0;

void* suspend() {
  return Py_IsInitialized() != 0 && PyGILState_Check() != 0 ? PyEval_SaveThread() : nullptr;
}

void resume(void* state) {
  try {
    PyEval_RestoreThread(static_cast<PyThreadState*>(state));
  } catch (...) {
    // At exit, Python ends a daemon thread by unwinding it, which a destructor cannot allow.
    for (;;) std::this_thread::sleep_for(std::chrono::hours(1));
  }
}

bool interruptible() {
  return Py_IsInitialized() != 0 && PyThread_get_thread_ident() == main_thread;
}

/// Looks for Ctrl-C and leaves it pending, since no handler may run in the middle of a call. A
/// handler of the user's own might not raise, so it has to wait for the call to end.
bool interrupted() {
  const nb::gil_scoped_acquire gil;
  static const nb::handle signal = nb::module_::import_("_signal").release();
  if (!signal.attr("getsignal")(SIGINT).is(signal.attr("default_int_handler"))) return false;
  if (PyOS_InterruptOccurred() == 0) return false;
  PyErr_SetInterrupt();
  return true;
}

void handle_signals() {
  const nb::gil_scoped_acquire gil;
  if (PyErr_CheckSignals() != 0) throw nb::python_error();
}

/// Lists what `import *` brings: everything public but the submodules.
void list_exports(nb::module_& module) {
  nb::list names;
  for (const auto [name, value] : nb::borrow<nb::dict>(module.attr("__dict__"))) {
    if (nb::str(name).c_str()[0] != '_' && !PyModule_Check(value.ptr())) names.append(name);
  }
  module.attr("__all__") = names;
}

} // namespace

Result deliver(const char* name, Array result, const Out& out) {
  if (out.object.is_none()) return as_result(std::move(result));
  const Context context{name};
  if (context.to<cr::Shape>(out.object.attr("shape")) != result.shape()) {
    throw cr::ValueError(nb::str("{}: out has shape {}, but the result has {}")
                             .format(name, out.object.attr("shape"), result.shape())
                             .c_str());
  }
  if (const Array* target = as_array(out.object)) {
    cr::copyto(*target, std::move(result));
  } else {
    numpy("copyto")(out.object, download(result));
  }
  return nb::borrow(out.object);
}

} // namespace bindings

NB_MODULE(_core, module) {
  using namespace bindings;
  main_thread = nb::cast<unsigned long>(
      nb::module_::import_("threading").attr("main_thread")().attr("ident"));
  const bool is_notebook =
      nb::cast<nb::dict>(nb::module_::import_("sys").attr("modules")).contains("ipykernel");
  cr::set_interpreter_hooks(
      {suspend, resume, interruptible, interrupted, handle_signals, is_notebook});
  nb::set_leak_warnings(false); // other libraries' caches outlive this module

  module.def(
      "version", [] { return CLARET_VERSION; }, "Returns Claret's version, such as '1.2.3'.");
  module.def(
      "_set_bundled_libraries",
      [](const std::filesystem::path& openblas, const std::filesystem::path& libzip,
         const std::filesystem::path& loader, const std::filesystem::path& driver) {
        cr::set_bundled_libraries({openblas, libzip, loader, driver});
      },
      nb::arg("openblas"), nb::arg("libzip"), nb::arg("loader"), nb::arg("driver"));
  module.def("_check_device", cli::check);
  module.def("_list_devices", cli::list_devices);
  module.def("_warm", cli::warm);
  module.def("_family_names", cli::family_names);
  bind_errors(module);
  bind_runtime(module);
  ArrayClass array = bind_array(module);
  bind_ufuncs(module, array);
  bind_operators(array);
  bind_indexing(module, array);
  bind_creation(module);
  bind_manipulation(module, array);
  bind_reductions(module, array);
  bind_statistics(module);
  bind_joining(module, array);
  bind_sorting(module, array);
  bind_linalg(module, array);
  bind_decompositions(module);
  bind_numeric(module, array);
  bind_emath(module);
  bind_series(module);
  bind_ndimage(module);
  bind_signal(module);
  bind_special(module);
  bind_interpolate(module);
  bind_sparse(module);
  bind_dtypes(module);
  bind_files(module);
  bind_parts(module);
  bind_fft(module);
  bind_dlpack(module, array);
  bind_kernels(module);
  bind_messages(module);
  bind_snippets(module);
  bind_compile(module);
  bind_derivatives(module);
  bind_optimize(module);
  bind_profiles(module);
  bind_random(module);
  bind_opencl(module);
  bind_subclasses(module, array);
  list_exports(module);
}
