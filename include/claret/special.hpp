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
