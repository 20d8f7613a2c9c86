// A few eigenvalues by Lanczos' method, which restarts from the best vectors that it has found.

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
  const Queue queue = options.v0 ? options.v0->queue() : options.queue.value_or(default_queue());
  const DType dtype = solved_as(a, zeros({}, bool_, queue));
  random::Generator generator(0, queue);
  const auto fresh = [&] { return generator.normal(0, 1, order).astype(dtype); };
  const Array start = options.v0 ? as_vector(*options.v0, order, dtype, "v0") : fresh();
  const double epsilon = finfo(dtype).eps;

  const Array basis = zeros({width + 1, order}, dtype, queue);
  Array projected = zeros({width + 1, width}, dtype, queue);
  basis(0) = start / claret::vector_norm(start);
  std::int64_t kept = 0;
  for (std::int64_t restart = 0; restart < options.maxiter.value_or(10 * order); ++restart) {
    for (std::int64_t j = kept; j < width; ++j) {
      const Orthogonalised next(basis(slice(j + 1)), apply(a.matvec, basis(j), order));
      projected(slice(j + 2), j) = next.parts;
      // Once the matrix keeps the space to itself, the search goes on in a new direction.
      basis(j + 1) =
          Orthogonalised(basis(slice(j + 1)), where(next.parts(-1) == 0, fresh(), next.direction))
              .direction;
      eval(basis, projected);
    }
    const auto [values, vectors] = linalg::eigh(projected(slice(width)), linalg::Triangle::Upper);
    const std::vector<double> estimates = numbers_of(values);
    const std::vector<double> errors = numbers_of(abs(projected(width, width - 1) * vectors(-1)));
    if (std::isnan(estimates[0]))
      fail<LinAlgError>("eigsh: the start is zero, or a product is not finite");
    std::vector<std::int64_t> best = by_preference(estimates, options.which);
    const double floor = epsilon * std::max(-estimates.front(), estimates.back());
    const bool has_converged =
        std::all_of(best.begin(), best.begin() + k.value, [&](std::int64_t place) {
          const auto at = static_cast<std::size_t>(place);
          return errors[at] <= std::max(options.tol * std::abs(estimates[at]), floor);
        });

    kept = has_converged ? k.value : (k.value + width) / 2;
    best.resize(static_cast<std::size_t>(kept));
    std::ranges::sort(best);
    const Array chosen = to_device(best, queue);
    const Array rows = claret::matmul(pick(vectors, chosen, 1).transpose(), basis(slice(width)));
    if (has_converged) return {pick(values, chosen), rows.transpose().copy()};
    basis(slice(kept)) = rows;
    basis(kept) = basis(width);
    projected = pad(diag(pick(values, chosen)).astype(dtype), 0, {width + 1 - kept, width - kept});
  }
  fail<LinAlgError>("eigsh: the iteration did not converge; allow more of them, or a larger ncv");
}

} // namespace claret::sparse
