// L-BFGS. Unknowns that a bound holds back are left out of each direction, and each trial point is
// projected into the bounds.

#include "transform/optimize/line_search.hpp"
#include "transform/optimize/problem.hpp"

#include <deque>

namespace claret::optimize {
namespace {

using ops::fail;

/// Where `a` is zero, `b` may be infinite, as a gradient at a bound often is.
Array inner_product(const Array& a, const Array& b) {
  return sum(ops::weigh(a, b));
}

struct Point {
  Array x;
  Array gradient;
  double value;
  /// The largest magnitude in the gradient, and the square of its length, for the free unknowns.
  double steepness;
  double squares;
};

/// An estimate of the inverse of the Hessian, from the last few steps.
class Curvature {
public:
  explicit Curvature(std::size_t capacity) : capacity_(capacity) {}

  bool is_known() const { return !steps_.empty(); }
  void forget() { steps_.clear(); }

  void note_step(const Point& from, const Point& to) {
    if (steps_.size() == capacity_) steps_.pop_front();
    const Step& step = steps_.emplace_back(Step{to.x - from.x, to.gradient - from.gradient});
    eval({step.move, step.turn});
  }

  /// Its product with a gradient, within the free unknowns. A step along which those have no
  /// positive curvature gets no weight.
  Array times(Array vector, const std::optional<Array>& is_free) const {
    const auto only_free = [&](const Array& a) { return is_free ? where(*is_free, a, 0) : a; };
    vector = only_free(vector);
    std::vector<std::pair<Array, Array>> shares;
    for (std::size_t k = steps_.size(); k-- > 0;) {
      const Step& step = steps_[k];
      const Array curvature = inner_product(step.move, only_free(step.turn));
      const Array weight = where(curvature > 0, 1 / curvature, 0);
      shares.emplace_back(weight, weight * inner_product(step.move, vector));
      vector = vector - shares.back().second * only_free(step.turn);
    }
    if (is_known()) {
      const Array& weight = shares.front().first;
      vector = vector / where(weight > 0, weight * sum(square(only_free(steps_.back().turn))), 1);
    }
    for (const Step& step : steps_) {
      const auto& [weight, share] = shares.back();
      vector = vector + (share - weight * inner_product(vector, step.turn)) * only_free(step.move);
      shares.pop_back();
    }
    return vector;
  }

private:
  /// The changes of the unknowns and of the gradient.
  struct Step {
    Array move;
    Array turn;
  };

  std::size_t capacity_;
  std::deque<Step> steps_;
};

class Minimizer {
public:
  Minimizer(const Objective& function, const Array& x0, const MinimizeOptions& options)
      : function_(function), options_(options), ftol_(tolerance("minimize", options.ftol, x0)),
        curvature_(static_cast<std::size_t>(options.maxcor.value)) {
    if (options.lower || options.upper) {
      bounds_ = {bound(options.lower, -HUGE_VAL, x0), bound(options.upper, HUGE_VAL, x0)};
      if (!all(bounds_->first <= bounds_->second).item<bool>())
        fail<ValueError>("minimize: a lower bound is not at or below its upper bound");
    }
    point_ = evaluate(x0, zeros_like(x0)).first;
    if (!std::isfinite(point_.value + point_.steepness))
      fail<ValueError>("minimize: the function or its gradient is not finite at x0");
  }

  Minimum run() && {
    while (point_.steepness > options_.gtol) {
      if (iterations_ >= options_.maxiter.value) return result(1, "the iterations have run out");
      if (calls_ >= options_.maxfun.value) return result(1, "the calls have run out");
      std::optional<Point> next = search();
      if (!next && !curvature_.is_known())
        return result(2, "no step against the gradient lowers the function");
      // The function's own rounding may hide a fall as small as the curvature has promised.
      if (!next && promised_ > 0 && is_slight(promised_))
        return result(0, "the function can fall by less than ftol");
      if (!next) {
        curvature_.forget();
        continue;
      }
      curvature_.note_step(point_, *next);
      const double before = std::exchange(point_, std::move(*next)).value;
      ++iterations_;
      if (options_.callback && !options_.callback(point_.x.copy(), point_.value))
        return result(99, "the callback has ended the search");
      if (is_slight(before - point_.value))
        return result(0, "the function has changed by less than ftol");
    }
    return result(0, "the gradient is less than gtol");
  }

private:
  static Array bound(const std::optional<Array>& given, double none, const Array& like) {
    Array items = full_like(like, none);
    if (given) items.assign(*given);
    return items;
  }

  bool is_slight(double fall) const {
    return fall <= ftol_ * std::max(std::abs(point_.value), 1.0);
  }

  /// Which unknowns could move this way, if there are bounds.
  std::optional<Array> can_move(const Array& x, const Array& way) const {
    if (!bounds_) return std::nullopt;
    return !((x <= bounds_->first && way < 0) || (x >= bounds_->second && way > 0));
  }

  Array without_blocked(const Array& x, const Array& way) const {
    const std::optional<Array> is_free = can_move(x, way);
    return is_free ? where(*is_free, way, 0) : way;
  }

  /// The nearest point within the bounds, and the slope there along a direction.
  std::pair<Point, double> evaluate(Array x, const Array& direction) {
    ++calls_;
    if (bounds_) x = clip(x, bounds_->first, bounds_->second);
    eval(x);
    const auto [value, gradient] = value_and_gradient(x);
    eval({value, gradient});
    const Array descent = without_blocked(x, -gradient);
    const auto [number, steepness, squares, slope] =
        read(value, max(abs(descent)), sum(square(descent)),
             inner_product(without_blocked(x, direction), gradient));
    return {{x, gradient, number, steepness, squares}, slope};
  }

  std::pair<Array, Array> value_and_gradient(const Array& x) const {
    const auto number = [&](const Array& own) {
      const Array value = function_(own);
      if (value.size() != 1)
        fail<ValueError>("minimize: the function must return one number, not shape {}",
                         value.shape());
      ops::require_real(value);
      return ops::as(value, ops::inexact_dtype(value)).reshape(Shape());
    };
    if (!options_.jac) return value_and_grad(number)(x.copy());
    const Array value = number(x.copy());
    const Array gradient = options_.jac(x.copy());
    if (gradient.size() != x.size())
      fail<ValueError>("minimize: x has shape {}, but its gradient {}", x.shape(),
                       gradient.shape());
    return {value, gradient.reshape(x.shape()).astype(x.dtype())};
  }

  /// The next point, if the search finds a lower one.
  std::optional<Point> search() {
    const Array direction = without_blocked(
        point_.x, -curvature_.times(point_.gradient, can_move(point_.x, -point_.gradient)));
    eval(direction);
    const double slope = read(inner_product(direction, point_.gradient))[0];
    promised_ = -slope / 2;
    std::optional<Point> best;
    if (!(slope < 0)) return best;
    // Without a scale from earlier steps, the first trial has length 1.
    LineSearch line({0, point_.value, slope},
                    curvature_.is_known() ? 1 : 1 / std::sqrt(point_.squares));
    for (std::int64_t trial = 0; trial < options_.maxls.value && !line.is_over(); ++trial) {
      const double step = line.next_step();
      auto [point, along] = evaluate(point_.x + step * direction, direction);
      if (line.note({step, point.value, along})) best = std::move(point);
    }
    return best;
  }

  Minimum result(int status, const char* message) {
    return {point_.x, point_.value, point_.gradient, iterations_,
            calls_,   status,       status == 0,     message};
  }

  const Objective& function_;
  const MinimizeOptions& options_;
  double ftol_;
  std::optional<std::pair<Array, Array>> bounds_;
  Curvature curvature_;
  Point point_{};
  /// How far the last search should have lowered the function, if that were quadratic.
  double promised_ = 0;
  std::int64_t iterations_ = 0;
  std::int64_t calls_ = 0;
};

} // namespace

Minimum minimize(const Objective& function, const Array& x0, const MinimizeOptions& options) {
  const Array start = as_unknowns("minimize", x0);
  if (options.maxcor.value < 1 || options.maxls.value < 1)
    fail<ValueError>("minimize: maxcor and maxls must be at least 1");
  return Minimizer(function, start, options).run();
}

} // namespace claret::optimize
