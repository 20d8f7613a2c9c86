#include "rows.hpp"

#include <algorithm>
#include <cmath>
#include <memory>
#include <numeric>
#include <span>

namespace bench {
namespace {

namespace cr = claret;
using cr::Array;
using Reference = std::function<std::vector<double>()>;

constexpr const char* handwritten = R"(
kernel void copy(global const VECTOR* from, global VECTOR* to) {
  to[get_global_id(0)] = from[get_global_id(0)];
}

kernel void headline(global const float* x, global const float* y, global float* out) {
  const size_t i = get_global_id(0);
  const float z = cos(sin(x[i]) * sin(y[i]));
  out[i] = pow(z, z);
})";

/// An array on the device, and its items on the host.
struct Input {
  explicit Input(const Array& values)
      : device(values), host(std::make_shared<std::vector<float>>(values.get<float>())) {}

  double operator[](std::size_t k) const { return (*host)[k]; }

  Array device;
  std::shared_ptr<const std::vector<float>> host;
};

template <class Item>
Reference tabulate(std::int64_t count, Item item) {
  return [=] {
    std::vector<double> items(static_cast<std::size_t>(count));
    for (std::size_t k = 0; k < items.size(); ++k) items[k] = item(k);
    return items;
  };
}

Reference total(const Reference& terms) {
  return [=] {
    const std::vector<double> items = terms();
    return std::vector{std::reduce(items.begin(), items.end())};
  };
}

Reference by_row(const Reference& matrix, std::size_t width, void (*change)(std::span<double>)) {
  return [=] {
    std::vector<double> items = matrix();
    for (std::size_t k = 0; k < items.size(); k += width)
      change(std::span(items).subspan(k, width));
    return items;
  };
}

// These formulas serve arrays and doubles alike.

template <class T>
T headline(const T& x, const T& y) {
  const T z = cos(sin(x) * sin(y));
  return pow(z, z);
}

template <class T>
T black_scholes(const T& a, const T& b, const T& c) {
  const auto cdf = [](const T& x) {
    return 0.5 + 0.5 * tanh(0.79788456 * (x + 0.044715 * x * x * x));
  };
  const T v = 0.3 * sqrt(c);
  const T d = (log(a / b) + 0.065 * c) / v;
  return a * cdf(d) - b * exp(-0.02 * c) * cdf(d - v);
}

Array softmax(const Array& m) {
  const Array e = exp(m - max(m, 1, cr::keepdims));
  return e / sum(e, 1, cr::keepdims);
}

void softmax_on_host(std::span<double> row) {
  for (double& item : row) item = std::exp(item);
  const double sum = std::reduce(row.begin(), row.end());
  for (double& item : row) item /= sum;
}

Array layernorm(const Array& m) {
  const Array centred = m - mean(m, 1, cr::keepdims);
  return centred / sqrt(mean(centred * centred, 1, cr::keepdims) + 1e-5);
}

void layernorm_on_host(std::span<double> row) {
  const auto count = static_cast<double>(row.size());
  const double mean = std::reduce(row.begin(), row.end()) / count;
  for (double& item : row) item -= mean;
  const double variance = std::inner_product(row.begin(), row.end(), row.begin(), 0.0) / count;
  for (double& item : row) item /= std::sqrt(variance + 1e-5);
}

Array stencil5(const Array& m) {
  const cr::Slice before = cr::slice(0, -2);
  const cr::Slice inner = cr::slice(1, -1);
  const cr::Slice after = cr::slice(2, {});
  return 0.2 * (m(inner, inner) + m(before, inner) + m(after, inner) + m(inner, before) +
                m(inner, after));
}

} // namespace

std::vector<Row> make_rows(std::int64_t matrix_rows, std::int64_t matrix_columns) {
  const std::int64_t n = matrix_rows * matrix_columns;
  cr::random::Generator random(0);
  const Input a(random.uniform(0.5, 1.5, n, cr::float32));
  const Input b(random.uniform(0.5, 1.5, n, cr::float32));
  const Input c(random.uniform(0.5, 1.5, n, cr::float32));
  const Array m = a.device.reshape({matrix_rows, matrix_columns});
  const auto width = static_cast<std::size_t>(matrix_columns);
  const std::int64_t bytes = a.device.nbytes();

  constexpr std::int64_t points = 9'000'000;
  const Input x(cr::arange(points, cr::float32) * 10);
  const Input y(cr::arange(points, cr::float32) / 20);

  // The copy uses the widest accesses that suit the device, so that it is a fair ceiling.
  const bool on_cpu = cr::default_queue().device().type() == cr::DeviceType::Cpu;
  const cr::Program program(handwritten, on_cpu ? "-D VECTOR=float16" : "-D VECTOR=float4");
  const auto copy = [=, kernel = program.kernel("copy")] {
    Array out = cr::empty_like(a.device);
    kernel(cr::NDRange{.global = n / (on_cpu ? 16 : 4), .local = 256}, a.device, out);
    return out;
  };
  const auto scalar_headline = [=, kernel = program.kernel("headline")] {
    Array out = cr::empty_like(x.device);
    kernel(cr::NDRange{.global = points}, x.device, y.device, out);
    return out;
  };

  const Reference items = tabulate(n, [=](std::size_t k) { return a[k]; });
  const Reference headline_items =
      tabulate(points, [=](std::size_t k) { return headline(x[k], y[k]); });
  const Reference column_sums = [=] {
    std::vector<double> sums(width);
    for (std::size_t k = 0; k < a.host->size(); ++k) sums[k % width] += a[k];
    return sums;
  };
  const Reference stencil_items =
      tabulate((matrix_rows - 2) * (matrix_columns - 2), [=](std::size_t k) {
        const std::size_t at = (k / (width - 2) + 1) * width + k % (width - 2) + 1;
        return 0.2 * (a[at] + a[at - width] + a[at + width] + a[at - 1] + a[at + 1]);
      });

  return {
      {"copy", 2 * bytes, copy, items},
      {"add", 3 * bytes, [=] { return a.device + b.device; },
       tabulate(n, [=](std::size_t k) { return a[k] + b[k]; })},
      {"headline", 3 * x.device.nbytes(), [=] { return headline(x.device, y.device); },
       headline_items},
      {"black_scholes", 4 * bytes, [=] { return black_scholes(a.device, b.device, c.device); },
       tabulate(n, [=](std::size_t k) { return black_scholes(a[k], b[k], c[k]); })},
      {"sum", bytes, [=] { return sum(a.device); }, total(items)},
      {"sqdist", 2 * bytes, [=] { return sum((a.device - b.device) * (a.device - b.device)); },
       total(tabulate(n, [=](std::size_t k) { return (a[k] - b[k]) * (a[k] - b[k]); }))},
      {"colsum", bytes, [=] { return sum(m, 0); }, column_sums},
      {"softmax", 2 * bytes, [=] { return softmax(m); }, by_row(items, width, softmax_on_host)},
      {"layernorm", 2 * bytes, [=] { return layernorm(m); },
       by_row(items, width, layernorm_on_host)},
      {"stencil5", 2 * bytes, [=] { return stencil5(m); }, stencil_items},
      {"scalar_headline", 3 * x.device.nbytes(), scalar_headline, headline_items},
  };
}

} // namespace bench
