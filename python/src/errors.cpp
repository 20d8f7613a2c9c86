// Claret's errors as Python's. Those with a built-in twin become it.

#include "bindings.hpp"

namespace bindings {
namespace {

struct Classes {
  nb::handle overflow;
  nb::handle device;
  nb::handle build;
} classes;

nb::handle define(nb::module_& module, const char* name, const char* doc, nb::handle bases) {
  const std::string path = std::string("claret._core.") + name;
  const nb::handle type = PyErr_NewExceptionWithDoc(path.c_str(), doc, bases.ptr(), nullptr);
  module.attr(name) = type;
  return type;
}

/// A compiler's log or a path may hold any bytes.
nb::object decoded(std::string_view text) {
  return nb::steal(PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "backslashreplace"));
}

nb::object raise(nb::handle type, const cr::Error& error) {
  nb::object instance = type(decoded(error.what()));
  PyErr_SetObject(type.ptr(), instance.ptr());
  return instance;
}

/// Given an errno, OSError makes an instance of the subclass for it, such as FileNotFoundError.
void raise_file_error(const cr::FileError& error) {
  const nb::handle type = PyExc_OSError;
  const nb::object message = decoded(error.what());
  const int number = error.code().default_error_condition().value();
  const nb::object instance = number != 0 ? type(number, message) : type(message);
  PyErr_SetObject(instance.type().ptr(), instance.ptr());
}

void translate(const std::exception_ptr& thrown, void* /*unused*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const cr::Interrupted&) {
    if (PyErr_CheckSignals() == 0) PyErr_SetNone(PyExc_KeyboardInterrupt);
  } catch (const cr::OverflowError& error) {
    raise(classes.overflow, error);
  } catch (const cr::ZeroDivisionError& error) {
    raise(PyExc_ZeroDivisionError, error);
  } catch (const cr::LinAlgError& error) {
    raise(numpy("linalg").attr("LinAlgError"), error);
  } catch (const cr::ValueError& error) {
    raise(PyExc_ValueError, error);
  } catch (const cr::TypeError& error) {
    raise(PyExc_TypeError, error);
  } catch (const cr::AxisError& error) {
    raise(numpy("exceptions").attr("AxisError"), error);
  } catch (const cr::IndexError& error) {
    raise(PyExc_IndexError, error);
  } catch (const cr::MemoryError& error) {
    raise(PyExc_MemoryError, error);
  } catch (const cr::FileError& error) {
    raise_file_error(error);
  } catch (const cr::DeviceError& error) {
    const nb::int_ code(error.code());
    raise(classes.device, error).attr("code") = code;
  } catch (const cr::BuildError& error) {
    const nb::object log = decoded(error.log());
    raise(classes.build, error).attr("log") = log;
  }
}

} // namespace

void raise_current_exception() noexcept {
  // nanobind translates whatever one of its functions throws.
  const nb::object thrower =
      nb::cpp_function([thrown = std::current_exception()] { std::rethrow_exception(thrown); });
  Py_XDECREF(PyObject_CallNoArgs(thrower.ptr()));
}

void bind_errors(nb::module_& module) {
  classes.overflow = define(
      module, "RangeError",
      "Raised if a number does not fit its dtype. It is both an OverflowError and a ValueError.",
      nb::make_tuple(nb::handle(PyExc_OverflowError), nb::handle(PyExc_ValueError)));
  classes.device = define(module, "DeviceError",
                          "Raised if there is no usable device, or the driver refuses a call. "
                          "`code` holds the OpenCL status code, or 0.",
                          PyExc_RuntimeError);
  classes.build = define(module, "BuildError",
                         "Raised if OpenCL C does not build. `log` holds the compiler's log.",
                         PyExc_RuntimeError);
  classes.device.attr("code") = 0;
  classes.build.attr("log") = "";
  nb::register_exception_translator(translate);
}

} // namespace bindings
