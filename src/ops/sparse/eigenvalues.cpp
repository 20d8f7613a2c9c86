// A few eigenvalues by Lanczos' method, which restarts from the best vectors that it has found.
// One search sees only one direction of each eigenspace, so further ones look for what it missed.

#include "ops/indexing/gather_scatter.hpp"
#include "ops/sparse/iteration.hpp"

#include <cmath>
#include <numeric>

namespace claret::sparse {

using namespace ops;

namespace {

/// The positions of ascending values, from the most wanted to the least.
std::vector<std::int64_t> by_preference(const std::vector<double>& values, Which which) {
  std::vector<std::int64_t> order(values.size());
  std::iota(order.begin(), order.end(), 0);
  const std::int64_t last = std::ssize(values) - 1;
  std::ranges::stable_sort(order, {}, [&](std::int64_t k) {
    const double value = values[static_cast<std::size_t>(k)];
    switch (which) {
      case Which::LargestMagnitude: return -std::abs(value);
      case Which::SmallestMagnitude: return std::abs(value);
      case Which::Largest: return -value;
      case Which::Smallest: return value;
      default: return static_cast<double>(std::min(2 * k + 1, 2 * (last - k)));
    }
  });
  return order;
}

std::vector<double> numbers_of(const Array& a) {
  if (a.dtype() == float64) return a.get<double>();
  const std::vector<float> items = a.get<float>();
  return {items.begin(), items.end()};
}

/// A random vector of length 1 has about 1 / sqrt(order) of any given direction. The chance that it
/// has less than this share of that is about the same number.
constexpr double overlooked_share = 1e-8;
/// Two copies of an eigenvalue may differ by this many roundings of the largest one.
constexpr double roundings_between_copies = 16;

/// Eigenvalues in ascending order, with their vectors as rows.
struct Found {
  std::vector<double> numbers;
  Array values;
  Array rows;

  /// The k most wanted.
  Found best(std::int64_t k, Which which) const {
    std::vector<std::int64_t> places = by_preference(numbers, which);
    places.resize(std::min(places.size(), static_cast<std::size_t>(k)));
    std::ranges::sort(places);
    const Array chosen = to_device(places, rows.queue());
    const Array own = pick(values, chosen);
    return {numbers_of(own), own, pick(rows, chosen)};
  }
};

Found merged(const Found& a, const Found& b) {
  const Array all = concatenate({a.values, b.values});
  const Array order = argsort(all);
  const Array values = pick(all, order);
  return {numbers_of(values), values, pick(concatenate({a.rows, b.rows}), order)};
}

/// What a further eigenvalue must pass to take the place of one that has been found.
class Bar {
public:
  Bar(const std::vector<double>& found, Which which, double tolerance, double floor)
      : is_inward_(which == Which::SmallestMagnitude) {
    const auto margin = [&](double value) { return std::max(tolerance * std::abs(value), floor); };
    const auto above = [&](double value) { return value + margin(value); };
    const auto below = [&](double value) { return value - margin(value); };
    const auto [least, most] = std::ranges::minmax(found, {}, [](double x) { return std::abs(x); });
    const std::size_t middle = found.size() / 2;
    switch (which) {
      case Which::LargestMagnitude: low_ = -(high_ = above(std::abs(least))); break;
      case Which::SmallestMagnitude: low_ = -(high_ = below(std::abs(most))); break;
      case Which::Largest: high_ = above(found.front()); break;
      case Which::Smallest: low_ = below(found.back()); break;
      default:
        high_ = above(found[middle]);
        if (middle > 0) low_ = below(found[middle - 1]);
    }
  }

  bool is_passed_by(double value) const {
    return is_inward_ ? value > low_ && value < high_ : value < low_ || value > high_;
  }
  /// An infinite one bars nothing.
  std::array<double, 2> ends() const { return {low_, high_}; }

private:
  bool is_inward_;
  double low_ = -HUGE_VAL;
  double high_ = HUGE_VAL;
};

class Lanczos {
public:
  Lanczos(const Operator& a, std::int64_t width, const EigshOptions& options)
      : a_(a), options_(options), order_(a.shape[0]), width_(width),
        queue_(options.v0 ? options.v0->queue() : options.queue.value_or(default_queue())),
        dtype_(solved_as(a, zeros({}, bool_, queue_))), generator_(0, queue_) {}

  Found find(std::int64_t k) {
    const Array start = options_.v0 ? as_vector(*options_.v0, order_, dtype_, "v0") : fresh();
    Found found = search(start, zeros({0, order_}, dtype_, queue_), k, nullptr).value();
    while (width_ < order_) { // a search of the whole space misses nothing
      const Bar bar(found.numbers, options_.which, options_.tol, roundings_between_copies * floor_);
      const std::optional<Found> more = search(fresh(), found.rows, k, &bar);
      if (!more ||
          std::ranges::none_of(more->numbers, [&](double x) { return bar.is_passed_by(x); }))
        break;
      found = merged(found, *more).best(k, options_.which);
    }
    return found;
  }

private:
  Array fresh() { return generator_.normal(0, 1, order_).astype(dtype_); }

  /// Searches the space that is orthogonal to the `locked` rows for its k most wanted eigenvalues.
  /// With a bar it needs only those that pass it, and gives nothing once it is sure that none does.
  std::optional<Found> search(const Array& start, const Array& locked, std::int64_t k,
                              const Bar* bar) {
    const std::int64_t first = locked.shape(0);
    const std::int64_t width = std::min(width_, order_ - first);
    const Array all_rows = pad(locked, 0, {width + 1, 0});
    const Array basis = all_rows(slice(first, {}));
    Array projected = zeros({width + 1, width}, dtype_, queue_);
    const Array unit = start / claret::vector_norm(start);
    basis(0) = first == 0 ? unit : Orthogonalised(locked, unit).direction;
    // For each end of the bar, the most that the start can have of an eigenvector beyond that end.
    std::array<double, 2> hidden{1, 1};
    bool was_passed = false;
    std::int64_t kept = 0;
    for (std::int64_t restart = 0; restart < options_.maxiter.value_or(10 * order_); ++restart) {
      for (std::int64_t j = kept; j < width; ++j) {
        const Array earlier = all_rows(slice(first + j + 1));
        const Orthogonalised next(earlier, apply(a_.matvec, basis(j), order_));
        projected(slice(j + 2), j) = next.parts(slice(first, {}));
        // Once the matrix keeps the space to itself, the search goes on in a new direction.
        basis(j + 1) =
            Orthogonalised(earlier, where(next.parts(-1) == 0, fresh(), next.direction)).direction;
        eval(basis, projected);
      }
      const auto [values, vectors] = linalg::eigh(projected(slice(width)), linalg::Triangle::Upper);
      const Array residuals = projected(width, width - 1) * vectors(-1);
      const std::vector<double> estimates = numbers_of(values);
      const std::vector<double> errors = numbers_of(abs(residuals));
      if (std::isnan(estimates[0]))
        fail<LinAlgError>("eigsh: the start is zero, or a product is not finite");
      floor_ = std::max(floor_, finfo(dtype_).eps * std::max(-estimates.front(), estimates.back()));

      std::int64_t wanted = k;
      if (bar != nullptr) {
        const auto passing =
            std::ranges::count_if(estimates, [&](double x) { return bar->is_passed_by(x); });
        was_passed = was_passed || passing > 0;
        // By Lanczos' relation, an eigenvector's part in this cycle's first vector is its part in
        // the next cycle's times this factor, which is greatest at an end of the bar.
        for (std::size_t end = 0; end < hidden.size() && !was_passed; ++end) {
          const Array terms =
              residuals * conjugated(vectors(kept)) * (1 / (bar->ends()[end] - values));
          hidden[end] *= abs(claret::sum(terms)).item<double>();
        }
        const double negligible = overlooked_share / std::sqrt(static_cast<double>(order_));
        if (!was_passed && hidden[0] < negligible && hidden[1] < negligible) return std::nullopt;
        const std::int64_t least = options_.which == Which::BothEnds ? 2 : 1;
        wanted = std::min({std::max<std::int64_t>(passing, least), k, width});
      }

      std::vector<std::int64_t> best = by_preference(estimates, options_.which);
      const bool has_converged =
          first + width == order_ ||
          std::all_of(best.begin(), best.begin() + wanted, [&](std::int64_t place) {
            const auto at = static_cast<std::size_t>(place);
            return errors[at] <= std::max(options_.tol * std::abs(estimates[at]), floor_);
          });
      kept = has_converged ? wanted : (wanted + width) / 2;
      best.resize(static_cast<std::size_t>(kept));
      std::ranges::sort(best);
      const Array chosen = to_device(best, queue_);
      const Array own = pick(values, chosen);
      const Array rows = claret::matmul(pick(vectors, chosen, 1).transpose(), basis(slice(width)));
      if (has_converged) return Found{numbers_of(own), own, rows};
      basis(slice(kept)) = rows;
      basis(kept) = basis(width);
      projected = pad(diag(own).astype(dtype_), 0, {width + 1 - kept, width - kept});
    }
    fail<LinAlgError>("eigsh: the iteration did not converge; allow more of them, or a larger ncv");
  }

  const Operator& a_;
  const EigshOptions& options_;
  std::int64_t order_;
  /// The vectors in a search space.
  std::int64_t width_;
  Queue queue_;
  DType dtype_;
  random::Generator generator_;
  /// A rounding of the largest eigenvalue that has been seen. No estimate can be more accurate.
  double floor_ = 0;
};

} // namespace

linalg::Eigenpairs eigsh(const Operator& a, Int k, const EigshOptions& options) {
  const Caller caller("eigsh");
  require_square(a);
  const std::int64_t order = a.shape[0];
  const std::int64_t width = std::min(
      options.ncv.value_or(std::max<std::int64_t>(2 * std::min(k.value, order) + 1, 20)), order);
  if (k.value < 1 || k.value >= width)
    fail<ValueError>("eigsh: k must be from 1 up and below both ncv and the order {}, not {}",
                     order, k.value);
  const Found found = Lanczos(a, width, options).find(k.value);
  return {found.values, found.rows.transpose().copy()};
}

} // namespace claret::sparse
