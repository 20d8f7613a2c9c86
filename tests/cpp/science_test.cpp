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

} // namespace
