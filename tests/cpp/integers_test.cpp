// Every integer operation on every pair of edge values, against exact arithmetic on the host.

#include "support.hpp"

#include <utility>

namespace {

/// Arithmetic modulo 2⁶⁴, whose low bits are the result in any narrower type.
using Bits = std::uint64_t;

template <class E>
bool is_negative(E a) {
  return std::cmp_less(a, 0);
}

template <class E>
Bits magnitude(E a) {
  return is_negative(a) ? 0 - Bits(a) : Bits(a);
}

template <class E>
Bits truncated_remainder(E a, E b) {
  if (b == 0) return 0;
  const Bits rest = magnitude(a) % magnitude(b);
  return is_negative(a) ? 0 - rest : rest;
}

template <class E>
Bits floor_quotient(E a, E b) {
  if (b == 0) return 0;
  const Bits quotient = magnitude(a) / magnitude(b);
  if (is_negative(a) == is_negative(b)) return quotient;
  return 0 - quotient - (truncated_remainder(a, b) != 0 ? 1 : 0);
}

Bits wrapping_power(Bits base, Bits exponent) {
  Bits power = 1;
  for (; exponent > 0; --exponent) power *= base;
  return power;
}

template <class E>
struct Case {
  const char* name;
  Array result;
  std::function<Bits(E, E)> exact;
};

/// E is the 64-bit type that is signed if the arrays are.
template <class E>
std::vector<Case<E>> cases(const Array& x, const Array& y) {
  const E bits = 8 * E(x.itemsize());
  const auto shifts_out = [=](E b) { return is_negative(b) || b >= bits; };
  const auto flag = [&](const Array& test) { return test.astype(x.dtype()); };
  return {
      {"+", x + y, [](E a, E b) { return Bits(a) + Bits(b); }},
      {"-", x - y, [](E a, E b) { return Bits(a) - Bits(b); }},
      {"*", x * y, [](E a, E b) { return Bits(a) * Bits(b); }},
      {"//", cr::floor_divide(x, y), floor_quotient<E>},
      {"%", x % y, [](E a, E b) { return b == 0 ? 0 : Bits(a) - floor_quotient(a, b) * Bits(b); }},
      {"fmod", cr::fmod(x, y), truncated_remainder<E>},
      {"pow", cr::pow(x, y & 63), [](E a, E b) { return wrapping_power(Bits(a), Bits(b) & 63); }},
      {"negative", -x, [](E a, E) { return 0 - Bits(a); }},
      {"abs", cr::abs(x), [](E a, E) { return magnitude(a); }},
      {"sign", cr::sign(x), [](E a, E) { return is_negative(a) ? -1 : int(a != 0); }},
      {"maximum", cr::maximum(x, y), [](E a, E b) { return std::max(a, b); }},
      {"minimum", cr::minimum(x, y), [](E a, E b) { return std::min(a, b); }},
      {"&", x & y, [](E a, E b) { return a & b; }},
      {"|", x | y, [](E a, E b) { return a | b; }},
      {"^", x ^ y, [](E a, E b) { return a ^ b; }},
      {"~", ~x, [](E a, E) { return ~a; }},
      {"<<", x << y, [=](E a, E b) { return shifts_out(b) ? 0 : Bits(a) << b; }},
      {">>", x >> y, [=](E a, E b) { return shifts_out(b) ? E(is_negative(a) ? -1 : 0) : a >> b; }},
      {"==", flag(x == y), [](E a, E b) { return a == b; }},
      {"<", flag(x < y), [](E a, E b) { return a < b; }},
      {">=", flag(x >= y), [](E a, E b) { return a >= b; }},
      {"&&", flag(x && y), [](E a, E b) { return a != 0 && b != 0; }},
      {"!", flag(!x), [](E a, E) { return a == 0; }},
      {"where", cr::where(x, y, 1), [](E a, E b) { return a != 0 ? b : 1; }},
  };
}

template <class T>
void check_all_operations() {
  using Limits = std::numeric_limits<T>;
  std::vector<T> edges{Limits::min(), Limits::max(), T(Limits::min() + 1), T(Limits::max() / 2)};
  for (const int value : {0, 1, 2, 7, 8, 15, 16, 31, 32, 63, 64, 100, -1, -2, -9}) {
    edges.push_back(static_cast<T>(value));
  }
  const Array y = cr::to_device(edges);
  using E = std::conditional_t<std::is_signed_v<T>, std::int64_t, std::uint64_t>;
  const std::vector<Case<E>> all = cases<E>(y(slice(), cr::newaxis) + cr::zeros_like(y), y);
  std::vector<Array> results;
  std::ranges::transform(all, std::back_inserter(results), &Case<E>::result);
  cr::eval(results);

  for (const auto& [name, result, exact] : all) {
    const std::vector<T> got = result.template get<T>();
    for (std::size_t k = 0; k < got.size(); ++k) {
      const T a = edges[k / edges.size()];
      const T b = edges[k % edges.size()];
      ASSERT_EQ(got[k], static_cast<T>(exact(a, b)))
          << y.dtype() << ": " << +a << ' ' << name << ' ' << +b;
    }
  }
}

TEST(integers, Signed) {
  check_all_operations<std::int8_t>();
  check_all_operations<std::int16_t>();
  check_all_operations<std::int32_t>();
  check_all_operations<std::int64_t>();
}

TEST(integers, Unsigned) {
  check_all_operations<std::uint8_t>();
  check_all_operations<std::uint16_t>();
  check_all_operations<std::uint32_t>();
  check_all_operations<std::uint64_t>();
}

TEST(integers, DivisionRoundsDown) {
  const Array a = cr::to_device({-9, 9});
  const Array b = cr::to_device({4, -4});
  EXPECT_ITEMS(cr::floor_divide(a, b), -3, -3);
  EXPECT_ITEMS(a % b, 3, -3);
  EXPECT_ITEMS(cr::floor_divide(a, 0), 0, 0);
}

TEST(integers, MixedSignsCompareExactly) {
  const Array huge = cr::to_device<std::uint64_t>({1ULL << 63, (1ULL << 63) - 1, 5});
  EXPECT_ITEMS(cr::to_device<std::int64_t>({INT64_MAX, INT64_MAX, -1}) < huge, 1, 0, 1);
  EXPECT_ITEMS(stored({0, 255}, cr::uint8) > -1, 1, 1);
}

TEST(integers, Bools) {
  const Array a = cr::to_device(std::vector{false, false, true, true});
  const Array b = cr::to_device<std::uint8_t>({0, 255, 0, 2}).view(cr::bool_);
  const std::vector<Array> results{a + b, a * b, a ^ b, ~b, a == b, b + 0};
  cr::eval(results);
  EXPECT_ITEMS(results[0], 0, 1, 1, 1);
  EXPECT_ITEMS(results[1], 0, 0, 0, 1);
  EXPECT_ITEMS(results[2], 0, 1, 1, 0);
  EXPECT_ITEMS(results[3], 1, 0, 1, 0);
  EXPECT_ITEMS(results[4], 1, 0, 0, 1);
  EXPECT_ITEMS(results[5], 0, 1, 0, 1);
}

} // namespace
