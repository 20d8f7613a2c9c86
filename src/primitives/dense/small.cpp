// Stacks of matrices that fit in local memory. Each takes one launch.

#include "primitives/dense/kernels.hpp"
#include "primitives/dense/problem.hpp"

namespace claret::primitives::dense {
namespace {

constexpr const char* small_systems_source =
#include "small_systems.cl.inc"
    ;
constexpr const char* small_spectra_source =
#include "small_spectra.cl.inc"
    ;

/// No kernel needs more local memory for a team than two padded matrices and two vectors.
std::int64_t team_bytes(std::int64_t side, Type type) {
  return 2 * side * (side + 2) * core::size_of(type);
}

/// Launches a kernel with a team of work-items for each task.
class Teams {
public:
  /// Each work-item goes through a whole matrix about `passes` times.
  Teams(Invocation& invocation, const char* source, const Matrices& a, std::int64_t passes)
      : passes_(passes), side_(power_of_two(std::max(a.rows, a.columns), tuning::dense::least_side,
                                            small_side(invocation.traits, a.type))),
        kernels_(invocation, source, a.type, side_ * teams_in_group(invocation.traits, a.type),
                 {{"SIDE", side_}, {"MOST_SWEEPS", tuning::dense::most_sweeps}}) {}

  std::int64_t side() const { return side_; }

  template <class... Args>
  void launch(const char* kernel, std::int64_t tasks, const Args&... args) const {
    kernels_.launch(kernel, kernels_.groups_for(tasks * side_, passes_ * side_ * side_), args...);
  }

private:
  std::int64_t teams_in_group(const plan::Traits& traits, Type type) const {
    const std::int64_t room = std::min(tuning::dense::team_room, traits.local_memory_bytes - 1);
    std::int64_t teams = 1;
    while (2 * teams * team_bytes(side_, type) <= room) teams *= 2;
    return teams;
  }

  std::int64_t passes_;
  std::int64_t side_;
  Kernels kernels_;
};

} // namespace

std::int64_t small_side(const plan::Traits& traits, Type type) {
  std::int64_t side = std::min(tuning::dense::most_side, group_size(traits));
  while (side > 2 && team_bytes(side, type) >= traits.local_memory_bytes) side /= 2;
  return side;
}

bool try_plan_small(Invocation& invocation, const Problem& problem) {
  const auto& [a, b] = problem.operands;
  const auto& [first, second, third] = problem.results;
  if (std::max(a.rows, a.columns) > small_side(invocation.traits, a.type)) return false;
  const Teams systems(invocation, small_systems_source, a, 1);
  const Teams spectra(invocation, small_spectra_source, a, tuning::dense::most_sweeps);
  const Routine routine = problem.request.routine;
  switch (routine) {
    case Routine::Cholesky:
      systems.launch("small_cholesky", a.stack_size, a, first, problem.record, a.stack_size,
                     a.rows);
      return true;
    case Routine::Lu:
      systems.launch("small_lu", a.stack_size, a, first, second, a.stack_size, a.rows, a.columns);
      return true;
    case Routine::Solve:
    case Routine::SolveTriangular:
      systems.launch("small_solve", a.stack_size * core::ceil_div(first.columns, systems.side()), a,
                     b, first, problem.record, a.stack_size, a.rows, first.columns,
                     routine == Routine::SolveTriangular, problem.request.has_unit_diagonal);
      return true;
    case Routine::Qr:
      spectra.launch("small_qr", a.stack_size, a, first, second, a.stack_size, a.rows, a.columns,
                     first.rows);
      return true;
    case Routine::Eigh:
      spectra.launch("small_eigh", a.stack_size, a, first, second, problem.record, a.stack_size,
                     a.rows);
      return true;
    case Routine::Svd:
      spectra.launch("small_svd", a.stack_size, a, first, second, third, problem.record,
                     a.stack_size, a.rows, a.columns, second.columns);
      return true;
    default: return false;
  }
}

} // namespace claret::primitives::dense
