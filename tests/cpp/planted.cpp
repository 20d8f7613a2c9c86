// Faults on purpose, one for each checker, to show that it is on. The argument says which.

#include <claret/claret.hpp>
#include <claret/opencl.hpp>

#include <climits>
#include <iostream>
#include <thread>

namespace cr = claret;

namespace {

constexpr const char* source = R"(
kernel void out_of_bounds(global int* p) { p[1000] = 1; }

kernel void missing_barrier(global int* p) {
  local int tile[4];
  tile[get_local_id(0)] = p[get_local_id(0)];
  p[get_local_id(0)] = tile[3 - get_local_id(0)];
})";

} // namespace

int main(int argc, char** argv) try {
  const std::string fault = argc == 2 ? argv[1] : "";
  volatile int number = INT_MAX;
  if (fault == "overrun") {
    const auto items = std::make_unique<char[]>(1);
    cr::DType::from_name({items.get(), 64});
  } else if (fault == "overflow") {
    number = number + argc;
  } else if (fault == "leak") {
    std::thread([] { std::cout << new cr::Dims(cr::Shape{1, 2, 3}); }).join();
  } else if (fault == "race") {
    std::thread other([&] { number = 1; });
    number = 2;
    other.join();
  } else if (fault == "api_misuse") {
    clCreateBuffer(cr::opencl::context(cr::default_queue()), 0, 0, nullptr, nullptr);
  } else {
    const cr::Array items = cr::arange(4, cr::int32);
    cr::Program(source).kernel(fault)(cr::NDRange{.global = 4, .local = 4}, items).wait();
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
