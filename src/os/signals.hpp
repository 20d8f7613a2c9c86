// Keeps a driver's compiler from interfering with the program's signals.
//
// LLVM, which many drivers load into the process, installs handlers of its own when it starts. PoCL
// also runs the linker as a child process, and aborts if a Ctrl-C from the terminal kills that.
// Threads and child processes inherit blocked signals, so blocking them here protects both.
#pragma once

#include <cstdint>
#include <memory>

namespace claret::os {

/// A scope in which this thread blocks the signals that users send. They are delivered afterwards.
class SignalShield {
public:
  enum class During : std::uint8_t {
    StartUp, ///< the driver may start threads, which should never take a signal
    Build,   ///< a signal that has no handler still ends the process, even if the compiler hangs
  };

  explicit SignalShield(During phase);
  SignalShield(const SignalShield&) = delete;
  SignalShield& operator=(const SignalShield&) = delete;
  /// Also puts back any of the program's handlers that the driver has replaced.
  ~SignalShield();

private:
  struct Saved;
  std::unique_ptr<Saved> saved_;
};

} // namespace claret::os
