#include <claret/claret.hpp>

#include <iostream>

namespace cr = claret;

int main() try {
  const cr::Array i = cr::arange(9'000'000, cr::float32);
  const cr::Array z = cr::cos(cr::sin(i * 10) * cr::sin(i / 20));
  std::cout << cr::pow(z, z)(1).item<float>() << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
