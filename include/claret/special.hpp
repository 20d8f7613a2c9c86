// Functions of scipy.special beyond those in <claret/elementwise.hpp>. They take real numbers, and
// fuse.
#pragma once

#include <claret/reduction.hpp>

namespace claret::special {

/// 1 / (1 + exp(-x)), and its inverse.
CLARET_API Array expit(const Array& x);
CLARET_API Array logit(const Array& p);
/// The inverses of erf and erfc.
CLARET_API Array erfinv(const Array& y);
CLARET_API Array erfcinv(const Array& y);
/// The distribution function of a standard normal variable, and its inverse.
CLARET_API Array ndtr(const Array& x);
CLARET_API Array ndtri(const Array& p);
/// The derivative of lgamma.
CLARET_API Array digamma(const Array& x);
/// x * log(y), which is 0 where x is, unless y is a NaN.
CLARET_API Array xlogy(Operand x, Operand y);

struct SignedLog {
  Array log;
  Array sign;
};
/// log(sum(exp(a))) without overflow. The options take keepdims.
CLARET_API Array logsumexp(const Array& a, const Axes& axes = Axes::all(),
                           const ReduceOptions& options = {});
/// The same for the magnitude of sum(factors * exp(a)), with the sign of that sum.
CLARET_API SignedLog weighted_logsumexp(const Array& a, const Array& factors,
                                        const Axes& axes = Axes::all(),
                                        const ReduceOptions& options = {});
/// exp(a) / sum(exp(a)) without overflow, and its logarithm.
CLARET_API Array softmax(const Array& a, const Axes& axes = Axes::all());
CLARET_API Array log_softmax(const Array& a, const Axes& axes = Axes::all());

} // namespace claret::special
