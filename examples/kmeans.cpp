// Lloyd's k-means on the rows of a .npy matrix, starting from its first k rows.
//
// The code speaks of n x k x d arrays, but each is fused into the sum that consumes it, so none
// ever exists in memory.

#include <claret/claret.hpp>

#include <charconv>
#include <iomanip>
#include <iostream>
#include <string_view>

namespace cr = claret;

namespace {

constexpr int max_iterations = 1000;

void cluster(const cr::Array& points, int k) {
  const cr::Array each_point = points(cr::slice(), cr::newaxis); // n x 1 x d
  cr::Array centres = points(cr::slice(k));                      // k x d
  cr::Array labels = cr::full(points.shape(0), -1);
  cr::Array distances;
  cr::Array sizes;

  int iterations = 0;
  for (bool moved = true; moved && iterations < max_iterations; ++iterations) {
    distances = cr::sum(cr::square(each_point - centres), 2); // n x k
    const cr::Array nearest = cr::argmin(distances, 1);
    moved = cr::any(nearest != labels).item<bool>();
    labels = nearest;

    const cr::Array member =
        labels(cr::slice(), cr::newaxis, cr::newaxis) == cr::arange(k).reshape({k, 1});
    sizes = cr::sum(member, 0); // k x 1
    const cr::Array means = cr::sum(member * each_point, 0) / sizes.astype(points.dtype());
    centres = cr::where(sizes > 0, means, centres);
  }

  const cr::Queue queue = points.queue();
  const cr::Array inertia = cr::sum(cr::min(distances, 1), {.dtype = queue.default_float()});
  std::cout << "device:        " << queue.device().name() << '\n'
            << "iterations:    " << iterations << '\n'
            << "inertia:       " << std::fixed << std::setprecision(1)
            << (inertia.dtype() == cr::float64 ? inertia.item<double>() : inertia.item<float>())
            << '\n'
            << "cluster sizes: " << sizes.ravel() << '\n'
            << "peak memory:   " << queue.stats().peak_bytes << " bytes, of which the points take "
            << points.nbytes() << '\n';
}

} // namespace

int main(int argc, char** argv) try {
  int k = 0;
  const std::string_view count = argc == 3 ? argv[2] : "";
  const char* const end = count.data() + count.size();
  if (std::from_chars(count.data(), end, k).ptr != end || k < 1) {
    std::cerr << "usage: kmeans POINTS.npy K\n";
    return 2;
  }
  const cr::Array points = cr::load(argv[1]);
  if (points.ndim() != 2 || points.shape(0) < k) {
    std::cerr << "kmeans: needs a matrix of at least " << k << " rows, not shape " << points.shape()
              << '\n';
    return 1;
  }
  cluster(points.dtype() == cr::float64 ? points : points.astype(cr::float32), k);
} catch (const std::exception& error) {
  std::cerr << "kmeans: " << error.what() << '\n';
  return 1;
}
