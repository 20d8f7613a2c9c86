// Means, variances, and the reductions that leave NaNs out. All are composed, and fuse.

#include "ops/checks.hpp"
#include "ops/compose.hpp"
#include "ops/reduction/reduction.hpp"

#include <cmath>

namespace claret {

using namespace ops;

namespace {

Array squared_magnitude(const Array& a) {
  return a.dtype().kind() == Kind::Complex ? square(real(a)) + square(imag(a)) : square(a);
}

DType inexact_result(const Array& a, const ReduceOptions& options) {
  const DType dtype = options.dtype.value_or(inexact_dtype(a));
  if (dtype.kind() < Kind::Real) fail<TypeError>("mean: needs a floating dtype, not {}", dtype);
  return dtype;
}

Array variance(const Array& a, const Axes& axes, const ReduceOptions& options, bool skip_nans,
               bool root) {
  const DType dtype = inexact_result(a, options);
  if (a.dtype().kind() > dtype.kind()) {
    fail<TypeError>("var: {} would drop the imaginary parts of {}", dtype, a.dtype());
  }
  const Array x = as(a, computed_as(dtype));
  const ReduceOptions centring{.keepdims = true, .where = options.where};
  Array squares = squared_magnitude(x - (options.mean != nullptr ? as(*options.mean, x.dtype())
                                         : skip_nans             ? nanmean(x, axes, centring)
                                                                 : mean(x, axes, centring)));
  const ReduceOptions kept{.keepdims = options.keepdims, .where = options.where};
  Array result;
  if (skip_nans) {
    const Array freedom = sum(!isnan(x), axes, kept).astype(squares.dtype()) - options.correction;
    result =
        where(freedom > 0, sum(where(isnan(x), 0, std::move(squares)), axes, kept) / freedom, NAN);
  } else if (options.where != nullptr) {
    const Array freedom = sum(ones_like(squares), axes, kept) - options.correction;
    result = sum(std::move(squares), axes, kept) / maximum(freedom, 0);
  } else {
    const auto count = static_cast<double>(count_along(a, axes_of(a, axes)));
    result = sum(std::move(squares), axes, kept) / std::max(count - options.correction, 0.0);
  }
  return as(root ? length_from(result, 2) : result,
            DType(core::real_part(dtype.scalar_type()), dtype.lanes()));
}

Array position_of(const Array& a, const Array& extreme, const Axes& axes,
                  const ReduceOptions& options) {
  if (any(isnan(extreme))) {
    fail<ValueError>("nanarg: shape {} has nothing but NaNs along axes {}", a.shape(),
                     axes_of(a, axes));
  }
  return argmax(a == extreme, axes, options);
}

} // namespace

Array count_nonzero(Array a, const Axes& axes, const ReduceOptions& options) {
  const Caller caller("count_nonzero");
  return sum(std::move(a) != false, axes, options);
}

Array ptp(Array a, const Axes& axes, const ReduceOptions& options) {
  const Caller caller("ptp");
  const Array highest = max(a, axes, options);
  return highest - min(std::move(a), axes, options);
}

// NOLINTBEGIN(performance-unnecessary-value-param): all reductions have one signature.

Array var(Array a, const Axes& axes, const ReduceOptions& options) {
  const Caller caller("var");
  return variance(a, axes, options, false, false);
}

Array std(Array a, const Axes& axes, const ReduceOptions& options) {
  const Caller caller("std");
  return variance(a, axes, options, false, true);
}

Array nanvar(Array a, const Axes& axes, const ReduceOptions& options) {
  const Caller caller("nanvar");
  return variance(a, axes, options, true, false);
}

Array nanstd(Array a, const Axes& axes, const ReduceOptions& options) {
  const Caller caller("nanstd");
  return variance(a, axes, options, true, true);
}

Array nansum(Array a, const Axes& axes, const ReduceOptions& options) {
  return reduce("nansum", Op::add, where(isnan(a), false, a), axes, options);
}

Array nanprod(Array a, const Axes& axes, const ReduceOptions& options) {
  return reduce("nanprod", Op::multiply, where(isnan(a), true, a), axes, options);
}

Array nanmean(Array a, const Axes& axes, const ReduceOptions& options) {
  const Caller caller("nanmean");
  const DType dtype = inexact_result(a, options);
  ReduceOptions kept{.keepdims = options.keepdims, .where = options.where};
  const Array count = sum(!isnan(a), axes, kept);
  kept.dtype = computed_as(dtype);
  const Array total = nansum(a, axes, kept);
  return as(total / count.astype(real(total).dtype()), dtype);
}

Array nanargmin(Array a, const Axes& axes, const ReduceOptions& options) {
  const Caller caller("nanargmin");
  return position_of(a, nanmin(a, axes, keepdims), axes, options);
}

Array nanargmax(Array a, const Axes& axes, const ReduceOptions& options) {
  const Caller caller("nanargmax");
  return position_of(a, nanmax(a, axes, keepdims), axes, options);
}

// NOLINTEND(performance-unnecessary-value-param)

Array nanmin(Array a, const Axes& axes, const ReduceOptions& options) {
  return reduce("nanmin", Op::fmin, std::move(a), axes, options);
}

Array nanmax(Array a, const Axes& axes, const ReduceOptions& options) {
  return reduce("nanmax", Op::fmax, std::move(a), axes, options);
}

Array average(const Array& a, const Array& weights, const Axes& axes,
              const ReduceOptions& options) {
  const Caller caller("average");
  Array spread = spread_weights(a, weights, axes);
  const Type type = promote_types(inexact_dtype(a), weights.dtype()).scalar_type();
  spread = as(spread, available(weights, type));
  const Array total = sum(spread, axes, options);
  return sum(a * spread, axes, options) / refusing(total, total == 0, Failure::ZeroWeights);
}

Array cov(const Array& rows, double correction) {
  const Caller caller("cov");
  require_rank(atleast_nd(rows, 2), 2);
  const Type type = core::promote(rows.dtype().scalar_type(), Type::Float64);
  Array x = as(atleast_nd(rows, 2), available(rows, type));
  x = x - mean(x, 1, keepdims);
  const double freedom = std::max(static_cast<double>(x.shape(1)) - correction, 0.0);
  return squeeze(matmul(x, (core::is_complex(type) ? conj(x) : x).transpose()) / freedom);
}

Array weighted_cov(const Array& rows, const CovarianceOptions& options) {
  const Caller caller("cov");
  if (!options.frequencies && !options.weights) return cov(rows, options.correction);
  const Array x = atleast_nd(rows, 2);
  require_rank(x, 2);
  const auto checked = [&](const std::optional<Array>& given) {
    const DType dtype = x.queue().default_float();
    if (!given) return ones(x.shape(1), dtype, x.queue());
    if (given->shape() != Shape{x.shape(1)} || any(*given < 0).item<bool>())
      fail<ValueError>("cov: needs {} weights from 0 up, not {}", x.shape(1), to_string(*given));
    return as(*given, dtype);
  };
  const Array frequencies = checked(options.frequencies);
  if (options.frequencies && any(frequencies != rint(frequencies)).item<bool>())
    fail<TypeError>("cov: the frequencies must be whole numbers");
  const Array trust = checked(options.weights);
  const Array weights = frequencies * trust;
  const Array total = sum(weights);
  refuse_now(total == 0, Failure::ZeroWeights);
  const Array centred = x - sum(x * weights, 1, keepdims) / total;
  const Array freedom = maximum(total - options.correction * sum(weights * trust) / total, 0);
  return squeeze(matmul(centred, conj(centred * weights).transpose()) / freedom);
}

Array corrcoef(const Array& rows) {
  const Caller caller("corrcoef");
  const Array c = atleast_nd(cov(rows), 2);
  const Array deviations = sqrt(real(diagonal(c)));
  const Array ratios = squeeze(c / deviations(slice(), newaxis) / deviations);
  return c.dtype().kind() == Kind::Complex ? ratios : clip(ratios, -1, 1);
}

} // namespace claret
