// Levenberg and Marquardt's method. The unknowns are scaled by the lengths of the Jacobian's
// columns, and one singular value decomposition of that serves every damping that an iteration
// tries.

#include "transform/optimize/problem.hpp"

namespace claret::optimize {
namespace {

using ops::fail;

/// The scaled columns have length 1 at first, so this is a share of the Hessian's diagonal.
constexpr double first_damping = 1e-3;
/// A step that gains less than this share of what the linear model promised shows no convergence.
constexpr double fair_gain = 0.25;

class Fitter {
public:
  Fitter(const Objective& residuals, const Array& x0, const LeastSquaresOptions& options)
      : residuals_(residuals), jac_(options.jac),
        ftol_(tolerance("least_squares", options.ftol, x0)),
        xtol_(tolerance("least_squares", options.xtol, x0)),
        gtol_(tolerance("least_squares", options.gtol, x0)),
        most_calls_(options.max_nfev.value_or(100 * x0.size())),
        scales_(zeros_like(x0).reshape(-1)) {
    fit_.x = x0;
    fit_.fun = residuals_at(x0);
    fit_.nfev = 1;
    fit_.cost = read(cost_of(fit_.fun))[0];
    if (!std::isfinite(fit_.cost))
      fail<ValueError>("least_squares: the residuals are not finite at x0");
  }

  Fit run() && {
    for (bool is_flat = linearize(); fit_.status == 0;) {
      if (is_flat) fit_.status = 1;
      if (is_flat || fit_.nfev >= most_calls_) break;
      if (try_steps()) is_flat = linearize();
    }
    constexpr std::array messages{"the calls have run out", "the gradient is less than gtol",
                                  "the cost has changed by less than ftol",
                                  "the step is less than xtol", "both ftol and xtol are met"};
    fit_.message = messages.at(static_cast<std::size_t>(fit_.status));
    fit_.success = fit_.status > 0;
    return std::move(fit_);
  }

private:
  static Array cost_of(const Array& residuals) { return sum(square(residuals)) / 2; }

  Array residuals_at(const Array& x) const {
    const Array items = residuals_(x.copy());
    if (items.dtype().kind() == Kind::Complex)
      fail<TypeError>("least_squares: the residuals must be real; stack their two parts");
    if (fit_.nfev > 0 && items.size() != fit_.fun.size())
      fail<ValueError>("least_squares: got {} residuals, and then {}", fit_.fun.size(),
                       items.size());
    return items.reshape(items.size()).astype(x.dtype());
  }

  /// Takes the Jacobian at the present point, and returns whether gtol is met.
  bool linearize() {
    const Shape shape{fit_.fun.size(), fit_.x.size()};
    const Array slopes = jac_ ? jac_(fit_.x.copy())
                              : jacobian([&](const Array& x) { return residuals_at(x); })(fit_.x);
    if (slopes.size() != core::product(shape) ||
        (slopes.ndim() == 2 && fit_.x.ndim() == 1 && slopes.shape() != shape))
      fail<ValueError>("least_squares: the Jacobian must have shape {}, not {}", shape,
                       slopes.shape());
    ++fit_.njev;
    fit_.jac = slopes.reshape(shape).astype(fit_.x.dtype());
    eval(fit_.jac);
    const Array gradient = matmul(fit_.fun, fit_.jac);
    const Array lengths = sqrt(sum(square(fit_.jac), 0));
    fit_.grad = gradient.reshape(fit_.x.shape());
    scales_ = maximum(scales_, lengths);
    const auto [longest, steepest, along] =
        read(max(lengths), max(abs(gradient)), max(where(lengths > 0, abs(gradient) / lengths, 0)));
    if (!std::isfinite(longest)) fail<ValueError>("least_squares: the Jacobian is not finite");
    fit_.optimality = steepest;
    return along <= gtol_ * std::sqrt(2 * fit_.cost);
  }

  /// Raises the damping until a step lowers the cost or a tolerance is met. Returns whether the
  /// point has moved.
  bool try_steps() {
    const Array scales = where(scales_ > 0, scales_, 1);
    const linalg::Svd svd = linalg::svd(fit_.jac / scales, {.full_matrices = false});
    const Array parts = matmul(fit_.fun, svd.u);
    for (double growth = 2; fit_.status == 0 && fit_.nfev < most_calls_; growth *= 2) {
      const Array moves = parts * svd.s / (square(svd.s) + damping_);
      const Array x = fit_.x - (matmul(moves, svd.vh) / scales).reshape(fit_.x.shape());
      eval(x);
      const Array residuals = residuals_at(x);
      eval(residuals);
      ++fit_.nfev;
      const auto [cost, promised, length, size] =
          read(cost_of(residuals), sum(moves * svd.s * (parts - moves * svd.s / 2)),
               sqrt(sum(square(moves))), sqrt(sum(square(scales * fit_.x.reshape(-1)))));
      const double gain = (fit_.cost - cost) / promised;
      const bool is_level = std::abs(fit_.cost - cost) <= ftol_ * fit_.cost &&
                            (gain > fair_gain || promised <= ftol_ * fit_.cost);
      const bool is_short = std::isfinite(cost) && length <= xtol_ * (xtol_ + size);
      if (is_level || is_short) fit_.status = !is_short ? 2 : !is_level ? 3 : 4;
      if (cost < fit_.cost) {
        // Nielsen's rule changes the damping smoothly with the gain.
        damping_ = std::max(damping_ * std::max(1.0 / 3, 1 - std::pow(2 * gain - 1, 3)),
                            std::pow(finfo(x.dtype()).eps, 2));
        std::tie(fit_.x, fit_.fun, fit_.cost) = std::tuple(x, residuals, cost);
        return true;
      }
      damping_ *= growth;
    }
    return false;
  }

  const Objective& residuals_;
  const Objective& jac_;
  double ftol_, xtol_, gtol_;
  std::int64_t most_calls_;
  /// The greatest length that each column has had.
  Array scales_;
  double damping_ = first_damping;
  Fit fit_{};
};

} // namespace

Fit least_squares(const Objective& residuals, const Array& x0, const LeastSquaresOptions& options) {
  return Fitter(residuals, as_unknowns("least_squares", x0), options).run();
}

} // namespace claret::optimize
