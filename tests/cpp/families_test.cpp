// Each family of generated and handwritten kernels, at sizes that are small enough for Oclgrind.
// Results are checked against the host's, and explain() or a profile shows that the family is the
// one meant.

#include "support.hpp"

#include <claret/ndimage.hpp>
#include <claret/signal.hpp>
#include <claret/sparse.hpp>

namespace {

class families : public testing::Test {
protected:
  /// So small a device that little work fills it.
  const cr::Queue queue = queue_with("compute_units=1,max_work_group_size=64");
  const bool on_gpu =
      cr::explain(cr::arange(2, queue) + 1).find("in groups of") != std::string::npos;

  Array numbers(const cr::Shape& shape, cr::DType dtype = cr::float32) const {
    const std::int64_t size = std::reduce(shape.begin(), shape.end(), 1L, std::multiplies());
    return cr::abs(stored(scattered(size), cr::float32, shape, queue)).astype(dtype);
  }

  static Array ready(const Array& a) {
    cr::eval(a);
    return a;
  }

  static bool explains(const Array& a, const std::string& text) {
    return cr::explain(a).find(text) != std::string::npos;
  }

  static bool ran(const cr::Profile& profile, const std::string& kernel) {
    return std::ranges::count(profile.entries(), kernel, &cr::ProfileEntry::name) > 0;
  }

  /// The running sums down the middle axis of (rows, length, inner) items.
  static Items running(Items values, std::size_t length, std::size_t inner) {
    for (std::size_t k = 0; k < values.size(); ++k)
      values[k] += k / inner % length > 0 ? values[k - inner] : 0;
    return values;
  }

  static Items totals(const Array& m, int axis) {
    const auto length = static_cast<std::size_t>(m.shape(axis));
    const Items sums = running(items(cr::moveaxis(m, axis, -1)), length, 1);
    Items last;
    for (std::size_t k = length - 1; k < sums.size(); k += length) last.push_back(sums[k]);
    return last;
  }
};

TEST_F(families, MapsOfEveryWidthAndPlacement) {
  for (const cr::DType dtype : {cr::uint8, cr::float16, cr::float32, cr::int64, cr::complex64}) {
    const Array a = ready(numbers({101}, dtype));
    for (const Array& view : {a, Array(a(slice(1, {}))), Array(a(slice({}, {}, -3)))}) {
      Items wanted = items(cr::real(view));
      for (double& item : wanted) item *= 2;
      EXPECT_EQ(items(cr::real(ready(view + view))), wanted) << dtype;
    }
  }
}

TEST_F(families, SelectionsAmongWrittenParts) {
  const Array m = ready(numbers({9, 37}));
  const Items values = items(m);
  const Array wide = cr::pad(m, 1, 1);
  const Array sums = wide(slice(2, {}), slice(-2)) + cr::roll(m, 5, 1);
  EXPECT_TRUE(explains(sums, "select"));
  Items wanted;
  for (std::size_t k = 0; k < values.size(); ++k) {
    const std::size_t column = k % 37;
    wanted.push_back((k < 8 * 37UL && column > 0 ? values[k + 36] : 0) +
                     values[k - column + (column + 32) % 37]);
  }
  EXPECT_EQ(items(sums), wanted);
}

TEST_F(families, WeightsIntoBins) {
  const Array places = ready(numbers({2500}, cr::int32) % 7);
  const Array weights = ready(numbers({2500}, cr::int64));
  const Items bins = items(places);
  const Items added = items(weights);
  Items wanted(7);
  for (std::size_t k = 0; k < bins.size(); ++k)
    wanted[static_cast<std::size_t>(bins[k])] += added[k];
  const cr::Profile profile;
  const Array edges = stored(ramp(8), cr::int32, -1, queue);
  EXPECT_EQ(items(cr::histogram(places, edges, {.weights = weights}).counts), wanted);
  EXPECT_TRUE(ran(profile, "tally"));
}

TEST_F(families, TilesAndWritesInPlace) {
  const Array m = ready(numbers({67, 131}));
  const Array turned = m.transpose() + 0;
  EXPECT_TRUE(explains(turned, "tiles of"));
  const Items wanted = items(m);
  EXPECT_EQ(items(ready(turned).transpose()), wanted);
  m(slice({}, {}, 2)) *= -1;
  EXPECT_EQ(items(cr::abs(m)), wanted);
}

TEST_F(families, GathersStayInBounds) {
  const Array a = stored(ramp(37), cr::float32, -1, queue);
  EXPECT_ITEMS(cr::take(a, cr::to_device({36, -37, 5}, queue)), 36, 0, 5);
  EXPECT_ERROR(IndexError, "37", cr::take(a, cr::to_device({0, 37}, queue)).finish());
}

TEST_F(families, ReductionsOfRowsAndColumns) {
  const std::tuple<cr::Shape, int, const char*, const char*> cases[] = {
      {{70, 3}, 1, "reduce", "reduce"},      {{5, 301}, 1, "reduce", "to a row"},
      {{70, 37}, 0, "bands of", "to a row"}, {{3, 20, 9}, 1, "bands of", "reduce"},
      {{40'003}, 0, "in parts", "in parts"}, {{3001, 19}, 0, "in parts", "in parts"},
  };
  for (const auto& [shape, axis, with_cpu, with_gpu] : cases) {
    const Array m = ready(numbers(shape));
    const Array sums = cr::sum(m, axis);
    const Array own = cr::Reduction("a + b", 0)(m, axis);
    const Array places = cr::argmax(m, axis, cr::keepdims);
    EXPECT_TRUE(explains(sums, on_gpu ? with_gpu : with_cpu)) << shape;
    cr::eval(sums, own);
    EXPECT_EQ(items(sums), totals(m, axis)) << shape;
    EXPECT_EQ(items(own), items(sums)) << shape;
    EXPECT_EQ(items(cr::take_along_axis(m, ready(places), axis)), items(cr::max(m, axis))) << shape;
  }
}

TEST_F(families, SeveralPasses) {
  for (const auto& [shape, axis] :
       {std::pair<cr::Shape, int>{{3, 64}, 1}, {{3, 70}, 1}, {{2, 4501}, 1}, {{40, 70}, 0}}) {
    const Array m = ready(numbers(shape));
    const Array e = cr::exp(m - cr::max(m, axis, cr::keepdims));
    const Array shares = e / cr::sum(e, axis, cr::keepdims);
    EXPECT_TRUE(explains(shares, "// 1 kernel ")) << shape;
    EXPECT_TRUE(same(totals(ready(shares), axis),
                     Items(static_cast<std::size_t>(shape[1 - axis]), 1), 1e-5));
  }
}

TEST_F(families, FunctionsAndRandomNumbers) {
  const cr::Function split("T a, int b, int c, int d", "T high, T low",
                           "high = a / b * c; low = a % d;");
  const Array a = ready(numbers({37}, cr::int32));
  const auto [high, low] = split.outputs<2>(a, 4, 4, 4);
  EXPECT_EQ(items(ready(high) + low), items(a));
  const Items uniform = items(cr::random::Generator(1, queue).random({37}, cr::float32));
  EXPECT_TRUE(std::ranges::min(uniform) >= 0 && std::ranges::max(uniform) < 1);
}

TEST_F(families, Scans) {
  const cr::Scan own("a + b", 0);
  for (const cr::Shape& shape : {cr::Shape{3, 50, 1}, {1, 17'001, 1}, {1, 300, 131}}) {
    const Array m = ready(numbers(shape));
    const Items wanted =
        running(items(m), static_cast<std::size_t>(shape[1]), static_cast<std::size_t>(shape[2]));
    EXPECT_EQ(items(cr::cumsum(m, 1)), wanted) << shape;
    EXPECT_EQ(items(own.exclusive(m, 1) + m), wanted) << shape;
  }
}

TEST_F(families, Sorts) {
  for (const auto& [length, kernel] : {std::pair{50, "rank"}, {2001, "distribute"}}) {
    const Array a = ready(numbers({length}, cr::int16));
    Items wanted = items(a);
    std::ranges::sort(wanted);
    const cr::Profile profile;
    EXPECT_EQ(items(cr::sort(a)), wanted);
    EXPECT_EQ(items(cr::take(a, cr::argsort(a))), wanted);
    EXPECT_TRUE(ran(profile, kernel)) << profile;
  }
}

TEST_F(families, SearchCompactCountAndScatter) {
  const Array a = ready(numbers({5000}, cr::uint8) / 4).astype(cr::uint8);
  Items counts(3);
  for (const double item : items(a)) ++counts.at(static_cast<std::size_t>(item));
  const cr::Profile profile;
  EXPECT_EQ(items(cr::bincount(a)), counts);
  EXPECT_EQ(cr::flatnonzero(a == 1).size(), counts[1]);
  EXPECT_ITEMS(cr::searchsorted(cr::arange(50, queue) * 2, cr::to_device({-1, 7, 99}, queue)), 0, 4,
               50);
  const Array sums = cr::zeros({3, 2}, cr::int32, queue);
  cr::Ufunc("add").at(sums, {a}, 1);
  EXPECT_EQ(items(sums(slice(), 1)), counts);
  for (const char* kernel : {"count", "compact", "search", on_gpu ? "accumulate" : "lift"})
    EXPECT_TRUE(ran(profile, kernel)) << kernel;
}

TEST_F(families, ScattersOfFloats) {
  const Array places = ready(cr::arange(300, queue) % 3);
  const Array values = ready(cr::arange(300, queue).astype(cr::float32));
  const Array sums = cr::zeros({3}, cr::float32, queue);
  cr::Ufunc("add").at(sums, {places}, values);
  EXPECT_ITEMS(sums, 14850, 14950, 15050);
  cr::put(sums, places, values);
  EXPECT_ITEMS(sums, 297, 298, 299);
}

TEST_F(families, Selections) {
  const Array a = ready(numbers({2501}, cr::int16) * 7 % 11);
  Items wanted = items(a);
  std::ranges::sort(wanted);
  const cr::Profile profile;
  const Array parted = cr::partition(a, {900});
  EXPECT_ITEMS(parted(900), wanted[900]);
  EXPECT_LE(items(cr::max(parted(slice(900))))[0], wanted[900]);
  EXPECT_TRUE(ran(profile, "choose")) << profile;
}

TEST_F(families, Products) {
  for (const auto& [m, k, n] : {std::array<std::size_t, 3>{36, 28, 40}, {35, 29, 37}}) {
    const Array a = ready(numbers({cr::Int(m).value, cr::Int(k).value}));
    const Array b = ready(numbers({cr::Int(k).value, cr::Int(n).value}));
    const Items left = items(a);
    const Items right = items(b);
    Items wanted(m * n, 1);
    for (std::size_t at = 0; at < wanted.size(); ++at) {
      for (std::size_t j = 0; j < k; ++j)
        wanted[at] += left[at / n * k + j] * right[j * n + at % n];
    }
    const cr::Profile profile;
    EXPECT_EQ(items(cr::matmul(a, b) + 1), wanted);
    EXPECT_TRUE(!on_gpu || ran(profile, "matmul")) << profile;
  }
}

/// Its work-groups are so small that a matrix of more than 8 rows takes the blocked algorithms.
class families_of_matrices : public families, public testing::WithParamInterface<int> {
protected:
  const int order = GetParam();
  const cr::Queue narrow =
      on_gpu ? queue_with("compute_units=1,max_work_group_size=8,host_blas=0") : queue;
  const Array identity = cr::eye(order, {.dtype = cr::float32, .queue = narrow});
  const Array a = ready(numbers({2, order, order}).to(narrow) + 50 * identity);

  static Array gram(const Array& m) { return cr::matmul(m, cr::matrix_transpose(m)); }

  static bool is_near(const Array& got, const Array& wanted) {
    return (cr::max(cr::abs(got - wanted)) <= 1e-5 * cr::max(cr::abs(wanted))).item<bool>();
  }
};

TEST_P(families_of_matrices, Systems) {
  const Array lower = cr::linalg::cholesky(gram(a));
  EXPECT_TRUE(is_near(gram(lower), gram(a)));
  EXPECT_TRUE(is_near(cr::matmul(a, cr::linalg::inv(a)), identity));
  const Array swapped = cr::flip(a, 1);
  EXPECT_TRUE(is_near(cr::linalg::lu_solve(cr::linalg::lu_factor(swapped), swapped), identity));
  const Array x = cr::linalg::solve_banded(1, 0, cr::ones({2, order}, cr::float32, narrow), a);
  EXPECT_TRUE(is_near(x + cr::matmul(cr::tril(cr::roll(identity, 1, 0)), x), a));
}

TEST_P(families_of_matrices, Spectra) {
  const auto [q, r] = cr::linalg::qr(a);
  EXPECT_TRUE(is_near(cr::matmul(q, r), a));
  const auto [values, vectors] = cr::linalg::eigh(gram(a));
  EXPECT_TRUE(is_near(gram(vectors * cr::expand_dims(cr::sqrt(values), 1)), gram(a)));
  const auto [u, s, vh] = cr::linalg::svd(a);
  EXPECT_TRUE(is_near(cr::matmul(u * cr::expand_dims(s, 1), vh), a));
  const Array wide = cr::tile(a(0), {1, 12});
  EXPECT_TRUE(is_near(cr::matmul(wide, cr::linalg::lstsq(wide, a(1, 0)).x), a(1, 0)));
}

INSTANTIATE_TEST_SUITE_P(families, families_of_matrices, testing::Values(3, 11));

TEST_F(families, SparseProducts) {
  // The first row covers several tiles, and most of the others are short or empty.
  const Array k = cr::arange(9000, queue);
  const Array rows = cr::floor_divide(cr::square(cr::maximum(k - 8500, 0)), 1000);
  const Array x = ready(numbers({7}));
  const auto a =
      cr::sparse::from_coordinates(cr::ones(9000, cr::float32, queue), rows, k % 7, {260, 7});
  const Items factors = items(x);
  const Items places = items(rows);
  Items wanted(260);
  for (std::size_t at = 0; at < places.size(); ++at)
    wanted[static_cast<std::size_t>(places[at])] += factors[at % 7];
  EXPECT_EQ(items(cr::sparse::matmul(a, x)), wanted);
}

TEST_F(families, Recurrences) {
  const Array x = ready(numbers({4500}));
  const Array differences = stored({1, -1}, cr::float32, -1, queue);
  Items wanted = items(x);
  for (std::size_t at = 1; at < wanted.size(); ++at) wanted[at] += wanted[at - 1];
  EXPECT_EQ(items(cr::signal::lfilter(differences(0), differences, x).y), wanted);
}

TEST_F(families, Transforms) {
  if (on_gpu) GTEST_SKIP() << "a GPU's transforms are VkFFT's";
  // These take every radix, a line that is split, and lanes that have no work.
  for (const cr::Shape& shape : {cr::Shape{11, 24}, cr::Shape{1, 600}, cr::Shape{7, 2}}) {
    const Array x = ready(numbers(shape));
    const Array spectrum = cr::fft::rfftn(x);
    EXPECT_TRUE(explains(spectrum, "transform_lines"));
    const Items signal = items(x);
    const double total = std::reduce(signal.begin(), signal.end());
    EXPECT_NEAR(items(cr::real(spectrum))[0], total, 1e-6 * total);
    EXPECT_EQ(items(cr::rint(cr::fft::irfftn(spectrum))), signal);
  }
}

TEST_F(families, Regions) {
  const Array image = stored({1, 0, 1, 0, 1, 1, 1, 1, 0, 0, 0, 0, 0, 1, 1}, cr::uint8, -1, queue);
  const auto [labels, count] = cr::ndimage::label(image.reshape(3, 5));
  EXPECT_EQ(items(labels), (Items{1, 0, 1, 0, 2, 1, 1, 1, 0, 0, 0, 0, 0, 3, 3}));
  EXPECT_EQ(count.item<int>(), 3);
}

TEST_F(families, Correlations) {
  if (!on_gpu) GTEST_SKIP() << "a CPU correlates by a plain reduction";
  const Array a = ready(numbers({16400}));
  const Items signal = items(a);
  Items wanted(signal.size() + 10);
  for (std::size_t at = 0; at < signal.size(); ++at) {
    for (std::size_t j = 0; j <= 10; ++j) wanted[at + j] += signal[at] * signal[j];
  }
  const cr::Profile profile;
  EXPECT_EQ(items(cr::convolve(a, a(slice(11)))), wanted);
  EXPECT_TRUE(ran(profile, "correlate")) << profile;
}

TEST_F(families, Passes) {
  const auto step = [](const Array& u, const Array& v) {
    const auto along = [&](const cr::Slice& part) { return v(cr::ellipsis, part); };
    along(slice(1, -1)) += u(cr::ellipsis, slice(1, {})) - u(cr::ellipsis, slice(-1));
    u(slice()) = cr::roll(u, 1, 0) - along(slice(1, {})) + 2 * along(slice(-1));
    u(0) = 1;
  };
  for (const cr::Shape& shape : {cr::Shape{23}, {11, 9}, {7, 6, 9}}) {
    cr::Shape staggered = shape;
    ++staggered[shape.size() - 1];
    const auto run = [&](const char* traits) {
      const cr::Queue own = queue_with(traits, cr::Builds::Wait);
      const Array u = stored(items(numbers(shape)), cr::int32, shape, own);
      const Array v = stored(items(numbers(staggered)), cr::int32, staggered, own);
      const auto compiled = cr::compile(step);
      compiled(u, v);
      const Meter meter(own);
      compiled.repeat(3, u, v);
      return std::pair(meter.launches(), std::array{items(u), items(v)});
    };
    const auto [launches, together] =
        run("pass_tile=4,max_work_group_size=64,max_item_work=30000,max_launch_work=1000000000");
    EXPECT_EQ(launches, 1U);
    EXPECT_EQ(together, run("passes=0").second);
  }
}

TEST_F(families, Filters) {
  const Array image = ready(numbers({13, 21}));
  const Items pixels = items(image);
  const Array weights = stored(ramp(9), cr::float32, -1, queue);
  for (const auto& [axis, stride, extent] : {std::array{0, 21, 13}, {1, 1, 21}}) {
    Items wanted(pixels.size());
    for (int at = 0; at < std::ssize(wanted); ++at) {
      const int place = at / stride % extent;
      for (int j = std::max(0, 4 - place); j < std::min(9, extent + 4 - place); ++j) {
        const int source = at + (j - 4) * stride;
        wanted[static_cast<std::size_t>(at)] += j * pixels[static_cast<std::size_t>(source)];
      }
    }
    const cr::Profile profile;
    EXPECT_EQ(items(cr::ndimage::correlate1d(image, weights, axis,
                                             {.modes = {cr::ndimage::Mode::Constant}})),
              wanted);
    EXPECT_TRUE(ran(profile, "filter")) << profile;
  }
}

} // namespace
