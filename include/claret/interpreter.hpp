// For bindings to a language whose interpreter has a global lock, or handles Ctrl-C itself.
#pragma once

#include <claret/export.hpp>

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
};

/// Give all four hooks, before any other use of Claret.
CLARET_API void set_interpreter_hooks(const InterpreterHooks& hooks);

} // namespace claret
