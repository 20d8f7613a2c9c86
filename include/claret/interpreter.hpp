// For bindings to other languages: an interpreter's global lock, Ctrl-C and packages, and NumPy's
// scalars, byte orders and files.
#pragma once

#include <claret/array.hpp>

#include <chrono>
#include <filesystem>

namespace claret {

/// Each hook is called on the thread that called Claret, and must not throw.
struct InterpreterHooks {
  /// Called before a call compiles or waits. Gives up the interpreter's lock and returns a token,
  /// or returns null if this thread does not hold it.
  void* (*suspend)() = nullptr;
  /// Takes the lock back, once the call holds no lock of Claret's.
  void (*resume)(void* token) = nullptr;
  /// Whether a user can interrupt this thread.
  bool (*interruptible)() = nullptr;
  /// Polled during such a thread's long waits. True makes the call throw Interrupted.
  bool (*interrupted)() = nullptr;
  /// Runs pending signal handlers, and may throw. It is called on such a thread between two steps
  /// of `repeat`, where a handler can safely use Claret.
  void (*handle_signals)() = nullptr;
  /// Whether a notebook shows the process's standard error, so that progress is worth writing
  /// there.
  bool is_notebook = false;
};

/// Installs the hooks. Give at least the first four, before any other use of Claret.
CLARET_API void set_interpreter_hooks(const InterpreterHooks& hooks);

/// The files of libraries that came with an interpreter's packages. Any of them may be empty.
struct BundledLibraries {
  /// Preferred to the system's OpenBLAS.
  std::filesystem::path openblas;
  /// Preferred to the system's libzip.
  std::filesystem::path libzip;
  /// An OpenCL loader, for a system that has none.
  std::filesystem::path loader;
  /// An OpenCL driver, whose devices are listed after those that the loader finds.
  std::filesystem::path driver;
};

/// Says where those libraries are. Call it before any other use of Claret.
CLARET_API void set_bundled_libraries(const BundledLibraries& libraries);

/// Returns a 0-d array's item as a scalar, which is what NumPy makes of `a.sum()` and `a[0]`. It
/// shares no item with `a`, and its own views are copies. Any other array is returned as it is.
CLARET_API Array as_scalar(Array a);

/// Returns whether as_scalar() made the array. A binding's `+=` should then rebind the name, and
/// write nothing.
CLARET_API bool is_scalar(const Array& a);

/// Notes that a new array's items were big-endian on the host. Its views and copies inherit that.
CLARET_API void mark_as_swapped(const Array& a);

/// Returns whether the array has that mark. Its bytes are then not those that NumPy's array would
/// have, so a binding should not hand them out.
CLARET_API bool is_swapped(const Array& a);

/// Tells the running profiles of a function that has just taken this long on the host.
CLARET_API void note_host_work(const std::string& name, std::chrono::nanoseconds time);

/// Launches the kernels of every pending array of a queue, as an eager library would have. A timer
/// that stands in for such a library's must call it, or it would time only the launches so far.
CLARET_API void eval_all(const Queue& queue);

/// Replaces a file as save() does, with bytes that the interpreter has encoded itself.
CLARET_API void save_encoded(const std::filesystem::path& path, std::string_view bytes);

} // namespace claret
