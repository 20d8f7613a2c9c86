// The examples of the manual's reference, as a function for each of its pages. The comment beside
// each line that prints is its output, and the tests check that.

#include <claret/claret.hpp>
#include <claret/interpolate.hpp>
#include <claret/ndimage.hpp>
#include <claret/opencl.hpp>
#include <claret/optimize.hpp>
#include <claret/signal.hpp>
#include <claret/sparse.hpp>
#include <claret/special.hpp>

#include <filesystem>
#include <iostream>
#include <random>

namespace cr = claret;

namespace {

void arrays() {
  const cr::Array a = cr::arange(6).reshape({2, 3});
  cr::Array column = a(cr::slice(), 1); // a view, so a write to it changes `a`
  column += 10;
  std::cout << a.shape() << ' ' << a.dtype() << '\n'; // (2, 3) int64
  const std::vector<std::int64_t> host = a.get<std::int64_t>();
  std::cout << host[1] << '\n'; // 11
}

void creation() {
  std::cout << cr::to_device(std::vector{1, 2, 3}) << '\n'; // [1 2 3]
  std::cout << cr::full(3, 7) << '\n';                      // [7 7 7]
  std::cout << cr::linspace(0, 1, 5) << '\n';               // [0.   0.25 0.5  0.75 1.  ]
}

void elementwise() {
  const cr::Array x = cr::to_device({-4.0f, 0.0f, 9.0f});
  std::cout << cr::where(x > 0, cr::sqrt(cr::abs(x)), x / 2) << '\n'; // [-2.  0.  3.]
}

void ufuncs() {
  const cr::Array a = cr::to_device({1, 3, 2, 5});
  std::cout << cr::Ufunc("maximum").accumulate(a) << '\n'; // [1 3 3 5]
  const cr::Array totals = cr::zeros(3, cr::int64);
  cr::Ufunc("add").at(totals, {cr::to_device({0, 2, 2})}, 5); // a repeat counts each time
  std::cout << totals << '\n';                                // [ 5  0 10]
}

void numeric() {
  const cr::Array y = cr::to_device({0.0f, 1.0f, 4.0f, 9.0f});
  std::cout << cr::gradient(y) << '\n';  // [1. 2. 4. 5.]
  std::cout << cr::trapezoid(y) << '\n'; // 9.5
}

void manipulation() {
  const cr::Array a = cr::to_device({1, 2, 3});
  std::cout << cr::concatenate({a, cr::flip(a)}) << '\n';             // [1 2 3 3 2 1]
  std::cout << cr::pad(a, 1, 1, {.mode = cr::PadMode::Edge}) << '\n'; // [1 1 2 3 3]
}

void indexing() {
  const cr::Array a = cr::to_device({10, -20, 30, -40});
  std::cout << cr::take(a, cr::to_device({3, 0})) << '\n'; // [-40  10]
  a(a < 0) = 0;
  std::cout << cr::flatnonzero(a) << '\n'; // [0 2]
}

void reductions() {
  const cr::Array m = cr::to_device({{1, 5, 2}, {7, 0, 3}});
  std::cout << m.sum(0) << '\n';      // [8 5 5]
  std::cout << m.argmax(1) << '\n';   // [1 0]
  std::cout << cr::cumsum(m) << '\n'; // [ 1  6  8 15 15 18]
}

void statistics() {
  const cr::Array x = cr::to_device({1.0f, 2.0f, 2.0f, 7.0f});
  std::cout << cr::average(x, cr::to_device({1, 1, 1, 5})) << '\n'; // 5.0
  const auto [counts, edges] = cr::histogram(x, 2, {.range = std::pair(0.0, 8.0)});
  std::cout << counts << ' ' << edges << '\n'; // [3 1] [0. 4. 8.]
}

void sorting() {
  const cr::Array a = cr::to_device({30, 10, 20, 10});
  std::cout << cr::argsort(a) << '\n';                        // [1 3 2 0]
  std::cout << cr::sort(a, -1, {.descending = true}) << '\n'; // [30 20 10 10]
}

void polynomials() {
  const cr::Array p = cr::to_device({1.0f, -3.0f, 2.0f});          // x ** 2 - 3 * x + 2
  std::cout << cr::polyval(p, cr::arange(3, cr::float32)) << '\n'; // [2. 0. 0.]
  std::cout << cr::polyder(p) << '\n';                             // [ 2. -3.]
}

void linalg() {
  const cr::Array a = cr::to_device({{2.0f, 1.0f}, {1.0f, 3.0f}});
  const cr::Array b = cr::matmul(a, cr::to_device({1.0f, 2.0f}));
  std::cout << b << '\n';                       // [4. 7.]
  std::cout << cr::linalg::solve(a, b) << '\n'; // [1. 2.]
}

void fft() {
  const cr::Array wave = cr::to_device({1.0f, 0.0f, -1.0f, 0.0f}); // one period of a cosine
  std::cout << cr::abs(cr::fft::rfft(wave)) << '\n';               // [0. 2. 0.]
  std::cout << cr::fft::rfftfreq(4) << '\n';                       // [0.   0.25 0.5 ]
}

void draws() {
  cr::random::Generator generator(42);
  std::cout << generator.integers(1, 7, 5) << '\n'; // [3 3 2 3 4]
  const cr::Array noise = generator.normal(10.0, 2.0, 100'000, cr::float32);
  std::cout << cr::round(noise.mean()) << '\n'; // 10.0
}

void dtypes() {
  std::cout << cr::promote_types(cr::int8, cr::uint8) << '\n'; // int16
  std::cout << cr::dtype_of<float>() << '\n';                  // float32
  std::cout << cr::iinfo(cr::int16).max << '\n';               // 32767
}

void vectors() {
  const cr::Array points = cr::zeros(3, cr::vec::float2) + cr::vec::make_float2(1, 2);
  std::cout << cr::lanes(points).shape() << '\n'; // (3, 2)
  std::cout << cr::lanes(points)(0) << '\n';      // [1. 2.]
}

void files() {
  const std::string name = "counts-" + std::to_string(std::random_device()()) + ".npy";
  const std::filesystem::path path = std::filesystem::temp_directory_path() / name;
  cr::save(path, cr::to_device({1, 2, 3}));
  std::cout << cr::repr(cr::load(path)) << '\n'; // Array([1, 2, 3], dtype=int32)
  std::filesystem::remove(path);
}

void sparse() {
  const cr::Array values = cr::to_device({2.0f, 1.0f, 4.0f});
  const cr::Array rows = cr::to_device({0, 0, 1});
  const cr::Array columns = cr::to_device({0, 1, 1});
  const cr::sparse::Matrix a = cr::sparse::from_coordinates(values, rows, columns, {2, 2});
  std::cout << cr::sparse::matmul(a, cr::to_device({1.0f, 10.0f})) << '\n'; // [12. 40.]
}

void images() {
  const cr::Array row = cr::to_device({1, 1, 9, 1, 5, 5});
  std::cout << cr::ndimage::median_filter(row, 3) << '\n'; // [1 1 1 5 5 5]
}

void signals() {
  const cr::Array b = cr::to_device({1.0f});
  const cr::Array a = cr::to_device({1.0f, -0.5f});
  const cr::Array impulse = cr::to_device({1.0f, 0.0f, 0.0f});
  std::cout << cr::signal::lfilter(b, a, impulse).y << '\n'; // [1.   0.5  0.25]
}

void interpolation() {
  const auto parabola = cr::interpolate::cubic_spline(cr::arange(3), cr::to_device({0, 1, 4}));
  std::cout << parabola(cr::to_device({0.5f, 3.0f})) << '\n'; // [0.25 9.  ]
}

void special() {
  std::cout << cr::special::softmax(cr::to_device({1000.0f, 1000.0f})) << '\n'; // [0.5 0.5]
}

void devices() {
  const cr::Queue queue(cr::default_device());
  const cr::Array a = cr::to_device({1, 2, 3}, queue);
  std::cout << (a.queue() == cr::default_queue()) << '\n'; // 0
  std::cout << a.to(cr::default_queue()) << '\n';          // [1 2 3]
}

void evaluation() {
  const cr::Array a = cr::to_device({1, 2, 3});
  cr::Profile profile;
  cr::eval(a * a + 1);
  profile.stop();
  std::cout << profile.entries()[0].calls << '\n'; // 1

  const cr::Compiled twice = cr::compile([](const cr::Array& x) { return x + x; });
  std::cout << twice.repeat(3, a) << '\n'; // [ 8 16 24]
}

void derivatives() {
  const auto cubes = [](const cr::Array& x) { return cr::sum(x * x * x); };
  const cr::Array x = cr::to_device({1.0f, 2.0f});
  std::cout << cr::grad(cubes)(x) << '\n';                     // [ 3. 12.]
  std::cout << cr::vmap(cubes)(cr::stack({x, 2 * x})) << '\n'; // [ 9. 72.]
}

void optimisers() {
  const auto residuals = [](const cr::Array& x) { return x * x - 2; };
  const cr::optimize::Fit fit = cr::optimize::least_squares(residuals, cr::to_device({1.0f}));
  std::cout << cr::round(fit.x, 3) << '\n'; // [1.414]
}

void snippets() {
  const cr::Function distance("T x, T y", "T z", "x > y ? x - y : y - x");
  const cr::Reduction either("a | b", 0);
  const cr::Array gaps = distance(cr::to_device({1, 5, 9}), 5);
  std::cout << gaps << '\n';         // [4 0 4]
  std::cout << either(gaps) << '\n'; // 4
}

void kernels() {
  const cr::Program program("kernel void add(global int* a, int n) { a[get_global_id(0)] += n; }");
  const cr::Array a = cr::to_device({1, 2, 3});
  program.kernel("add")(cr::NDRange{.global = a.size()}, a, 10);
  std::cout << a << '\n'; // [11 12 13]
}

void interop() {
  const cr::Array a = cr::to_device({1, 2, 3});
  {
    const cr::opencl::Borrow loan(a, cr::opencl::Intent::Write);
    const cl::CommandQueue queue(cr::opencl::command_queue(a.queue()), true);
    queue.enqueueFillBuffer(loan.buffer(), 7, 0, 2 * sizeof(int));
  }
  std::cout << a << '\n'; // [7 7 3]
}

void errors() {
  try {
    cr::add(cr::zeros({3, 4}), cr::zeros(5));
  } catch (const cr::ValueError& error) {
    std::cout << error.what() << '\n'; // add: shapes (3, 4) and (5,) do not broadcast
  }
}

} // namespace

int main() {
  for (const auto example :
       {arrays,      creation,   elementwise,   ufuncs,  numeric,     manipulation,
        indexing,    reductions, statistics,    sorting, polynomials, linalg,
        fft,         draws,      dtypes,        vectors, files,       sparse,
        images,      signals,    interpolation, special, devices,     evaluation,
        derivatives, optimisers, snippets,      kernels, interop,     errors})
    example();
}
