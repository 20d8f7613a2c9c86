// Adds Claret to a plain OpenCL program, which keeps its own context, queue, buffer and kernel.

#include <claret/opencl.hpp>

#include <iostream>

namespace cr = claret;

constexpr const char* source = R"(
kernel void squares(global float* out, float scale) {
  out[get_global_id(0)] = scale * get_global_id(0) * get_global_id(0);
})";

int main() try {
  const cl::Device device(cr::opencl::handle(cr::default_device()), true);

  // The program as it was.
  const cl::Context context(device);
  const cl::CommandQueue commands(context, device);
  const cl::Buffer buffer(context, CL_MEM_READ_WRITE, 6 * sizeof(float));
  const cl::Program program(context, source, true);
  cl::Kernel squares(program, "squares");
  squares.setArg(0, buffer);
  squares.setArg(1, 1.0F);
  commands.enqueueNDRangeKernel(squares, cl::NullRange, 6);

  // Array code on the same queue and buffer.
  const cr::Queue queue = cr::opencl::adopt(commands);
  cr::set_default_queue(queue);
  cr::Array a = cr::opencl::wrap(queue, buffer, {6}, cr::float32);
  a -= cr::arange(6, cr::float32);
  std::cout << a << '\n';

  // The same kernel, with checked arguments. They may be buffers, arrays or views.
  const cr::Kernel adopted = cr::opencl::adopt(queue, squares);
  adopted({.global = 6}, buffer, 2);
  adopted({.global = 3}, a(cr::slice({}, {}, 2)), -1);

  std::vector<float> host(6);
  commands.enqueueReadBuffer(buffer, CL_TRUE, 0, 6 * sizeof(float), host.data());
  std::cout << "the program reads " << host[4] << " and " << host[5] << '\n';
} catch (const std::exception& error) {
  std::cerr << "adopt: " << error.what() << '\n';
  return 1;
}
