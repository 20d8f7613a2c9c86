// The C++ spellings of what the Python tests compare with SciPy at length.

#include "support.hpp"

#include <claret/ndimage.hpp>
#include <claret/signal.hpp>
#include <claret/solvers.hpp>
#include <claret/special.hpp>

namespace {

double distance(const Array& a, const Array& b) {
  return cr::max(cr::abs(a - b)).item<double>();
}

TEST(science, SolversTakeSparseAndDenseMatrices) {
  const Array dense = stored({4, 1, 0, 1, 3, 0, 0, 0, 2}, cr::float32).reshape(3, 3);
  const Array b = stored({6, 7, 6}, cr::float32);
  const Array x = stored({1, 2, 3}, cr::float32);
  const cr::sparse::Matrix a = cr::sparse::from_dense(dense);
  EXPECT_EQ(items(a.starts()), (Items{0, 2, 4, 5}));
  EXPECT_LT(distance(cr::sparse::cg(a, b).x, x), 1e-4);
  EXPECT_LT(distance(cr::sparse::lsqr(a, b).x, x), 1e-4);
  EXPECT_LT(distance(cr::sparse::bicgstab(dense, b).x, x), 1e-4);
  EXPECT_THROW(cr::sparse::from_coordinates(b, cr::arange(3), cr::arange(3), {3, 2}),
               cr::ValueError);
}

TEST(science, FiltersTakeOneOptionForAllAxes) {
  const Array a = stored({1, 9, 2, 3, 3, 3}, cr::float32).reshape(2, 3);
  EXPECT_EQ(items(cr::ndimage::median_filter(a, 3, {.modes = {cr::ndimage::Mode::Nearest}})),
            (Items{3, 3, 3, 3, 3, 3}));
  EXPECT_EQ(items(cr::ndimage::shift(a, {1}, {.order = 0})), (Items{0, 0, 0, 0, 1, 9}));
  EXPECT_EQ(items(cr::special::expit(a * 0)), Items(6, 0.5));
}

TEST(science, ResamplingKeepsAConstantSignal) {
  const Array resampled =
      cr::signal::resample_poly(cr::ones(40, cr::float32), 3, 2, {.boundary = {cr::PadMode::Edge}});
  EXPECT_EQ(resampled.size(), 60);
  EXPECT_LT(distance(resampled, cr::ones(60, cr::float32)), 2e-3);
}

TEST(science, SparseMatricesAreSelectedFrom) {
  const cr::sparse::Matrix a =
      cr::sparse::from_dense(stored({1, 0, 2, 0, 3, 0}, cr::float32, {2, 3}));
  EXPECT_ITEMS(cr::sparse::select(a, -1).to_dense(), 0, 3, 0);
  EXPECT_ITEMS(cr::sparse::select(a, slice(), cr::IndexList(std::vector{2, 0})).to_dense(), 2, 1, 0,
               0);
  EXPECT_ERROR(IndexError, "only one", cr::sparse::select(a, cr::arange(2), cr::arange(2)));
}

TEST(science, SparseDifferencesHaveTheCommonDtype) {
  const cr::sparse::Matrix small = cr::sparse::eye({2, 2}, 0, cr::uint8);
  const Array dense = stored({0, 5, 0, 0}, cr::float32, {2, 2});
  EXPECT_ITEMS(cr::sparse::subtract(cr::sparse::from_dense(dense), small).to_dense(), -1, 5, 0, -1);
  EXPECT_ITEMS(cr::sparse::subtract(dense, small), -1, 5, 0, -1);
  EXPECT_ITEMS(cr::sparse::subtract(small, dense), 1, -5, 0, 1);
}

TEST(science, AKroneckerSumNeedsSquareMatrices) {
  const cr::sparse::Matrix above = cr::sparse::eye({2, 2}, 1, cr::float32);
  const cr::sparse::Matrix one = cr::sparse::eye({1, 1}, 0, cr::float32);
  EXPECT_ITEMS(cr::sparse::kronsum(above, one).to_dense(), 1, 1, 0, 1);
  EXPECT_ERROR(ValueError, "kronsum: needs square",
               cr::sparse::kronsum(cr::sparse::eye({1, 2}, 0, cr::float32), one));
}

TEST(science, OperatorsCombineWithTheirAdjoints) {
  const std::complex<double> i(0, 1);
  const Array m = stored({1, 2, 3, 4, 5, 6}, cr::float32, {2, 3}) + i;
  const Array x = stored({1, -2}, cr::float32) * i + 1;
  const cr::sparse::Operator a = m;
  EXPECT_EQ(a.adjoint().shape, (cr::Shape{3, 2}));
  EXPECT_EQ(distance(a.transpose().matvec(x), cr::matmul(x, m)), 0);

  const cr::sparse::Operator gram = cr::sparse::compose(a, a.adjoint());
  const cr::sparse::Operator both = cr::sparse::superpose(cr::sparse::scale(gram, i), gram);
  const Array image = cr::matmul(cr::matmul(m, cr::conj(m).transpose()), x);
  EXPECT_EQ(distance(both.matvec(x), (1.0 + i) * image), 0);
  EXPECT_EQ(distance(both.rmatvec(x), (1.0 - i) * image), 0);
  EXPECT_ERROR(ValueError, "do not align", cr::sparse::compose(a, a));
}

TEST(science, OpeningRemovesSpecksAndClosingFillsGaps) {
  const Array line = stored({0, 1, 0, 0, 0, 1, 1, 1, 0, 1, 0});
  EXPECT_ITEMS(cr::ndimage::binary_opening(line), 0, 0, 0, 0, 0, 1, 1, 1, 0, 0, 0);
  EXPECT_ITEMS(cr::ndimage::binary_closing(line), 0, 1, 0, 0, 0, 1, 1, 1, 1, 1, 0);
  EXPECT_ITEMS(cr::ndimage::binary_fill_holes(line), 0, 1, 1, 1, 1, 1, 1, 1, 1, 1, 0);
  EXPECT_ITEMS(cr::ndimage::grey_opening(line * 7, 3), 0, 0, 0, 0, 0, 7, 7, 7, 0, 0, 0);
  EXPECT_ITEMS(cr::ndimage::grey_closing(line * 7, 3), 7, 7, 0, 0, 0, 7, 7, 7, 7, 7, 7);
}

TEST(science, NeighboursAndRegionsHaveStatistics) {
  const Array line = stored({4, 1, 3, 2});
  EXPECT_ITEMS(cr::ndimage::percentile_filter(line, -50, 3), 4, 3, 2, 2);
  EXPECT_ITEMS(cr::ndimage::mean(line, cr::arange(4) % 2, cr::arange(2)), 3.5, 1.5);
}

TEST(science, ResamplingTakesAWindowAndALevel) {
  const Array x = stored(scattered(40));
  const Array filter = cr::signal::lowpass(cr::hamming(61), 1.0 / 3).astype(cr::float32);
  const Array got = cr::signal::resample_poly(
      x, 3, 2, {.boundary = {cr::PadMode::Maximum}, .window = cr::hamming});
  const Array level = cr::max(x);
  EXPECT_EQ(distance(got, cr::signal::resample_poly(x - level, 3, 2, {.filter = filter}) + level),
            0);
}

TEST(science, SpectraAreScaledByTheirWindow) {
  const Array x = stored({3, 3, 3, 3});
  cr::signal::StftOptions options{.boundary = {}, .scaling = cr::signal::Scaling::Spectrum};
  EXPECT_ITEMS(cr::real(cr::signal::stft(x, cr::ones_like(x), options)), 3, 0, 0);
  options.scaling = cr::signal::Scaling::Density;
  options.rate = 16;
  EXPECT_ITEMS(cr::real(cr::signal::stft(x, cr::ones_like(x), options)), 1.5, 0, 0);
}

TEST(science, TheMarginOfAFilterFollowsItsOrder) {
  const Items first_order{0.25, 0.25, 0, 1, -0.5, 0};
  EXPECT_EQ(cr::signal::default_margin(first_order), 6);
  EXPECT_EQ(cr::signal::default_margin({1, 0, 0, 1, 0, 0.5}), 9);
  const Array sections = stored(first_order, cr::float32, {1, 6});
  const Array x = stored(scattered(20));
  EXPECT_EQ(distance(cr::signal::sosfiltfilt(sections, x), cr::signal::sosfiltfilt(sections, x, 6)),
            0);
}

} // namespace
