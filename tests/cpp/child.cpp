// A program for the tests that need a process of their own. Its argument says what to do.

#include <claret/claret.hpp>

#include <sys/wait.h>
#include <unistd.h>

#include <iostream>
#include <string_view>

namespace cr = claret;

namespace {

constexpr unsigned seconds_until_hung = 120;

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

} // namespace

int main(int argc, char** argv) try {
  alarm(seconds_until_hung);
  const std::string_view task = argc == 2 ? argv[1] : "";
  if (task == "exit") {
    global = cr::sin(cr::arange(1 << 24, cr::float32));
    cr::eval(global);
    global += 1;
  } else if (task == "late") {
    compute();
    late_reader.pending = cr::cosh(cr::arange(4, cr::float32));
  } else if (task == "fork") {
    use_after_fork();
  } else {
    const int value = compute();
    std::cout << "value " << value << ", compiles " << cr::default_queue().stats().compiles << '\n';
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
