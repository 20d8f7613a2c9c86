// The steps of docs/tutorial.md, which is cut from this file.

#include <claret/claret.hpp>

#include <iostream>

namespace cr = claret;

namespace {

constexpr const char* scale_source = R"(
kernel void scale(global float* items, float factor) {
  items[get_global_id(0)] *= factor;
})";
constexpr const char* ids_source = R"(
kernel void ids(global int* group, global int* within) {
  group[get_global_id(0)] = get_group_id(0);
  within[get_global_id(0)] = get_local_id(0);
})";
constexpr const char* collatz_source = "for (; n > 1; ++steps) n = n % 2 ? 3 * n + 1 : n / 2;";

void first_array() {
  const cr::Array a = cr::to_device(std::vector<float>{1, 2, 3, 4, 5, 6});
  const cr::Array m = a.reshape({2, 3});
  m(0, cr::slice(1, {})) = 0;
  std::cout << a << '\n';                 // [1. 0. 0. 4. 5. 6.]
  std::cout << cr::sum(m * m, 1) << '\n'; // [ 1. 77.]
}

void first_kernel() {
  const cr::Array a = cr::arange(6, cr::float32);
  cr::Program(scale_source).kernel("scale")({.global = 6}, a, 2.5f);
  std::cout << a << '\n'; // [ 0.   2.5  5.   7.5 10.  12.5]
}

void work_groups() {
  const cr::Array ids = cr::zeros({2, 6}, cr::int32);
  cr::Program(ids_source).kernel("ids")({.global = 6, .local = 3}, ids(0), ids(1));
  std::cout << ids(0) << ids(1) << '\n'; // [0 0 0 1 1 1][0 1 2 0 1 2]
}

void local_memory() {
  const cr::Kernel multiply = cr::Program::from_file(EXAMPLES "/tiled.cl").kernel("multiply");
  constexpr int n = 100;
  const cr::Array a = cr::arange(n * n, cr::float32).reshape({n, n}) % 7;
  const cr::Array out = cr::empty_like(a);
  multiply({.global = {112, 112}, .local = {16, 16}}, a, a.T(), out, n);
  std::cout << cr::all(out == cr::sum(a(cr::slice(), cr::newaxis) * a, 2)) << '\n'; // True
}

void fused_function() {
  const cr::Function collatz("T n", "int steps", collatz_source);
  const cr::Profile profile;
  std::cout << cr::argmax(collatz(cr::arange(1, 1'000'000))) + 1 << '\n'; // 837799
  std::cerr << profile;
}

void compiled_step() {
  const cr::Compiled step = cr::compile([](const cr::Array& u, cr::Scalar rate) {
    u(cr::slice(1, {})) += rate * u(cr::slice(-1));
    return std::tuple{u, rate};
  });
  const cr::Array row = cr::to_device(std::vector{1, 0, 0, 0, 0});
  step.repeat(4, row, 1);
  std::cout << row << '\n'; // [1 4 6 4 1]
}

} // namespace

int main() try {
  first_array();
  first_kernel();
  work_groups();
  local_memory();
  fused_function();
  compiled_step();
} catch (const std::exception& error) {
  std::cerr << "tutorial: " << error.what() << '\n';
  return 1;
}
