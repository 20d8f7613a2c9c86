// The continuous distributions. Each statement makes at most one draw, since C++ leaves the order
// of operands open, and that order is part of a seed's stream.

#include "ops/random/draw.hpp"

namespace claret::random {

using namespace ops;

namespace {

/// A noncentral chi-square variable is a plain one with a Poisson number of further degrees.
Array noncentral(Draw& draw, const Array& freedom, const Array& shift) {
  return draw.chisquare(freedom + 2 * draw.real_poisson(shift / 2));
}

/// sqrt(a * b), even where that product overflows or underflows.
Array root_of_product(const Array& a, const Array& b) {
  const Array product = a * b;
  return where(isfinite(product) && product >= finfo(product.dtype()).smallest_normal,
               sqrt(product), sqrt(a) * sqrt(b));
}

} // namespace

Array Generator::uniform(const Operand& low, const Operand& high, const Size& size,
                         std::optional<DType> dtype) {
  Draw draw("uniform", *this, size, dtype);
  const Array from = draw.parameter("low", low);
  const Array to = draw.parameter("high", high);
  if (!all(from <= to && isfinite(to - from)))
    fail<ValueError>("uniform: the limits are not a finite range");
  return draw.finish(minimum(from + (to - from) * draw.uniform(), nextafter(to, from)));
}

Array Generator::normal(const Operand& loc, const Operand& scale, const Size& size,
                        std::optional<DType> dtype) {
  Draw draw("normal", *this, size, dtype);
  const Array mean = draw.parameter("loc", loc);
  const Array deviation = draw.parameter("scale", scale, not_negative);
  return draw.finish(draw.normal() * deviation + mean);
}

Array Generator::exponential(const Operand& scale, const Size& size, std::optional<DType> dtype) {
  Draw draw("exponential", *this, size, dtype);
  const Array mean = draw.parameter("scale", scale, not_negative);
  return draw.finish(draw.exponential() * mean);
}

Array Generator::beta(const Operand& a, const Operand& b, const Size& size,
                      std::optional<DType> dtype) {
  Draw draw("beta", *this, size, dtype);
  const Array first = draw.parameter("a", a, above_zero);
  const Array second = draw.parameter("b", b, above_zero);
  const Array own = draw.log_gamma(first);
  return draw.finish(1 / (1 + exp(draw.log_gamma(second) - own)));
}

Array Generator::chisquare(const Operand& df, const Size& size, std::optional<DType> dtype) {
  Draw draw("chisquare", *this, size, dtype);
  const Array freedom = draw.parameter("df", df, above_zero);
  return draw.finish(draw.chisquare(freedom));
}

Array Generator::noncentral_chisquare(const Operand& df, const Operand& nonc, const Size& size,
                                      std::optional<DType> dtype) {
  Draw draw("noncentral_chisquare", *this, size, dtype);
  const Array freedom = draw.parameter("df", df, above_zero);
  const Array shift = draw.parameter("nonc", nonc, not_negative);
  return draw.finish(noncentral(draw, freedom, shift));
}

Array Generator::f(const Operand& dfnum, const Operand& dfden, const Size& size,
                   std::optional<DType> dtype) {
  Draw draw("f", *this, size, dtype);
  const Array above = draw.parameter("dfnum", dfnum, above_zero);
  const Array below = draw.parameter("dfden", dfden, above_zero);
  const Array upper = draw.log_gamma(above / 2);
  return draw.finish(exp(upper - draw.log_gamma(below / 2)) * (below / above));
}

Array Generator::noncentral_f(const Operand& dfnum, const Operand& dfden, const Operand& nonc,
                              const Size& size, std::optional<DType> dtype) {
  Draw draw("noncentral_f", *this, size, dtype);
  const Array above = draw.parameter("dfnum", dfnum, above_zero);
  const Array below = draw.parameter("dfden", dfden, above_zero);
  const Array shift = draw.parameter("nonc", nonc, not_negative);
  const Array upper = noncentral(draw, above, shift);
  return draw.finish(upper / draw.chisquare(below) * (below / above));
}

Array Generator::gamma(const Operand& shape, const Operand& scale, const Size& size,
                       std::optional<DType> dtype) {
  Draw draw("gamma", *this, size, dtype);
  const Array order = draw.parameter("shape", shape, not_negative);
  const Array width = draw.parameter("scale", scale, not_negative);
  return draw.finish(exp(draw.log_gamma(order)) * width);
}

Array Generator::gumbel(const Operand& loc, const Operand& scale, const Size& size,
                        std::optional<DType> dtype) {
  Draw draw("gumbel", *this, size, dtype);
  const Array centre = draw.parameter("loc", loc);
  const Array width = draw.parameter("scale", scale, not_negative);
  return draw.finish(centre - width * log(-log(draw.open_uniform())));
}

Array Generator::laplace(const Operand& loc, const Operand& scale, const Size& size,
                         std::optional<DType> dtype) {
  Draw draw("laplace", *this, size, dtype);
  const Array centre = draw.parameter("loc", loc);
  const Array width = draw.parameter("scale", scale, not_negative);
  const Array side = 2 * draw.open_uniform() - 1;
  return draw.finish(centre - width * sign(side) * log1p(-abs(side)));
}

Array Generator::logistic(const Operand& loc, const Operand& scale, const Size& size,
                          std::optional<DType> dtype) {
  Draw draw("logistic", *this, size, dtype);
  const Array centre = draw.parameter("loc", loc);
  const Array width = draw.parameter("scale", scale, not_negative);
  const Array share = draw.open_uniform();
  return draw.finish(centre + width * log(share / (1 - share)));
}

Array Generator::lognormal(const Operand& mean, const Operand& sigma, const Size& size,
                           std::optional<DType> dtype) {
  Draw draw("lognormal", *this, size, dtype);
  const Array centre = draw.parameter("mean", mean);
  const Array width = draw.parameter("sigma", sigma, not_negative);
  return draw.finish(exp(centre + width * draw.normal()));
}

Array Generator::pareto(const Operand& a, const Size& size, std::optional<DType> dtype) {
  Draw draw("pareto", *this, size, dtype);
  const Array exponent = draw.parameter("a", a, above_zero);
  return draw.finish(expm1(draw.exponential() / exponent));
}

Array Generator::power(const Operand& a, const Size& size, std::optional<DType> dtype) {
  Draw draw("power", *this, size, dtype);
  const Array exponent = draw.parameter("a", a, above_zero);
  return draw.finish(exp(-draw.exponential() / exponent));
}

Array Generator::rayleigh(const Operand& scale, const Size& size, std::optional<DType> dtype) {
  Draw draw("rayleigh", *this, size, dtype);
  const Array width = draw.parameter("scale", scale, not_negative);
  return draw.finish(width * sqrt(2 * draw.exponential()));
}

Array Generator::standard_cauchy(const Size& size, std::optional<DType> dtype) {
  Draw draw("standard_cauchy", *this, size, dtype);
  const Array turn = draw.open_uniform();
  return draw.finish(cospi(turn) / sinpi(turn));
}

Array Generator::standard_t(const Operand& df, const Size& size, std::optional<DType> dtype) {
  Draw draw("standard_t", *this, size, dtype);
  const Array freedom = draw.parameter("df", df, above_zero);
  const Array spread = exp(-draw.log_gamma(freedom / 2) / 2) * sqrt(freedom / 2);
  return draw.finish(draw.normal() * spread);
}

Array Generator::triangular(const Operand& left, const Operand& mode, const Operand& right,
                            const Size& size, std::optional<DType> dtype) {
  Draw draw("triangular", *this, size, dtype);
  const Array low = draw.parameter("left", left);
  const Array peak = draw.parameter("mode", mode);
  const Array high = draw.parameter("right", right);
  if (any(low > peak || peak > high || low == high || isinf(high - low)))
    fail<ValueError>("triangular: needs left <= mode <= right, and a finite width above 0");
  const Array part = draw.uniform() * (high - low);
  return draw.finish(where(part <= peak - low, low + root_of_product(part, peak - low),
                           high - root_of_product(high - low - part, high - peak)));
}

Array Generator::vonmises(const Operand& mu, const Operand& kappa, const Size& size,
                          std::optional<DType> dtype) {
  Draw draw("vonmises", *this, size, dtype);
  const Array centre = draw.parameter("mu", mu);
  const Array concentration = draw.parameter("kappa", kappa, not_negative);
  constexpr double pi = std::numbers::pi;
  const Array angle = centre + draw.von_mises(concentration);
  return draw.finish(where(abs(angle) <= pi, angle, (angle + pi) % (2 * pi) - pi));
}

Array Generator::wald(const Operand& mean, const Operand& scale, const Size& size,
                      std::optional<DType> dtype) {
  Draw draw("wald", *this, size, dtype);
  const Array centre = draw.parameter("mean", mean, above_zero);
  const Array shape = draw.parameter("scale", scale, above_zero);
  // Michael, Schucany and Haas choose between two roots, whose product is the square of the mean.
  const Array deviation = square(draw.normal());
  const Array excess = deviation * centre / (2 * shape);
  const Array ratio = 1 + excess + root_of_product(excess, excess + 2);
  // As the mean grows, the smaller root tends to a limit that does not depend on it.
  const Array smaller = where(isinf(ratio), shape / deviation, centre / ratio);
  return draw.finish(where(draw.uniform() * (1 + ratio) < 1, centre * ratio, smaller));
}

Array Generator::weibull(const Operand& a, const Size& size, std::optional<DType> dtype) {
  Draw draw("weibull", *this, size, dtype);
  const Array exponent = draw.parameter("a", a, not_negative);
  return draw.finish(where(exponent == 0, 0, pow(draw.exponential(), 1 / exponent)));
}

} // namespace claret::random
