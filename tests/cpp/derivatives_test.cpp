// The C++ forms of grad, vmap and the optimisers. The Python tests judge the rules.

#include "support.hpp"

#include <claret/optimize.hpp>

namespace {

Array cubes(const Array& x) {
  return cr::sum(x * x * x);
}

TEST(derivatives, GradientsNest) {
  const Array x = stored({1, 2, 3});
  const auto [value, slope] = cr::value_and_grad(cubes)(x);
  EXPECT_ITEMS(value, 36);
  EXPECT_ITEMS(slope, 3, 12, 27);
  EXPECT_ITEMS(cr::hessian(cubes)(x), 6, 0, 0, 0, 12, 0, 0, 0, 18);
  EXPECT_ITEMS(cr::grad(cr::grad(cr::grad(cubes)))(x(0)), 6);
  EXPECT_ITEMS(cr::jacobian([](const Array& a) { return a(slice(1, {})) * a(0); })(x), 2, 1, 0, 3,
               0, 1);
}

TEST(derivatives, ArgumentsAndResultsMayBeNested) {
  using Layer = std::pair<Array, std::vector<Array>>;
  const auto loss = [](const Layer& layer, double scale) {
    return std::tuple(scale * cr::sum(layer.first * layer.second[0]), layer.second[1] + 1);
  };
  const auto [results, slopes] =
      cr::value_and_grad(loss)(Layer{stored({1, 2}), {stored({3, 4}), stored({5})}}, 2.0);
  EXPECT_ITEMS(std::get<0>(results), 22);
  EXPECT_ITEMS(std::get<1>(results), 6);
  EXPECT_ITEMS(slopes.first, 6, 8);
  EXPECT_ITEMS(slopes.second[0], 2, 4);
  EXPECT_ITEMS(slopes.second[1], 0);
}

TEST(derivatives, BothModesFollowWritesAndMasks) {
  const auto function = [](const Array& x) {
    Array y = cr::sqrt(x);
    y(x < 0) = 1;
    y(slice(1, {})) *= y(slice(-1));
    return y;
  };
  const Array x = stored({-1, 4, 16});
  EXPECT_ITEMS(cr::jvp(function, x, cr::ones_like(x)).second, 0, 0.25, 1.25);
  const auto [y, pull] = cr::vjp(function, x);
  EXPECT_ITEMS(y, 1, 2, 8);
  EXPECT_ITEMS(pull(cr::ones_like(y)), 0, 1.25, 0.25);
}

TEST(derivatives, CompileAndRepeatNest) {
  const cr::Compiled step = cr::compile([](const Array& x) { return x * x; });
  const cr::Compiled slope = cr::compile([&](const Array& x) {
    return cr::grad([&](const Array& own) { return cr::sum(step.repeat(2, own)); })(x);
  });
  EXPECT_ITEMS(slope(stored({1, 2})), 4, 32);
  EXPECT_ITEMS(slope(stored({3, -1})), 108, -4);
}

TEST(derivatives, CheckpointsChangeNothing) {
  const auto step = cr::checkpoint([](const Array& x) { return 2 * cr::roll(x, 1) - x; });
  const auto loss = [&](Array x) {
    for (int k = 0; k < 4; ++k) x = step(x);
    return x(0);
  };
  EXPECT_ITEMS(cr::grad(loss)(stored({1, 2})), 41, -40);
}

TEST(derivatives, VmapStacksTheResults) {
  const Array rows = stored({1, 2, 3, 4}, cr::float32, {2, 2});
  EXPECT_ITEMS(cr::vmap(cr::grad(cubes))(rows), 3, 12, 27, 48);
  const auto scaled = [](const Array& row, const Array& k) {
    return std::pair(row * k, cubes(row));
  };
  const auto [products, sums] = cr::vmap(scaled)(rows, stored({10, -1}));
  EXPECT_ITEMS(products, 10, 20, -3, -4);
  EXPECT_ITEMS(sums, 9, 91);
}

TEST(derivatives, AUsersFunctionTakesAUsersDerivative) {
  const cr::Function own("T a", "T b", "b = a * a");
  const auto square = [&](const Array& x) { return own(x); };
  const auto forward =
      cr::custom_jvp(square, [](const Array& x, const Array& t) { return 2 * x * t; });
  const auto backward = cr::custom_vjp(
      square, [](const Array& x, const Array& /*y*/, const Array& g) { return 2 * x * g; });
  const Array x = stored({3})(0);
  EXPECT_ERROR(TypeError, "has no derivative", cr::grad(square)(x));
  EXPECT_ITEMS(cr::grad(forward)(x), 6);
  EXPECT_ITEMS(cr::grad(cr::grad(backward))(x), 2);
  EXPECT_ITEMS(cr::jvp(backward, x, x).second, 18);
}

TEST(derivatives, AGradientIsNeverCutInSilence) {
  const Array x = stored({3})(0);
  EXPECT_ERROR(TypeError, "stop_gradient",
               cr::grad([](const Array& a) { return a * a.item<float>(); })(x));
  EXPECT_ITEMS(cr::grad([](const Array& a) { return a * cr::stop_gradient(a).item<float>(); })(x),
               3);
}

TEST(derivatives, OptimisersFindTheirMinima) {
  const auto residuals = [](const Array& x) {
    return cr::stack({10 * (x(1) - x(0) * x(0)), 1 - x(0)});
  };
  const auto valley = [&](const Array& x) { return cr::sum(cr::square(residuals(x))); };
  const Array start = stored({-1.2, 1});
  const cr::optimize::Fit fit = cr::optimize::least_squares(residuals, start);
  EXPECT_TRUE(fit.success && same(items(fit.x), {1, 1}, 1e-4));
  const cr::optimize::Minimum found =
      cr::optimize::minimize(valley, start, {.upper = stored({0.5, 9})});
  EXPECT_TRUE(found.success && same(items(found.x), {0.5, 0.25}, 1e-3));
}

} // namespace
