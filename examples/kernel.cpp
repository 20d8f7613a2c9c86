// Your own OpenCL C kernel, on a view of an array that array code made and goes on to use.

#include <claret/claret.hpp>

#include <iostream>

namespace cr = claret;

constexpr const char* source = R"(
kernel void reverse_groups(global float* items, local float* tile, float factor) {
  const size_t own = get_local_id(0);
  tile[own] = items[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  items[get_global_id(0)] = factor * tile[get_local_size(0) - 1 - own];
})";

int main() try {
  const cr::Kernel reverse_groups = cr::Program(source).kernel("reverse_groups");

  const cr::Array m = cr::arange(16, cr::float32).reshape({8, 2});
  const cr::Event done = reverse_groups(cr::NDRange{.global = 8, .local = 4}, m(cr::slice(), 1),
                                        cr::local_memory<float>(4), 10);

  std::cout << m.transpose() << "\nsum: " << cr::sum(m) << '\n';
  std::cout << "the kernel ran for " << done.duration().count() << " ns\n";
} catch (const std::exception& error) {
  std::cerr << "kernel: " << error.what() << '\n';
  return 1;
}
