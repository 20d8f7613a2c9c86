// The standard error, and what a driver, which runs in the same process, may do to it.
#pragma once

#include <string_view>

namespace claret::os {

bool errors_go_to_terminal();

/// Discards what is written to the standard error, for a scope.
class QuietErrors {
public:
  QuietErrors();
  QuietErrors(const QuietErrors&) = delete;
  QuietErrors& operator=(const QuietErrors&) = delete;
  ~QuietErrors();

private:
  int saved_;
};

/// From now on, a bad memory access prints the message, which must stay alive, and exits with 1.
void exit_on_crash(std::string_view message);

} // namespace claret::os
