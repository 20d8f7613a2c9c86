// Functions of scipy.special beyond those in <claret/elementwise.hpp>. They take real numbers, and
// fuse.
#pragma once

#include <claret/reduction.hpp>

namespace claret::special {

/// Returns the logistic function, 1 / (1 + exp(-x)).
CLARET_API Array expit(const Array& x);
/// Returns the inverse of expit(), log(p / (1 - p)).
CLARET_API Array logit(const Array& p);
/// Returns the inverse of erf().
CLARET_API Array erfinv(const Array& y);
/// Returns the inverse of erfc().
CLARET_API Array erfcinv(const Array& y);
/// Returns exp(x * x) * erfc(x), which neither overflows nor underflows for a large x.
CLARET_API Array erfcx(const Array& x);
/// Returns the cumulative distribution function of a standard normal variable.
CLARET_API Array ndtr(const Array& x);
/// Returns the inverse of ndtr().
CLARET_API Array ndtri(const Array& p);
/// Returns log(abs(gamma(x))). It differs from lgamma() only at -infinity, which it keeps.
CLARET_API Array gammaln(const Array& x);
/// Returns the derivative of lgamma.
CLARET_API Array digamma(const Array& x);
/// Returns x * log(y). That is 0 where x is 0, unless y is a NaN.
CLARET_API Array xlogy(Operand x, Operand y);

// Bessel functions of orders 0 and 1. <claret/numeric.hpp> has i0().

/// Returns Bessel's function of the first kind and order 0.
CLARET_API Array j0(const Array& x);
/// Returns Bessel's function of the first kind and order 1.
CLARET_API Array j1(const Array& x);
/// Returns Bessel's function of the second kind and order 0.
CLARET_API Array y0(const Array& x);
/// Returns Bessel's function of the second kind and order 1.
CLARET_API Array y1(const Array& x);
/// Returns the modified Bessel function of the first kind and order 1.
CLARET_API Array i1(const Array& x);
/// Returns exp(-abs(x)) * i0(x), without overflow.
CLARET_API Array i0e(const Array& x);
/// Returns exp(-abs(x)) * i1(x), without overflow.
CLARET_API Array i1e(const Array& x);
/// Returns the modified Bessel function of the second kind and order 0.
CLARET_API Array k0(const Array& x);
/// Returns the modified Bessel function of the second kind and order 1.
CLARET_API Array k1(const Array& x);
/// Returns exp(x) * k0(x), without underflow.
CLARET_API Array k0e(const Array& x);
/// Returns exp(x) * k1(x), without underflow.
CLARET_API Array k1e(const Array& x);

// The beta function, and the incomplete functions. Those have a derivative only by x.

/// Returns gamma(a) * gamma(b) / gamma(a + b).
/// Unlike SciPy, it gives NaN where the poles of two gammas cancel, as for (-3, 1).
CLARET_API Array beta(Operand a, Operand b);
/// Returns log(abs(beta(a, b))), without overflow.
/// Unlike SciPy, it gives NaN where the poles of two gammas cancel, as for (-3, 1).
CLARET_API Array betaln(Operand a, Operand b);
/// Returns the regularised lower incomplete gamma function.
CLARET_API Array gammainc(Operand a, Operand x);
/// Returns 1 - gammainc(a, x), which stays accurate where it is small.
CLARET_API Array gammaincc(Operand a, Operand x);
/// Returns the regularised incomplete beta function.
/// Unlike SciPy, it gives NaN near the mean if both parameters exceed about 10^10.
CLARET_API Array betainc(Operand a, Operand b, Operand x);
/// Returns 1 - betainc(a, b, x), which stays accurate far beyond the mean.
CLARET_API Array betaincc(Operand a, Operand b, Operand x);

/// The result of weighted_logsumexp().
struct SignedLog {
  Array log;
  Array sign;
};
/// Returns log(sum(exp(a))) without overflow. Of the options, it takes keepdims.
CLARET_API Array logsumexp(const Array& a, const Axes& axes = Axes::all(),
                           const ReduceOptions& options = {});
/// Returns the logarithm of the magnitude of sum(factors * exp(a)), and the sign of that sum.
CLARET_API SignedLog weighted_logsumexp(const Array& a, const Array& factors,
                                        const Axes& axes = Axes::all(),
                                        const ReduceOptions& options = {});
/// Returns exp(a) / sum(exp(a)) without overflow.
CLARET_API Array softmax(const Array& a, const Axes& axes = Axes::all());
/// Returns the logarithm of softmax(), without overflow.
CLARET_API Array log_softmax(const Array& a, const Axes& axes = Axes::all());

} // namespace claret::special
