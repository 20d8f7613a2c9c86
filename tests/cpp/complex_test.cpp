// Complex arithmetic and functions, against the host's in long double.

#include "support.hpp"

#include <random>

namespace {

using Exact = std::complex<long double>;

struct Case {
  const char* name;
  Array result;
  Exact (*exact)(Exact, Exact);
};

#define UNARY(name)                                                                                \
  Case {                                                                                           \
#name, cr::name(x), [](Exact a, Exact) { return Exact(std::name(a)); }                         \
  }

std::vector<Case> cases(const Array& x, const Array& y) {
  return {UNARY(sqrt),
          UNARY(exp),
          UNARY(log),
          UNARY(log10),
          UNARY(sin),
          UNARY(cos),
          UNARY(tan),
          UNARY(asin),
          UNARY(acos),
          UNARY(atan),
          UNARY(sinh),
          UNARY(cosh),
          UNARY(tanh),
          UNARY(asinh),
          UNARY(acosh),
          UNARY(atanh),
          UNARY(conj),
          {"abs", cr::abs(x).astype(x.dtype()), [](Exact a, Exact) { return Exact(abs(a)); }},
          {"+", x + y, [](Exact a, Exact b) { return a + b; }},
          {"*", x * y, [](Exact a, Exact b) { return a * b; }},
          {"/", x / y, [](Exact a, Exact b) { return a / b; }},
          {"pow", cr::pow(x, std::complex(0.5, 0.25)),
           [](Exact a, Exact) { return std::pow(a, Exact(0.5, 0.25)); }}};
}

template <class T>
void check_functions() {
  std::mt19937 random(5);
  const auto part = [&] {
    return std::ldexp(std::uniform_real_distribution<T>(-1, 1)(random),
                      std::uniform_int_distribution(-8, 5)(random));
  };
  // Both sides of each branch cut, then points at large.
  std::vector<std::complex<T>> x;
  for (const T along : {T(-3), T(-0.5), T(0.5), T(3)}) {
    for (const T zero : {T(0), -T(0)}) x.insert(x.end(), {{along, zero}, {zero, along}});
  }
  while (x.size() < 2001) x.push_back({part(), part()});

  const Array z = cr::to_device(x);
  const std::vector<Case> all = cases(z, z.reverse());
  std::vector<Array> results;
  std::ranges::transform(all, std::back_inserter(results), &Case::result);
  cr::eval(results);
  for (const Case& function : all) {
    const std::vector<std::complex<T>> got = function.result.get<std::complex<T>>();
    for (std::size_t k = 0; k < got.size(); ++k) {
      const Exact exact = function.exact(x[k], x[x.size() - 1 - k]);
      // Each is a few real functions, of up to 5 ulp apiece.
      ASSERT_LE(abs(Exact(got[k]) - exact), 16 * std::numeric_limits<T>::epsilon() * abs(exact))
          << function.name << x[k] << " is " << got[k] << ", not " << exact;
    }
  }
}

TEST(complex, Complex64Functions) {
  check_functions<float>();
}

TEST(complex, Complex128Functions) {
  NEEDS_DOUBLES();
  check_functions<double>();
}

TEST(complex, AtanhOfNanHasAnAngleOnlyAtInfinity) {
  using Z = std::complex<float>;
  const Array angles = cr::imag(cr::atanh(cr::to_device({Z(NAN, 3e38F), Z(NAN, -INFINITY)})));
  EXPECT_TRUE(same(items(angles), {NAN, -std::acos(0.0)}, 1e-6));
}

TEST(complex, PartsOrderAndReductions) {
  using Z = std::complex<float>;
  const Array z = cr::to_device({Z(1, 2), Z(1, -3), Z(0, 9)});
  EXPECT_ITEMS(cr::real(z) * 10 + cr::imag(z), 12, 7, 9);
  EXPECT_ITEMS(z < Z(1, 0), 0, 1, 1);
  EXPECT_EQ(cr::pow(z, 3)(0).item<Z>(), Z(-11, -2));
  const std::vector<Array> totals{cr::sum(z), cr::prod(z), cr::max(z), cr::vdot(z, z)};
  cr::eval(totals);
  EXPECT_EQ(totals[0].item<Z>(), Z(2, 8));
  EXPECT_EQ(totals[1].item<Z>(), Z(9, 63));
  EXPECT_EQ(totals[2].item<Z>(), Z(1, 2));
  EXPECT_EQ(totals[3].item<Z>(), Z(96, 0));
}

} // namespace
