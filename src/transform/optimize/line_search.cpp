#include "transform/optimize/line_search.hpp"

#include <algorithm>
#include <cmath>

namespace claret::optimize {
namespace {

/// The shares of the first slope in Wolfe's two conditions, as is usual for quasi-Newton methods.
constexpr double least_descent = 1e-4;
constexpr double most_slope = 0.9;
/// A step that is too short grows by this factor.
constexpr double growth = 4;
/// A new step keeps this share of an interval away from its ends, so that the interval shrinks.
constexpr double margin = 0.1;

/// The place of the minimum of the cubic through two probes, as a share of the way from a to b.
double cubic_minimum(const Probe& a, const Probe& b) {
  const double width = b.step - a.step;
  const double linear = a.slope * width;
  const double cubic = linear + b.slope * width - 2 * (b.value - a.value);
  const double quadratic = b.value - a.value - linear - cubic;
  return -linear / (quadratic + std::sqrt(quadratic * quadratic - 3 * cubic * linear));
}

} // namespace

bool LineSearch::note(const Probe& probe) {
  const bool is_finite = std::isfinite(probe.value) && std::isfinite(probe.slope);
  const bool is_best = is_finite && probe.value < best_.value &&
                       probe.value <= start_.value + least_descent * probe.step * start_.slope;
  if (!is_best) {
    beyond_ = probe;
  } else {
    if (probe.slope * (probe.step - best_.step) >= 0) beyond_ = best_;
    best_ = probe;
  }
  if (beyond_) {
    const double share = is_finite ? cubic_minimum(best_, *beyond_) : margin;
    next_ = std::lerp(best_.step, beyond_->step,
                      std::isfinite(share) ? std::clamp(share, margin, 1 - margin) : 0.5);
  } else {
    next_ = growth * best_.step;
  }
  return is_best;
}

bool LineSearch::is_over() const {
  return std::abs(best_.slope) <= -most_slope * start_.slope || next_ == best_.step;
}

} // namespace claret::optimize
