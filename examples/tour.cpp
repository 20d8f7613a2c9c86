// Arrays, views and fusion in one page. With any argument it also shows the generated kernel.

#include <claret/claret.hpp>

#include <iostream>

namespace cr = claret;

int main(int argc, char** /*argv*/) try {
  const cr::Array a = cr::to_device(std::vector<float>{1, 2, 3, 4, 5, 9});
  const cr::Array m = a.reshape({3, 2}); // a view

  // A softmax along the rows. Nothing runs yet.
  const cr::Array e = cr::exp(m - cr::max(m, 1, cr::keepdims));
  const cr::Array p = e / cr::sum(e, 1, cr::keepdims);
  if (argc > 1) std::cout << cr::explain(p) << '\n';

  // A write shows in every view, but not in results that were computed from the old items.
  m(cr::slice(1, 3), 0) = 7;
  std::cout << "a:\n" << a << "\nsoftmax of m before the write:\n" << p << '\n';
  std::cout << "launches: " << cr::default_queue().stats().launches << '\n';
} catch (const std::exception& error) {
  std::cerr << "tour: " << error.what() << '\n';
  return 1;
}
