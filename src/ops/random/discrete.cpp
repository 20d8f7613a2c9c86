// The discrete distributions.

#include "ops/checks.hpp"
#include "ops/random/draw.hpp"
#include "ops/random/random.hpp"

namespace claret::random {

using namespace ops;

namespace {

constexpr Domain possible{"above 0 and at most 1", 0, 1, false};

/// The samplers' floats cannot give a count of more than about a hundred times its mean, so those
/// of a mean up to this always fit an int64.
constexpr double safe_mean = 1e16;

/// The value of a parameter that is a number, and NaN for an array.
double number_in(const Operand& parameter) {
  const auto* const number = std::get_if<Scalar>(&Access::value(parameter));
  return number != nullptr ? number->real() : std::nan("");
}

/// Refuses counts that were cut off at the end of int64. That waits, unless their mean is safe.
Array uncut(Array counts, double mean) {
  if (mean <= safe_mean) return counts;
  eval(counts);
  refuse_now(counts == INT64_MAX, Failure::HugeCount);
  return counts;
}

} // namespace

Array Generator::binomial(const Operand& n, const Operand& p, const Size& size) {
  Draw draw("binomial", *this, size);
  const Array trials = draw.count("n", n);
  const Array chance = draw.parameter("p", p, probability);
  return draw.binomial(trials, chance);
}

Array Generator::negative_binomial(const Operand& n, const Operand& p, const Size& size) {
  Draw draw("negative_binomial", *this, size);
  const Array successes = draw.parameter("n", n, {"above 0", 0, HUGE_VAL, false, false});
  const Array chance = draw.parameter("p", p, possible);
  const Array mean = exp(draw.log_gamma(successes)) * ((1 - chance) / chance);
  // Fewer successes than 1 have the tail of 1.
  return uncut(draw.poisson(mean), (number_in(n) + 1) / number_in(p));
}

Array Generator::poisson(const Operand& lam, const Size& size) {
  Draw draw("poisson", *this, size);
  const Array mean = draw.parameter("lam", lam, countable);
  return draw.poisson(mean);
}

Array Generator::geometric(const Operand& p, const Size& size) {
  Draw draw("geometric", *this, size);
  const Array chance = draw.parameter("p", p, possible);
  return uncut(maximum(ceil(draw.exponential() / -log1p(-chance)).astype(int64), 1),
               1 / number_in(p));
}

Array Generator::hypergeometric(const Operand& ngood, const Operand& nbad, const Operand& nsample,
                                const Size& size) {
  Draw draw("hypergeometric", *this, size);
  const Array good = draw.count("ngood", ngood);
  const Array bad = draw.count("nbad", nbad);
  const Array sample = draw.count("nsample", nsample);
  if (any(good > INT64_MAX - bad || sample > good + bad))
    fail<ValueError>("hypergeometric: ngood + nbad must fit int64, and be at least nsample");
  return draw.hypergeometric(good, bad, sample);
}

Array Generator::logseries(const Operand& p, const Size& size) {
  Draw draw("logseries", *this, size);
  const Array ratio = draw.parameter("p", p, {"from 0 up to below 1", 0, 1, true, false});
  // It is a geometric distribution whose own chance of success is (1 - p) ** uniform.
  const Array success = exp(draw.open_uniform() * log1p(-ratio));
  return 1 + (draw.exponential() / -log1p(-success)).astype(int64);
}

Array Generator::zipf(const Operand& a, const Size& size) {
  Draw draw("zipf", *this, size);
  const Array exponent = draw.parameter("a", a, {"above 1", 1, HUGE_VAL, false});
  return draw.zipf(exponent);
}

Array Generator::integers(const Array& low, const Array& high, const Size& size, DType dtype,
                          bool endpoint) {
  Draw draw("integers", *this, size);
  draw.parameter("low", low);
  draw.parameter("high", high);
  require_integers(low, "the limits");
  require_integers(high, "the limits");
  const IntegerInfo range = dtype == bool_ ? IntegerInfo{1, 1, 0, bool_} : iinfo(dtype);
  const Array last = high - (endpoint ? 0 : 1);
  if (any((endpoint ? low > high : low >= high) || low < range.min || last > range.max))
    fail<ValueError>("integers: a range is empty or does not fit {}", dtype);
  const Array count = last.astype(uint64) - low.astype(uint64) + 1; // 0 stands for 2^64
  const Array upper = words(draw.shape(), uint64);
  const Array middle = upper * count;
  const Array carry = middle + multiply_high(words(draw.shape(), uint64), count) < middle;
  return (where(count == 0, upper, multiply_high(upper, count) + carry) + low.astype(uint64))
      .astype(dtype);
}

} // namespace claret::random
