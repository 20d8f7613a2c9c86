#include "os/terminal.hpp"

#include <fcntl.h>
#include <io.h>
#include <windows.h>

#include <cstdio>
#include <cstdlib>

namespace claret::os {

bool errors_go_to_terminal() {
  return _isatty(_fileno(stderr)) != 0;
}

QuietErrors::QuietErrors() : saved_(_dup(_fileno(stderr))) {
  const int nowhere = _open("NUL", _O_WRONLY);
  if (saved_ >= 0) _dup2(nowhere, _fileno(stderr));
  _close(nowhere);
}

QuietErrors::~QuietErrors() {
  if (saved_ < 0) return;
  _dup2(saved_, _fileno(stderr));
  _close(saved_);
}

void exit_on_crash(std::string_view message) {
  static const std::string_view last_words = message;
  static const int terminal = _dup(_fileno(stderr));
  SetUnhandledExceptionFilter([](EXCEPTION_POINTERS* fault) -> LONG {
    const DWORD code = fault->ExceptionRecord->ExceptionCode;
    if (code == EXCEPTION_ACCESS_VIOLATION || code == EXCEPTION_STACK_OVERFLOW) {
      _write(terminal, last_words.data(), static_cast<unsigned>(last_words.size()));
      TerminateProcess(GetCurrentProcess(), EXIT_FAILURE);
    }
    return EXCEPTION_CONTINUE_SEARCH;
  });
}

} // namespace claret::os
