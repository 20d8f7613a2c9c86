#include "os/terminal.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdlib>
#include <tuple>

namespace claret::os {

bool errors_go_to_terminal() {
  return isatty(STDERR_FILENO) != 0;
}

QuietErrors::QuietErrors() : saved_(dup(STDERR_FILENO)) {
  const int nowhere = open("/dev/null", O_WRONLY);
  if (saved_ >= 0) dup2(nowhere, STDERR_FILENO);
  close(nowhere);
}

QuietErrors::~QuietErrors() {
  dup2(saved_, STDERR_FILENO);
  close(saved_);
}

void exit_on_crash(std::string_view message) {
  static const std::string_view last_words = message;
  static const int terminal = dup(STDERR_FILENO);
  static std::array<char, 1 << 17> spare; // a compiler that recurses for ever has no stack left
  stack_t stack{};
  stack.ss_sp = spare.data();
  stack.ss_size = spare.size();
  sigaltstack(&stack, nullptr);
  struct sigaction action {};
  action.sa_flags = SA_ONSTACK;
  action.sa_handler = [](int /*signal*/) {
    std::ignore = write(terminal, last_words.data(), last_words.size());
    _exit(EXIT_FAILURE);
  };
  for (const int signal : {SIGSEGV, SIGBUS}) sigaction(signal, &action, nullptr);
}

} // namespace claret::os
