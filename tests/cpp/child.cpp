// A program for the tests that need a process of their own. Its argument says what to do.

#include <claret/claret.hpp>

#ifndef _WIN32
#include <sys/wait.h>
#include <unistd.h>
#endif

#include <iostream>
#include <string_view>

namespace cr = claret;

namespace {

cr::Array global;

struct LateReader {
  ~LateReader() {
    try {
      if (pending) std::cout << *pending;
    } catch (const std::exception& error) {
      std::cout << error.what();
    }
  }

  std::optional<cr::Array> pending;
} late_reader;

/// Uses one generated and one written program.
int compute() {
  const cr::Array a = cr::arange(4, cr::int32) * 3;
  cr::Program("kernel void add(global int* p, int n) { p[3] += n; }").kernel("add").task(a, 33);
  return a.get<int>().back();
}

#ifndef _WIN32
constexpr unsigned seconds_until_hung = 120;

void use_after_fork() {
  global = cr::arange(4);
  compute();
  if (fork() != 0) {
    int status = 0;
    wait(&status);
    std::cout << "child: " << status << ", parent: " << compute() << '\n';
    return;
  }
  alarm(seconds_until_hung);
  try {
    std::cout << compute() << '\n';
  } catch (const cr::Error& error) {
    std::cout << error.what() << '\n';
  }
}
#endif

} // namespace

int main(int argc, char** argv) try {
  const std::string_view task = argc == 2 ? argv[1] : "";
#ifndef _WIN32
  alarm(seconds_until_hung);
  if (task == "fork") {
    use_after_fork();
    return 0;
  }
#endif
  if (task == "exit") {
    global = cr::sin(cr::arange(1 << 24, cr::float32));
    cr::eval(global);
    global += 1;
  } else if (task == "late") {
    compute();
    late_reader.pending = cr::cosh(cr::arange(4, cr::float32));
  } else {
    const int value = compute();
    std::cout << "value " << value << ", compiles " << cr::default_queue().stats().compiles << '\n';
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
