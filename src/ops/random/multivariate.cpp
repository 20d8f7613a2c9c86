// The distributions whose draws are vectors, along a last axis.

#include "ops/manipulation/padding.hpp"
#include "ops/random/draw.hpp"

#include <bit>

namespace claret::random {

using namespace ops;

namespace {

/// Shares counts out among the kinds along the last axis of `weights`, by halves, so that few
/// kernels serve many kinds. to_first(counts, first, second) draws what goes to the first half of
/// each group.
template <class Share>
Array share_out(const Array& totals, const Array& weights, const Share& to_first) {
  const std::int64_t kinds = weights.shape(-1);
  const std::int64_t width = Int(std::bit_ceil(static_cast<std::uint64_t>(kinds))).value;
  const Array padded = pad_along(weights, -1, 0, width - kinds);
  const Shape own = core::part(weights.shape(), 0, rank_of(weights) - 1);
  Array counts = expand_dims(totals, -1).copy();
  for (std::int64_t groups = 1; groups < width; groups *= 2) {
    const Array halves =
        sum(padded.reshape(core::joined(own, {groups, 2, width / groups / 2})), -1);
    const Array first = to_first(counts, halves(ellipsis, 0), halves(ellipsis, 1));
    eval(first);
    counts = stack({first, counts - first}, -1).reshape(core::joined(totals.shape(), 2 * groups));
  }
  return counts(ellipsis, slice(kinds)).copy();
}

void require_kinds(const Array& a, const char* name) {
  if (a.ndim() == 0 || a.shape(-1) == 0)
    fail<ValueError>("draw: {} must have a last axis that is not empty, not shape {}", name,
                     a.shape());
}

} // namespace

Array Generator::dirichlet(const Array& alpha, const Size& size) {
  const Caller caller("dirichlet");
  require_rank(alpha, 1, "alpha");
  require_kinds(alpha, "alpha");
  Draw draw("dirichlet", *this, core::joined(size.value_or(Shape()), alpha.size()));
  const Array logs = draw.log_gamma(draw.parameter("alpha", alpha, not_negative));
  eval(logs);
  const Array parts = exp(logs - max(logs, -1, keepdims));
  return parts / sum(parts, -1, keepdims);
}

Array Generator::multinomial(const Operand& n, const Array& pvals, const Size& size) {
  Draw draw("multinomial", *this, size);
  require_kinds(pvals, "pvals");
  const Array given = Draw("multinomial", *this, {}).parameter("pvals", pvals, probability);
  // As in NumPy, the last kind takes whatever the others leave.
  const Array last = 1 - sum(given(ellipsis, slice(-1)), -1);
  if (any(last < -std::max(1e-12, 4 * finfo(inexact_dtype(pvals)).eps)))
    fail<ValueError>("multinomial: pvals add up to more than 1");
  const Array trials = draw.count("n", n);
  const Array chances = concatenate(
      {given(ellipsis, slice(-1)), expand_dims(maximum(draw.parameter("pvals", last), 0), -1)}, -1);
  return share_out(broadcast_to(trials, draw.shape()), chances,
                   [&](const Array& counts, const Array& first, const Array& second) {
                     return Draw("multinomial", *this, counts.shape())
                         .binomial(counts, where(second == 0, 1, first / (first + second)));
                   });
}

Array Generator::multivariate_hypergeometric(const Array& colors, Int nsample, const Size& size) {
  const Caller caller("multivariate_hypergeometric");
  require_rank(colors, 1, "colors");
  require_kinds(colors, "colors");
  require_integers(colors, "colors");
  const Array supplies = Draw("colors", *this, {}).count("colors", colors);
  if (sum(supplies.astype(queue_.default_float())) > countable.high)
    fail<ValueError>("draw: the sum of the colors must be {}", countable.description);
  if (nsample.value < 0 || sum(supplies) < nsample.value)
    fail<ValueError>("draw: nsample must be from 0 up to the sum of the colors, not {}",
                     nsample.value);
  return share_out(
      full(size.value_or(Shape()), nsample.value, int64, queue_), supplies,
      [&](const Array& counts, const Array& first, const Array& second) {
        return Draw("colors", *this, counts.shape()).hypergeometric(first, second, counts);
      });
}

Array Generator::multivariate_normal(const Array& mean, const Array& factor, const Size& size) {
  const Caller caller("multivariate_normal");
  require_real(factor);
  if (mean.ndim() != 1 || factor.shape() != Shape{mean.size(), mean.size()})
    fail<ValueError>("draw: a mean of shape {} needs a square matrix of its length, not shape {}",
                     mean.shape(), factor.shape());
  return mean + matmul(normal(0, 1, core::joined(size.value_or(Shape()), mean.size())),
                       factor.transpose());
}

} // namespace claret::random
