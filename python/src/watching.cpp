// Shows a Python function each call, line and return of another. sys.settrace() would do that too,
// but would put out a debugger or a tool for coverage, whose own hook may be native.

#include "bindings.hpp"

namespace bindings {
namespace {

enum class TraceEvent : std::uint8_t { Call, Line, Return };

/// While it lives, it is the thread's hook, and passes each event on to the one before it.
class Watch {
public:
  explicit Watch(nb::handle watcher)
      : thread_(*PyThreadState_Get()), watcher_(watcher), outer_(thread_.c_tracefunc),
        outer_object_(nb::borrow(thread_.c_traceobj)), self_(this) {
    PyEval_SetTrace(trace, self_.ptr());
  }
  Watch(const Watch&) = delete;
  Watch& operator=(const Watch&) = delete;
  ~Watch() {
    const nb::error_scope pending;
    if (thread_.c_tracefunc == trace) PyEval_SetTrace(outer_, outer_object_.ptr());
  }

  /// No event is reported inside a debugger's own hook, or once it has taken this one's place.
  bool has_seen_all() const { return thread_.tracing == 0 && thread_.c_tracefunc == trace; }

private:
  static int trace(PyObject* self, PyFrameObject* frame, int what, PyObject* argument) try {
    const Watch& watch = *static_cast<Watch*>(nb::borrow<nb::capsule>(self).data());
    if (watch.outer_ != nullptr) {
      if (watch.outer_(watch.outer_object_.ptr(), frame, what, argument) != 0) return -1;
    }
    if (what != PyTrace_CALL && what != PyTrace_LINE && what != PyTrace_RETURN) return 0;
    watch.watcher_(nb::handle(reinterpret_cast<PyObject*>(frame)),
                   what == PyTrace_CALL   ? TraceEvent::Call
                   : what == PyTrace_LINE ? TraceEvent::Line
                                          : TraceEvent::Return);
    return 0;
  } catch (nb::python_error& error) {
    error.restore();
    return -1;
  }

  PyThreadState& thread_;
  nb::handle watcher_;
  Py_tracefunc outer_;
  nb::object outer_object_;
  nb::capsule self_;
};

} // namespace

void bind_watching(nb::module_& module) {
  nb::enum_<TraceEvent>(module, "_Event")
      .value("CALL", TraceEvent::Call)
      .value("LINE", TraceEvent::Line)
      .value("RETURN", TraceEvent::Return);
  // Returns the function's result, and whether the watcher has seen all of the call.
  module.def("_call_watched", [](nb::handle watcher, nb::handle function) -> Any {
    const Watch watch(watcher);
    const nb::object result = function();
    return nb::make_tuple(result, watch.has_seen_all());
  });
}

} // namespace bindings
