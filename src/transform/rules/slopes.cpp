#include "transform/rules/slopes.hpp"

#include "core/variables.hpp"
#include "ops/linalg/stacks.hpp"

#include <claret/special.hpp>

#include <cmath>
#include <complex>
#include <numbers>

namespace claret::transform {
namespace {

using core::Op;
using ops::weigh;
using std::numbers::inv_sqrtpi;
using std::numbers::ln10;
using std::numbers::ln2;
using std::numbers::pi;

bool is_one_of(Op op, std::initializer_list<Op> ops) {
  return std::ranges::count(ops, op) > 0;
}

/// The derivative of digamma, by its recurrence and then its asymptotic series.
Array trigamma(const Array& argument) {
  const Array is_reflected = argument < 0.5;
  Array x = where(is_reflected, 1 - argument, argument);
  Array total = zeros_like(x);
  for (int k = 0; k < 12; ++k, x = x + 1) total = total + 1 / square(x);
  Array series = zeros_like(x);
  for (const double bernoulli : {-691.0 / 2730, 5.0 / 66, -1.0 / 30, 1.0 / 42, -1.0 / 30, 1.0 / 6})
    series = (series + bernoulli) / square(x);
  total = total + (1 + 0.5 / x + series) / x;
  return where(is_reflected, square(pi / sinpi(argument)) - total, total);
}

/// The derivative of j1 or i1, from its value and that of its twin of order 0. Near 0 their
/// quotient loses its own derivatives, and the series 1/2 + curvature * x * x takes over.
Array first_order_slope(const Array& x, const Array& zeroth, const Array& first, double curvature) {
  return where(abs(x) < 1e-4, 0.5 + curvature * square(x), zeroth - first / x);
}

/// For a large x the two terms of the derivative cancel, and its asymptotic series is used.
Array erfcx_slope(const Array& x, const Array& y) {
  Array far = ones_like(x);
  for (int k = 14; k > 0; --k) far = 1 - far * (k + 0.5) / square(x);
  return where(x > 8, -inv_sqrtpi * far / square(x), 2 * (x * y - inv_sqrtpi));
}

class Slope {
public:
  Slope(const Array& change, const Point& point, std::size_t operand)
      : g_(change), point_(point), is_first_(operand == 0), own_(operand), y_(point.result) {}

  /// For the ops whose derivative is not best written as a factor.
  Array apply() const {
    switch (point_.op) {
      case Op::add:
      case Op::positive: return g_;
      case Op::subtract: return is_first_ ? g_ : -g_;
      case Op::negative: return -g_;
      case Op::conj: return ops::conjugated(g_);
      case Op::deg2rad: return deg2rad(g_);
      case Op::rad2deg: return rad2deg(g_);
      case Op::nextafter: return is_first_ ? g_ : Array();
      case Op::where:
        if (is_first_) return {};
        return own_ == 1 ? where(point_.operands[0], g_, 0) : where(point_.operands[0], 0, g_);
      case Op::maximum:
      case Op::minimum:
      case Op::fmax:
      case Op::fmin: return where(at(own_) == y_, where(at(1 - own_) == y_, g_ * 0.5, g_), 0);
      case Op::heaviside: return is_first_ ? Array() : where(at(0) == 0, g_, 0);
      case Op::sign:
        if (point_.dtype.kind() == Kind::Real) return {};
        return weigh(imag(weigh(g_, conj(y_))), y_ * std::complex(0.0, 1.0) / abs(at(0)));
      case Op::multiply: return times_operand(1 - own_);
      case Op::weigh: return is_first_ ? times_operand(1) : where(at(0) == 0, 0, times_operand(0));
      case Op::divide: return by_quotient();
      case Op::remainder: return is_first_ ? g_ : times(-floor_divide(at(0), at(1)));
      case Op::fmod: return is_first_ ? g_ : times(-rint((at(0) - y_) / at(1)));
      case Op::pow: return is_first_ ? by_base() : times(y_ * log(where(y_ == 0, 1, at(0))));
      case Op::copysign: return is_first_ ? times(copysign(1, at(1)) * sign(at(0))) : Array();
      case Op::jn:
      case Op::yn: return is_first_ ? Array() : times(by_bessel_argument());
      case Op::gammainc:
      case Op::betainc: return times(density());
      case Op::gammaincc:
      case Op::betaincc: return times(-density());
      default: return times(point_.operands.size() == 1 ? of_one(at(0)) : of_two());
    }
  }

private:
  const Scalar* number(std::size_t operand) const {
    return std::get_if<Scalar>(&ops::Access::value(point_.operands[operand]));
  }

  /// Whether it is a real number that keeps zeros zero, as a factor and as a divisor.
  bool is_plain_number(std::size_t operand) const {
    return number(operand) != nullptr &&
           core::ask(*number(operand),
                     [](const Scalar& x) {
                       return x.imag() == 0 && std::isnormal(static_cast<float>(x.real()));
                     }) &&
           point_.dtype != float16;
  }

  /// An operand in the dtype that the op has worked in.
  Array at(std::size_t operand) const {
    const Operand& given = point_.operands[operand];
    const auto* const array = std::get_if<Array>(&ops::Access::value(given));
    if (array == nullptr) return full({}, given, point_.dtype, g_.queue());
    return ops::as(*array,
                   array->dtype().kind() > point_.dtype.kind() ? array->dtype() : point_.dtype);
  }

  Array times(const Array& slope) const {
    return weigh(g_, point_.is_backward ? ops::conjugated(slope) : slope);
  }

  Array times_operand(std::size_t operand) const {
    return is_plain_number(operand) ? g_ * point_.operands[operand] : times(at(operand));
  }

  Array by_quotient() const {
    if (is_first_ && is_plain_number(1)) return g_ / point_.operands[1];
    const auto* const divisor = std::get_if<Array>(&ops::Access::value(point_.operands[1]));
    if (divisor == nullptr || divisor->dtype().kind() == point_.dtype.kind() ||
        point_.dtype.kind() == Kind::Real)
      return times(is_first_ ? reciprocal(at(1)) : -y_ / at(1));
    // A real divisor spares a complex division.
    const Array inverse =
        reciprocal(ops::as(*divisor, DType(core::real_part(point_.dtype.scalar_type()))));
    return times(is_first_ ? inverse : -y_ * inverse);
  }

  /// Whether the exponent of a power is a real number of which this holds.
  bool exponent_is(bool (*holds)(double)) const {
    return number(1) != nullptr && core::ask(*number(1), [holds](const Scalar& x) {
             return x.imag() == 0 && holds(x.real());
           });
  }

  /// A second power is costly. With a negative exponent, the quotient leaves its range only if the
  /// derivative does.
  Array by_base() const {
    if (exponent_is([](double p) { return p == 2; })) return times(2 * at(0));
    if (exponent_is([](double p) { return p == 3; })) return times(3 * square(at(0)));
    if (exponent_is([](double p) { return p < 0; })) return times(at(1) * y_ / at(0));
    return times(weigh(at(1), pow(at(0), at(1) - 1)));
  }

  Array by_bessel_argument() const {
    const auto bessel = point_.op == Op::jn ? jn : yn;
    return (bessel(at(0) - 1, at(1)) - bessel(at(0) + 1, at(1))) / 2;
  }

  /// That of the gamma or the beta distribution. Its logarithm is a difference of large terms, so
  /// it is computed in the widest float.
  Array density() const {
    const std::size_t last = point_.operands.size() - 1;
    if (own_ != last)
      core::fail<TypeError>("{}: has a derivative only by x; pass its parameters through "
                            "stop_gradient",
                            core::info(point_.op).name);
    const auto wide = [&](std::size_t k) { return ops::as(at(k), g_.queue().default_float()); };
    const Array a = wide(0);
    const Array x = wide(last);
    const Array rest =
        last == 1 ? -x - lgamma(a) : weigh(wide(1) - 1, log1p(-x)) - special::betaln(a, wide(1));
    return ops::as(exp(weigh(a - 1, log(x)) + rest), point_.dtype);
  }

  Array of_two() const {
    const Array own = at(own_);
    switch (point_.op) {
      case Op::hypot: return weigh(own, 1 / y_);
      case Op::logaddexp: return 1 / (1 + exp(difference()));
      case Op::atan2: {
        const Array size = hypot(at(0), at(1));
        return (is_first_ ? at(1) : -at(0)) / size / size;
      }
      case Op::logaddexp2: return 1 / (1 + exp2(difference()));
      default: refuse();
    }
  }

  /// The other operand less this one, where two equal infinities count as equal.
  Array difference() const {
    const Array own = at(own_);
    return where(isinf(own) && own == at(1 - own_), 0, at(1 - own_) - own);
  }

  Array of_one(const Array& a) const {
    switch (point_.op) {
      case Op::abs:
      case Op::fabs: return ops::conjugated(sign(a));
      case Op::square: return 2 * a;
      case Op::reciprocal: return -square(y_);
      case Op::sqrt: return 0.5 / y_;
      case Op::cbrt: return 1 / (3 * square(y_));
      case Op::exp: return y_;
      case Op::exp2: return y_ * ln2;
      case Op::exp10: return y_ * ln10;
      case Op::expm1: return exp(a);
      case Op::log: return 1 / a;
      case Op::log2: return 1 / (a * ln2);
      case Op::log10: return 1 / (a * ln10);
      case Op::log1p: return 1 / (1 + a);
      case Op::sin: return cos(a);
      case Op::cos: return -sin(a);
      case Op::tan: return 1 + square(y_);
      case Op::asin: return 1 / sqrt((1 - a) * (1 + a));
      case Op::acos: return -1 / sqrt((1 - a) * (1 + a));
      case Op::atan: return 1 / (1 + square(a));
      case Op::sinh: return cosh(a);
      case Op::cosh: return sinh(a);
      case Op::tanh: return (1 - y_) * (1 + y_);
      case Op::asinh:
        return 1 / (a.dtype().kind() == Kind::Real ? hypot(a, 1) : sqrt(1 + square(a)));
      case Op::acosh: return 1 / (sqrt(a - 1) * sqrt(a + 1));
      case Op::atanh: return 1 / ((1 - a) * (1 + a));
      case Op::sinpi: return pi * cospi(a);
      case Op::cospi: return -pi * sinpi(a);
      case Op::erf: return 2 * inv_sqrtpi * exp(-square(a));
      case Op::erfc: return -2 * inv_sqrtpi * exp(-square(a));
      case Op::erfinv: return 0.5 / inv_sqrtpi * exp(square(y_));
      case Op::erfcinv: return -0.5 / inv_sqrtpi * exp(square(y_));
      case Op::gamma: return y_ * special::digamma(a);
      case Op::lgamma: return special::digamma(a);
      case Op::digamma: return trigamma(a);
      case Op::erfcx: return erfcx_slope(a, y_);
      case Op::j0: return -special::j1(a);
      case Op::j1: return first_order_slope(a, special::j0(a), y_, -3.0 / 16);
      case Op::y0: return -special::y1(a);
      case Op::y1: return special::y0(a) - y_ / a;
      case Op::i0: return special::i1(a);
      case Op::i1: return first_order_slope(a, i0(a), y_, 3.0 / 16);
      case Op::i0e: return special::i1e(a) - sign(a) * y_;
      case Op::i1e: return where(a == 0, 0.5, special::i0e(a) - y_ * (1 / a + sign(a)));
      case Op::k0e: return y_ - special::k1e(a);
      case Op::k1e: return y_ * (1 - 1 / a) - special::k0e(a);
      default: refuse();
    }
  }

  [[noreturn]] void refuse() const {
    core::fail<TypeError>("{}: has no derivative", core::info(point_.op).name);
  }

  const Array& g_;
  const Point& point_;
  bool is_first_;
  std::size_t own_;
  const Array& y_;
};

} // namespace

Rule needs_of(Op op) {
  if (is_one_of(op,
                {Op::floor, Op::ceil, Op::trunc, Op::round, Op::rint, Op::floor_divide, Op::logb}))
    return {.is_flat = true};
  if (is_one_of(op, {Op::add, Op::subtract, Op::negative, Op::positive, Op::conj, Op::deg2rad,
                     Op::rad2deg, Op::nextafter}))
    return {.needs = Needs::None, .needs_results = false};
  if (op == Op::where) return {.needs = Needs::First, .needs_results = false};
  if (op == Op::multiply) return {.needs = Needs::Others, .needs_results = false};
  return {.needs_results = is_one_of(
              op, {Op::maximum, Op::minimum, Op::fmax,  Op::fmin,       Op::sign, Op::divide,
                   Op::fmod,    Op::pow,     Op::hypot, Op::reciprocal, Op::sqrt, Op::cbrt,
                   Op::exp,     Op::exp2,    Op::exp10, Op::tan,        Op::tanh, Op::erfinv,
                   Op::erfcinv, Op::gamma,   Op::erfcx, Op::j1,         Op::y1,   Op::i1,
                   Op::i0e,     Op::i1e,     Op::k0e,   Op::k1e})};
}

Array times_slope(const Array& change, const Point& point, std::size_t operand) {
  return Slope(change, point, operand).apply();
}

} // namespace claret::transform
