// The inputs are small whole numbers, so most results are exact in any order of summation.

#include "families.hpp"

#include <claret/claret.hpp>
#include <claret/ndimage.hpp>
#include <claret/signal.hpp>
#include <claret/sparse.hpp>

#include <algorithm>
#include <cmath>
#include <complex>
#include <numbers>
#include <numeric>

namespace cli {
namespace {

namespace cr = claret;
using cr::Array;
using cr::slice;
using Items = std::vector<double>;

/// No size is a multiple of a vector's width or a work-group's size.
constexpr int rows = 301;
constexpr int columns = 333;
constexpr int count = rows * columns;

/// Item k of every input, from 0 to 12 in no simple order.
int item(int k) {
  return static_cast<int>((static_cast<std::uint32_t>(k) * 2654435761U >> 16) % 13);
}

template <class Formula>
Items listed(int length, const Formula& formula) {
  Items items;
  for (int k = 0; k < length; ++k) items.push_back(static_cast<double>(formula(k)));
  return items;
}

template <class Term>
double total(int length, const Term& term) {
  const Items terms = listed(length, term);
  return std::accumulate(terms.begin(), terms.end(), 0.0);
}

Array input(const cr::Shape& shape = count, cr::DType dtype = cr::float32) {
  const Items items = listed(static_cast<int>(cr::empty(shape, cr::bool_).size()), item);
  Array a =
      cr::to_device(std::vector<float>(items.begin(), items.end())).astype(dtype).reshape(shape);
  cr::eval(a);
  return a;
}

Items sorted_input() {
  Items items = listed(count, item);
  std::ranges::sort(items);
  return items;
}

Items tallies(int weight_of_item) {
  Items sums(13);
  for (int k = 0; k < count; ++k)
    sums.at(static_cast<std::size_t>(item(k))) += 1 + weight_of_item * item(k);
  return sums;
}

// Maps and views.

Outcome functions() {
  const Array x = input();
  return {cr::sin(x) * cr::exp(x / 8) + cr::log1p(x) / cr::sqrt(x + 1),
          listed(count,
                 [](int k) {
                   const double v = item(k);
                   return std::sin(v) * std::exp(v / 8) + std::log1p(v) / std::sqrt(v + 1);
                 }),
          1e-5};
}

Outcome special_values() {
  const Array x = input();
  const Array ratio = cr::minimum(x, 1) / cr::floor(x / 2);
  return {cr::where(cr::isnan(ratio), 1, cr::where(cr::isinf(ratio), 2, 3)),
          listed(count, [](int k) { return std::min(item(k) + 1, 3); })};
}

Outcome integers() {
  const Array x = input(count, cr::int64) - 6;
  return {cr::floor_divide(x << 40, std::int64_t{1} << 41) % 5,
          listed(count, [](int k) { return (item(k) / 2 + 2) % 5; })};
}

Outcome halves() {
  return {input(count, cr::float16) * 0.5 + 1024,
          listed(count, [](int k) { return std::nearbyint(item(k) * 0.5 + 1024); })};
}

Outcome doubles() {
  return {(input(count, cr::float64) + 0x1p40) - 0x1p40, listed(count, item)};
}

Outcome complex_numbers() {
  const Array z = input(count, cr::complex64) + std::complex(0.0, 2.0);
  return {cr::imag(z * z * z), listed(count, [](int k) { return 6 * item(k) * item(k) - 8; })};
}

Outcome transposes() {
  return {input({rows, columns}).transpose() + 1,
          listed(count, [](int k) { return item(k % rows * columns + k / rows) + 1; })};
}

Outcome partial_writes() {
  const Array x = input();
  x(slice(1, -1)) = x(slice(-2)) + x(slice(2, {}));
  return {x, listed(count, [](int k) {
            return k == 0 || k == count - 1 ? item(k) : item(k - 1) + item(k + 1);
          })};
}

// Reductions.

Outcome whole_sums() {
  return {cr::sum(input()), {total(count, item)}};
}

Outcome row_sums() {
  return {cr::sum(input({rows, columns}), 1), listed(rows, [](int i) {
            return total(columns, [&](int j) { return item(i * columns + j); });
          })};
}

Outcome column_sums() {
  return {cr::sum(input({rows, columns}), 0), listed(columns, [](int j) {
            return total(rows, [&](int i) { return item(i * columns + j); });
          })};
}

Outcome fused_rows() {
  const Array m = input({rows, columns});
  const Items sums = row_sums().wanted;
  return {m - cr::sum(m, 1, cr::keepdims), listed(count, [&](int k) {
            return item(k) - sums.at(static_cast<std::size_t>(k / columns));
          })};
}

// Primitives.

Outcome scans() {
  int sum = 0;
  return {cr::cumsum(input()), listed(count, [&](int k) { return sum += item(k); })};
}

Outcome sorts() {
  return {cr::sort(input()), sorted_input()};
}

Outcome short_sorts() {
  Items items = listed(rows * 9, item);
  for (auto row = items.begin(); row != items.end(); row += 9) std::sort(row, row + 9);
  return {cr::sort(input({rows, 9})), items};
}

Outcome selections() {
  return {cr::median(input()), {sorted_input()[count / 2]}};
}

Outcome searches() {
  const Array x = input();
  return {cr::searchsorted(cr::arange(0, 26, 2, cr::float32), x),
          listed(count, [](int k) { return (item(k) + 1) / 2; })};
}

Outcome masks() {
  Items places = listed(count, [](int k) { return item(k) > 9 ? k : -1; });
  std::erase(places, -1);
  return {cr::flatnonzero(input() > 9), places};
}

Outcome gathers() {
  return {cr::take(input(), input(count, cr::int32)),
          listed(count, [](int k) { return item(item(k)); })};
}

Outcome scatters() {
  const Array sums = cr::zeros(13, cr::float32);
  cr::Ufunc("add").at(sums, {input(count, cr::int32)}, input() + 1);
  return {sums, tallies(1)};
}

Outcome counts() {
  return {cr::bincount(input(count, cr::int32)), tallies(0)};
}

Outcome weighted_counts() {
  return {cr::bincount(input(count, cr::int32), {.weights = input() + 1}), tallies(1)};
}

/// A GPU has no atomic operation for this scatter, and so sorts its entries.
Outcome sorted_scatters() {
  const Array last = cr::zeros(13, cr::float32);
  cr::Ufunc("maximum").at(last, {input(count, cr::int32)}, cr::arange(count, cr::float32));
  Items wanted(13);
  for (int k = 0; k < count; ++k) wanted.at(static_cast<std::size_t>(item(k))) = k;
  return {last, wanted};
}

template <cr::DType const& dtype>
Outcome products() {
  constexpr int inner = 37;
  return {cr::matmul(input({rows, inner}, dtype) % 4, input({inner, columns}, dtype)),
          listed(count, [](int k) {
            return total(inner, [&](int j) {
              return item(k / columns * inner + j) % 4 * item(j * columns + k % columns);
            });
          })};
}

Outcome correlations() {
  return {cr::correlate(input(), input(31)), listed(count - 30, [](int k) {
            return total(31, [&](int j) { return item(k + j) * item(j); });
          })};
}

Outcome filters() {
  const Array sums = cr::ndimage::correlate1d(input({rows, columns}), input(9), 0,
                                              {.modes = {cr::ndimage::Mode::Wrap}});
  return {sums, listed(count, [](int k) {
            return total(
                9, [&](int j) { return item((k + (j - 4) * columns + count) % count) * item(j); });
          })};
}

Outcome transforms() {
  constexpr int length = 1200;
  return {cr::imag(cr::fft::rfft(input(length))),
          listed(length / 2 + 1,
                 [](int k) {
                   return total(length, [&](int j) {
                     return -item(j) * std::sin(2 * std::numbers::pi * j * k / length);
                   });
                 }),
          1e-4};
}

// Linear algebra. Small and large matrices have different kernels.

/// The right side is a row sum, so the solution is all ones.
template <int order>
Outcome systems() {
  const Array a = input({order, order}) + 13 * order * cr::eye(order, {.dtype = cr::float32});
  return {cr::linalg::solve(a, cr::sum(a, 1)), Items(order, 1), 1e-4};
}

template <int order>
Outcome spectra() {
  const Array m = input({order, order});
  const auto [values, vectors] = cr::linalg::eigh(m + m.transpose());
  return {
      cr::matmul(vectors * values, vectors.transpose()),
      listed(order * order, [](int k) { return item(k) + item(k % order * order + k / order); }),
      1e-3};
}

/// Each row of the matrix sums to 6, apart from the first and the last.
Outcome banded_systems() {
  const Array diagonals = cr::ones({3, rows}, cr::float32);
  diagonals(1) = 4;
  const Array sums = cr::full(rows, 6, cr::float32);
  sums(slice({}, {}, rows - 1)) = 5;
  return {cr::linalg::solve_banded(1, 1, diagonals, sums), Items(rows, 1), 1e-5};
}

template <int order>
Outcome cholesky_factors() {
  const Array m = input({order, order});
  const Array diagonal = 26 * order * cr::eye(order, {.dtype = cr::float32});
  const Array l = cr::linalg::cholesky(m + m.transpose() + diagonal);
  return {cr::matmul(l, l.transpose()) - m.transpose() - diagonal, listed(order * order, item),
          1e-3};
}

template <int order>
Outcome lu_factors() {
  const auto [p, l, u] = cr::linalg::lu(input({order, order}));
  return {cr::matmul(p, cr::matmul(l, u)), listed(order * order, item), 1e-3};
}

template <int height, int width>
Outcome qr_factors() {
  const auto [q, r] = cr::linalg::qr(input({height, width}));
  return {cr::matmul(q, r), listed(height * width, item), 1e-3};
}

template <int order>
Outcome singular_values() {
  const auto [u, s, vh] = cr::linalg::svd(input({order, order}));
  return {cr::matmul(u * s, vh), listed(order * order, item), 1e-3};
}

// Sparse matrices, signals and images.

Outcome sparse_products() {
  const auto a = cr::sparse::from_coordinates(input() + 1, input(count, cr::int32),
                                              cr::arange(count), {13, count});
  return {cr::sparse::matmul(a, cr::ones(count, cr::float32)), tallies(1)};
}

Outcome recurrences() {
  const Array differences = cr::to_device(std::vector<float>{1, -1});
  return {cr::signal::lfilter(differences(0), differences, input()).y, scans().wanted};
}

/// Each output is its input plus the output that came `delay` items earlier.
Outcome long_recurrences() {
  constexpr int delay = 40;
  const Array feedback = cr::zeros(delay + 1, cr::float32);
  feedback(0) = 1;
  feedback(delay) = -1;
  return {cr::signal::lfilter(feedback(0), feedback, input(columns)).y, listed(columns, [](int k) {
            return total(k / delay + 1, [&](int j) { return item(k - j * delay); });
          })};
}

Outcome regions() {
  int label = 0;
  return {cr::ndimage::label(input() > 3).labels, listed(count, [&](int k) {
            return item(k) <= 3 ? 0 : k > 0 && item(k - 1) > 3 ? label : ++label;
          })};
}

// What users write.

Outcome compiled_loops() {
  const auto step = cr::compile([](const Array& x) { return cr::roll(x, 1) + 1; });
  return {step.repeat(600, input(columns)),
          listed(columns, [](int k) { return item((k + 2 * columns - 600) % columns) + 600; })};
}

Outcome own_kernels() {
  const Array x = input();
  cr::Program("kernel void triple(global float* x) { x[get_global_id(0)] *= 3; }")
      .kernel("triple")(cr::NDRange{.global = count}, x);
  return {x, listed(count, [](int k) { return 3 * item(k); })};
}

/// The mean and the mean square of a uniform variable, to about ten standard errors.
Outcome random_numbers() {
  const Array x = cr::random::Generator(0).random(count, cr::float32);
  return {cr::stack({cr::mean(x), cr::mean(x * x)}), {1.0 / 2, 1.0 / 3}, 0.02};
}

constexpr Family all[] = {
    {"functions", functions},
    {"special-values", special_values},
    {"integers", integers},
    {"float16", halves},
    {"float64", doubles, true},
    {"complex", complex_numbers},
    {"transposes", transposes},
    {"partial-writes", partial_writes},
    {"whole-sums", whole_sums},
    {"row-sums", row_sums},
    {"column-sums", column_sums},
    {"fused-rows", fused_rows},
    {"scans", scans},
    {"sorts", sorts},
    {"short-sorts", short_sorts},
    {"selections", selections},
    {"searches", searches},
    {"masks", masks},
    {"gathers", gathers},
    {"scatters", scatters},
    {"sorted-scatters", sorted_scatters},
    {"counts", counts},
    {"weighted-counts", weighted_counts},
    {"products", products<cr::float32>},
    {"float16-products", products<cr::float16>},
    {"float64-products", products<cr::float64>, true},
    {"correlations", correlations},
    {"filters", filters},
    {"transforms", transforms},
    {"small-systems", systems<7>},
    {"large-systems", systems<70>},
    {"banded-systems", banded_systems},
    {"small-cholesky", cholesky_factors<7>},
    {"large-cholesky", cholesky_factors<70>},
    {"small-lu", lu_factors<7>},
    {"large-lu", lu_factors<70>},
    {"small-qr", qr_factors<7, 7>},
    {"large-qr", qr_factors<3001, 70>},
    {"small-svd", singular_values<7>},
    {"large-svd", singular_values<70>},
    {"small-spectra", spectra<7>},
    {"large-spectra", spectra<70>},
    {"sparse-products", sparse_products},
    {"recurrences", recurrences},
    {"long-recurrences", long_recurrences},
    {"regions", regions},
    {"compiled-loops", compiled_loops},
    {"own-kernels", own_kernels},
    {"random", random_numbers},
};

} // namespace

std::span<const Family> families() {
  return all;
}

} // namespace cli
