// Lets an interpreter run its other threads while a call compiles or waits.
//
// Its lock is given up only when a call is about to block, so that quick calls pay nothing, and is
// taken back only when the thread holds none of our locks, so that the two cannot deadlock.
#pragma once

#include <mutex>

namespace claret::runtime {

/// While any lives on a thread, an interpreter that has been suspended stays so.
class Stretch {
public:
  Stretch();
  Stretch(const Stretch&) = delete;
  Stretch& operator=(const Stretch&) = delete;
  ~Stretch();

  /// Suspends the interpreter, if there is one.
  static void about_to_block();
  /// Whether this thread has just one, and so holds no more than one lock.
  static bool is_alone();
};

/// A scope that may take long.
struct Blocking : Stretch {
  Blocking() { about_to_block(); }
};

/// A lock that counts as blocking if it has to be waited for.
class Lock : Stretch {
public:
  explicit Lock(std::recursive_mutex& mutex) : lock_(mutex, std::try_to_lock) {
    if (lock_) return;
    about_to_block();
    lock_.lock();
  }

private:
  std::unique_lock<std::recursive_mutex> lock_;
};

/// A scope in which a thread gives up the lock that it holds.
class Unlocked : Blocking {
public:
  explicit Unlocked(std::recursive_mutex& mutex) : mutex_(mutex) { mutex_.unlock(); }
  ~Unlocked() { mutex_.lock(); }

private:
  std::recursive_mutex& mutex_;
};

/// While any lives on a thread, that thread's waits run to their end.
struct Uninterrupted {
  Uninterrupted();
  Uninterrupted(const Uninterrupted&) = delete;
  Uninterrupted& operator=(const Uninterrupted&) = delete;
  ~Uninterrupted();
};

/// Whether a user can interrupt this thread's waits, and whether they have.
bool interruptible();
bool interrupted();

bool is_in_notebook();

/// Runs the interpreter's pending signal handlers, which may throw. No lock may be held.
void handle_signals();

} // namespace claret::runtime
