// Real functions, with tiny, huge and non-finite arguments side by side in each vector.

#include "support.hpp"

#include <claret/opencl.hpp>

#include <cfloat>

#include <clocale>
#include <random>

namespace {

using Exact = long double;

struct Case {
  const char* name;
  Array result;
  Exact (*exact)(Exact, Exact);
  /// The bound of the OpenCL specification. Half an ulp is correct rounding.
  double ulps;
};

#define UNARY(name, ulps)                                                                          \
  Case {                                                                                           \
#name, cr::name(x), [](Exact a, Exact) { return std::name(a); }, ulps                          \
  }
#define BINARY(name, ulps)                                                                         \
  Case {                                                                                           \
#name, cr::name(x, y), [](Exact a, Exact b) { return std::name(a, b); }, ulps                  \
  }

std::vector<Case> cases(const Array& x, const Array& y) {
  return {
      UNARY(sqrt, 0.5), UNARY(cbrt, 2),  UNARY(exp, 3),       UNARY(exp2, 3),   UNARY(expm1, 3),
      UNARY(log, 3),    UNARY(log2, 3),  UNARY(log10, 3),     UNARY(log1p, 2),  UNARY(sin, 4),
      UNARY(cos, 4),    UNARY(tan, 5),   UNARY(asin, 4),      UNARY(acos, 4),   UNARY(atan, 5),
      UNARY(sinh, 4),   UNARY(cosh, 4),  UNARY(tanh, 5),      UNARY(asinh, 4),  UNARY(acosh, 4),
      UNARY(atanh, 5),  UNARY(floor, 0), UNARY(ceil, 0),      UNARY(trunc, 0),  UNARY(abs, 0),
      BINARY(pow, 16),  BINARY(fmod, 0), BINARY(copysign, 0), BINARY(hypot, 4), BINARY(atan2, 6)};
}

template <class T>
std::vector<T> mixed_magnitudes(unsigned seed) {
  using Limits = std::numeric_limits<T>;
  std::mt19937 random(seed);
  std::vector<T> values;
  for (int copy = 0; copy < 40; ++copy) {
    for (const T edge : {T(0), T(0.5), T(1), T(2), T(3), T(1e7), Limits::min(), Limits::max(),
                         Limits::denorm_min(), Limits::infinity(), Limits::quiet_NaN()}) {
      values.insert(values.end(), {edge, -edge});
    }
  }
  const auto add = [&](int count, int lowest, int highest) {
    for (; count > 0; --count) {
      values.push_back(std::ldexp(std::uniform_real_distribution<T>(-1, 1)(random),
                                  std::uniform_int_distribution(lowest, highest)(random)));
    }
  };
  add(2000, Limits::min_exponent - Limits::digits, Limits::max_exponent);
  add(4000, -12, 50);
  add(4000, -3, 8);
  std::ranges::shuffle(values, random);
  add(4001, -12, 15); // whole vectors of moderate arguments may take another path
  return values;
}

template <class T>
Exact error_in_ulps(T got, Exact exact) {
  using Limits = std::numeric_limits<T>;
  if (std::isnan(exact) || std::isnan(got)) return std::isnan(exact) == std::isnan(got) ? 0 : 1e30L;
  if (got == static_cast<T>(exact)) {
    return exact != 0 || std::signbit(got) == std::signbit(exact) ? 0 : 1e30L;
  }
  const int exponent = std::max(std::ilogb(exact), Limits::min_exponent - 1);
  return std::abs(got - exact) / std::ldexp(Exact{1}, exponent - Limits::digits + 1);
}

template <class T>
void check_functions(const cr::Queue& queue) {
  const std::vector<T> x = mixed_magnitudes<T>(1);
  const std::vector<T> y = mixed_magnitudes<T>(2);
  const std::vector<Case> all = cases(cr::to_device(x, queue), cr::to_device(y, queue));
  std::vector<Array> results;
  std::ranges::transform(all, std::back_inserter(results), &Case::result);
  cr::eval(results);
  const cl::Device device(cr::opencl::handle(queue.device()), true);
  const bool flushes =
      sizeof(T) == 4 && (device.getInfo<CL_DEVICE_SINGLE_FP_CONFIG>() & CL_FP_DENORM) == 0;
  const auto is_lost = [&](Exact value) {
    return flushes && value != 0 && std::abs(value) < FLT_MIN;
  };
  for (const Case& function : all) {
    const std::vector<T> got = function.result.get<T>();
    for (std::size_t k = 0; k < got.size(); ++k) {
      const Exact exact = function.exact(x[k], y[k]);
      if (error_in_ulps(got[k], exact) <= function.ulps) continue;
      if (is_lost(x[k]) || is_lost(y[k]) || is_lost(exact)) continue;
      ADD_FAILURE() << function.name << '(' << x[k] << ", " << y[k] << ") is " << got[k] << ", not "
                    << static_cast<T>(exact) << ", at item " << k;
      break;
    }
  }
}

TEST(reals, Float32Functions) {
  check_functions<float>(cr::default_queue());
}

TEST(reals, Float32FunctionsWithoutDoubles) {
  check_functions<float>(queue_with("doubles=0"));
}

TEST(reals, Float64Functions) {
  NEEDS_DOUBLES();
  check_functions<double>(cr::default_queue());
}

template <class Real>
void check_powers(double most_ulps) {
  using Limits = std::numeric_limits<Real>;
  std::mt19937 random(3);
  std::uniform_real_distribution<Real> octaves(Limits::min_exponent - Limits::digits - 2,
                                               Limits::max_exponent + 1);
  std::vector<Real> bases = mixed_magnitudes<Real>(4);
  std::vector<Real> exponents;
  for (Real& base : bases) {
    // Beside 1, a huge exponent magnifies any error of the logarithm.
    base = std::fabs(exponents.size() % 2 == 0 ? base : 1 + base * Real(1e-6));
    exponents.push_back(octaves(random) / std::log2(base));
  }
  const auto got = cr::pow(cr::to_device(bases), cr::to_device(exponents)).template get<Real>();
  for (std::size_t k = 0; k < got.size(); ++k) {
    ASSERT_LE(error_in_ulps(got[k], std::pow(Exact{bases[k]}, Exact{exponents[k]})), most_ulps)
        << bases[k] << " ** " << exponents[k];
  }
}

TEST(reals, PowersOverTheWholeRangeOfResults) {
  check_powers<float>(16);
}

/// A CPU has Claret's own function, and other devices the driver's.
TEST(reals, Float64PowersOverTheWholeRangeOfResults) {
  NEEDS_DOUBLES();
  check_powers<double>(cr::default_device().type() == cr::DeviceType::Cpu ? 1.5 : 16);
}

TEST(reals, ASmallSineBesideAHugeOne) {
  for (const double huge : {1e7, HUGE_VAL}) {
    Items x(64, 0.001);
    x[3] = huge;
    Items sines = items(cr::sin(stored(x)));
    sines.erase(sines.begin() + 3);
    EXPECT_TRUE(same(sines, Items(63, 0.001), 1e-9));
  }
}

template <class T>
void check_rounding_of_each_step() {
  const auto rounded = [](auto value) { return static_cast<double>(T(value)); };
  std::mt19937 random(3);
  Items a;
  Items b;
  Items wanted;
  for (int k = 0; k < 5000; ++k) {
    const double p = a.emplace_back(rounded(std::uniform_real_distribution(0.0, 200.0)(random)));
    const double q = b.emplace_back(rounded(std::uniform_real_distribution(-3.0, 3.0)(random)));
    wanted.push_back(rounded(rounded(rounded(rounded(p * q) + p) / q) - rounded(std::sqrt(p))));
  }
  const Array x = stored(a, cr::dtype_of<T>());
  const Array y = stored(b, cr::dtype_of<T>());
  EXPECT_TRUE(same(items((x * y + x) / y - cr::sqrt(x)), wanted)) << x.dtype();
}

TEST(reals, FusionRoundsAtEachStep) {
  check_rounding_of_each_step<cr::Half>();
  check_rounding_of_each_step<float>();
  if (has_doubles()) check_rounding_of_each_step<double>();
}

TEST(reals, WhereNumPyDiffersFromC) {
  const Array x = stored({2.5, -7, NAN, 1, 0.5});
  const Array y = stored({-2, 2, 1, NAN, 0});
  const std::vector<Array> results{cr::round(x),      x % y,       cr::floor_divide(x, y),
                                   cr::maximum(x, y), cr::sign(x), cr::clip(x, 0, 2)};
  cr::eval(results);
  EXPECT_ITEMS(results[0], 2, -7, NAN, 1, 0);
  EXPECT_ITEMS(results[1], -1.5, 1, NAN, NAN, NAN);
  EXPECT_ITEMS(results[2], -2, -4, NAN, NAN, INFINITY);
  EXPECT_ITEMS(results[3], 2.5, 2, NAN, NAN, 0.5);
  EXPECT_ITEMS(results[4], 1, -1, NAN, 1, 1);
  EXPECT_ITEMS(results[5], 2, 0, NAN, 1, 0.5);
}

struct DecimalComma : std::numpunct<char> {
  char do_decimal_point() const override { return ','; }
};

TEST(reals, ConstantsDoNotDependOnTheLocale) {
  const std::locale before = std::locale::global(std::locale(std::locale(), new DecimalComma));
  std::setlocale(LC_NUMERIC, "de_DE.UTF-8"); // where it is installed
  const cr::Queue queue(cr::default_device());
  EXPECT_ITEMS((cr::ones({1}, cr::float32, queue) * (1.0 / 7)).view(cr::uint32), 0x3E124925);
  EXPECT_ITEMS(cr::where(cr::to_device({true, false}, queue), NAN, -INFINITY), NAN, -INFINITY);
  EXPECT_EQ(cr::to_string(stored({1234.5}, cr::float32, 1, queue)), "[1234.5]");
  std::locale::global(before);
  std::setlocale(LC_NUMERIC, "C");
}

} // namespace
