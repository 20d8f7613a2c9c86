#include "runtime/blocking.hpp"

#include <claret/error.hpp>
#include <claret/interpreter.hpp>

#include <utility>

namespace claret {
namespace {

InterpreterHooks interpreter;

thread_local struct {
  int stretches = 0;
  int uninterrupted = 0;
  void* token = nullptr;
} this_thread;

} // namespace

void set_interpreter_hooks(const InterpreterHooks& hooks) {
  if (!hooks.suspend || !hooks.resume || !hooks.interruptible || !hooks.interrupted) {
    throw ValueError("set_interpreter_hooks: needs all four hooks");
  }
  interpreter = hooks;
}

namespace runtime {

Stretch::Stretch() {
  ++this_thread.stretches;
}

Stretch::~Stretch() {
  if (--this_thread.stretches == 0 && this_thread.token != nullptr) {
    interpreter.resume(std::exchange(this_thread.token, nullptr));
  }
}

void Stretch::about_to_block() {
  if (interpreter.suspend && this_thread.token == nullptr)
    this_thread.token = interpreter.suspend();
}

bool Stretch::is_alone() {
  return this_thread.stretches == 1;
}

Uninterrupted::Uninterrupted() {
  ++this_thread.uninterrupted;
}

Uninterrupted::~Uninterrupted() {
  --this_thread.uninterrupted;
}

bool interruptible() {
  return this_thread.uninterrupted == 0 && interpreter.interruptible && interpreter.interruptible();
}

bool interrupted() {
  return interpreter.interrupted();
}

bool is_in_notebook() {
  return interpreter.is_notebook;
}

void handle_signals() {
  if (interpreter.handle_signals) interpreter.handle_signals();
}

} // namespace runtime
} // namespace claret
