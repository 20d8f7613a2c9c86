// The node of a routine, and the choice of where it runs. One node holds all the results, and the
// arrays are views of it. A kernel reports an unfit matrix in a fault record.

#include "core/assert.hpp"
#include "core/error.hpp"
#include "execute/faults.hpp"
#include "primitives/dense/problem.hpp"

#include <bit>

namespace claret::primitives::dense {
namespace {

bool runs_on_host(const plan::Traits& traits, Routine routine) {
  return routine == Routine::Eig || traits.host_blas || !traits.gpu_schedule;
}

bool can_fail(const Request& request) {
  switch (request.routine) {
    case Routine::Lu:
    case Routine::TraceSwaps:
    case Routine::Qr:
    case Routine::Reflectors: return false;
    default: return !request.tolerates_singular && !request.has_unit_diagonal;
  }
}

/// The results of a stack, one after another in one buffer.
struct Packing {
  Packing(const std::vector<Result>& results, std::int64_t stack_size) {
    for (const auto& [type, rows, columns] : results) {
      core::Layout& layout = layouts.emplace_back(core::Layout::dense({stack_size, rows, columns}));
      const std::int64_t start = core::ceil_div(bytes, tuning::dense::alignment);
      layout.offset = start * tuning::dense::alignment / core::size_of(type);
      bytes = (layout.offset + layout.size()) * core::size_of(type);
    }
  }

  std::vector<core::Layout> layouts;
  std::int64_t bytes = 0;
};

/// Uses views to halve the cases that the algorithms must handle.
void standardise(Problem& problem) {
  auto& [a, b] = problem.operands;
  auto& [first, second, third] = problem.results;
  if (problem.request.is_upper) {
    a = a.reversed();
    b = b.upside_down();
    first = first.upside_down();
  } else if (problem.request.routine == Routine::Svd && a.rows < a.columns) {
    a = a.transposed();
    second = std::exchange(third, second.transposed()).transposed();
  }
}

void plan_blocked(Invocation& invocation, const Problem& problem) {
  switch (problem.request.routine) {
    case Routine::Cholesky: return plan_cholesky(invocation, problem);
    case Routine::Lu: return plan_lu(invocation, problem);
    case Routine::TraceSwaps: return plan_trace_swaps(invocation, problem);
    case Routine::Solve: return plan_solve(invocation, problem);
    case Routine::SolveTriangular: return plan_solve_triangular(invocation, problem);
    case Routine::SolveBanded: return plan_solve_banded(invocation, problem);
    case Routine::Qr:
    case Routine::Reflectors: return plan_qr(invocation, problem);
    case Routine::Eigh: return plan_eigh(invocation, problem);
    case Routine::Svd: return plan_svd(invocation, problem);
    case Routine::LeastSquares: return plan_least_squares(invocation, problem);
    default: CLARET_ASSERT(false);
  }
}

class DenseRoutine : public plan::Primitive {
public:
  DenseRoutine(const Request& request, std::vector<Result> results)
      : request_(request), results_(std::move(results)) {}

  Dims settings() const override {
    Dims settings{int(request_.routine),  int(request_.tolerates_singular),
                  int(request_.is_upper), int(request_.has_unit_diagonal),
                  request_.lower_bands,   std::bit_cast<std::int64_t>(request_.cutoff)};
    for (std::size_t k = 0; k < Problem().results.size(); ++k) {
      settings.push_back(k < results_.size() ? results_[k].rows : 0);
      settings.push_back(k < results_.size() ? results_[k].columns : 0);
    }
    return settings;
  }

  Use use_of(std::size_t /*operand*/) const override { return Use::Stored; }

  void plan(Invocation& invocation) const override {
    Problem problem{request_, {}, {}, scratch(invocation, 1, Type::Int32)};
    if (can_fail(request_)) invocation.step.fault_record = problem.record.slot;
    for (std::size_t k = 0; k < invocation.inputs.size(); ++k) {
      const plan::Input& input = invocation.inputs[k];
      problem.operands[k] = Matrices::of(input.memory.value(), input.type, input.layout);
    }
    const Packing packing(results_, problem.operands[0].stack_size);
    for (std::size_t k = 0; k < results_.size(); ++k) {
      problem.results[k] =
          Matrices::of(invocation.output.value(), results_[k].type, packing.layouts[k]);
    }
    standardise(problem);
    if (runs_on_host(invocation.traits, request_.routine)) return plan_on_host(invocation, problem);
    if (!try_plan_small(invocation, problem)) plan_blocked(invocation, problem);
  }

private:
  Request request_;
  std::vector<Result> results_;
};

/// Refuses a problem that needs LAPACK, if that is missing or its 32-bit sizes could overflow.
void check_host_needs(const Site& site, Routine routine, const Value& a,
                      const std::vector<Result>& results) {
  const plan::Traits& traits = site.engine.traits();
  const std::int64_t rows = a.shape()[1];
  const std::int64_t columns = a.shape()[2];
  const bool is_spectral =
      routine == Routine::Eigh || routine == Routine::Svd || routine == Routine::LeastSquares;
  const bool is_all_on_host = runs_on_host(traits, routine);
  const bool has_core_on_host =
      routine == Routine::LeastSquares ||
      (routine == Routine::Svd && std::max(rows, columns) > small_side(traits, a.type));
  if (is_all_on_host || has_core_on_host) require_lapack(site.name);
  if (is_spectral && std::min(rows, columns) > tuning::dense::most_spectral_order) {
    core::fail<ValueError>("{}: a matrix of shape ({}, {}) has more than the limit of {} values",
                           site.name, rows, columns, tuning::dense::most_spectral_order);
  }
  std::int64_t items = rows * columns;
  for (const Result& result : results) items = std::max(items, result.rows * result.columns);
  if (is_all_on_host && items > INT32_MAX) {
    core::fail<ValueError>("{}: needs a matrix of {} items, but LAPACK takes fewer than 2^31",
                           site.name, items);
  }
}

} // namespace

std::vector<Value> run(const Site& site, const Request& request, std::vector<Value> operands,
                       const std::vector<Result>& results) {
  check_host_needs(site, request.routine, operands.front(), results);
  for (Value& operand : operands) {
    operand = strided_operand(site, std::move(operand));
    operand.node->is_consumed = true;
  }
  const Packing packing(results, operands.front().shape()[0]);
  // The node takes the type of the last result, which so ends it exactly.
  const Type type = results.back().type;
  const Shape shape =
      results.size() == 1 ? packing.layouts[0].shape : Shape{packing.bytes / core::size_of(type)};
  const graph::NodePtr node = graph::make_primitive(
      site.name, std::make_shared<DenseRoutine>(request, results), type, shape, operands);
  operands.clear();
  node->unchecked = can_fail(request);
  execute::check_now(site.engine, node);

  std::vector<Value> values;
  values.reserve(results.size());
  for (std::size_t k = 0; k < results.size(); ++k)
    values.push_back({node, packing.layouts[k], results[k].type});
  return values;
}

} // namespace claret::primitives::dense
