// Cholesky and LU factors of large matrices, and their linear systems.

#include "primitives/dense/blocks.hpp"

namespace claret::primitives::dense {
namespace {

constexpr const char* elimination_source =
#include "elimination.cl.inc"
    ;

Kernels elimination_kernels(Invocation& invocation, Type type, std::int64_t rows) {
  return {invocation, elimination_source, type, group_for_columns(rows)};
}

/// Turns the first columns of a Hermitian matrix into those of its factor, by halves.
void factor_hermitian(Invocation& invocation, const Blocks& blocks, const Matrices& a,
                      const Memory& record) {
  if (a.columns <= blocks.side()) {
    const Matrices top = a.first_rows(a.columns);
    try_plan_small(invocation, {{Routine::Cholesky}, {top}, {top}, record});
    blocks.substitute(top.conjugated(), top.diagonal(), Diagonal::Divide,
                      a.from(a.columns, 0).transposed());
    return;
  }
  const std::int64_t half = blocks.half_of(a.columns);
  factor_hermitian(invocation, blocks, a.first_columns(half), record);
  const Matrices done = a.from(half, 0).first_columns(half);
  blocks.subtract_product(a.from(half, half), done, done.first_rows(a.columns - half).adjoint());
  factor_hermitian(invocation, blocks, a.from(half, half), record);
}

/// A lower factor that is dropped need not follow the later swaps.
enum class Lower : std::uint8_t { Kept, Dropped };

/// Eliminates as many columns as there are pivots, a panel at a time. Any further columns are
/// carried along, so right sides that are placed there get their forward substitution too.
void factor(Invocation& invocation, const Blocks& blocks, const Matrices& a, const Matrices& pivots,
            Lower lower) {
  const Kernels kernels = elimination_kernels(invocation, a.type, a.rows);
  namespace sizes = tuning::dense;
  const bool is_wide = a.rows >= sizes::least_rows_of_wide_panel &&
                       invocation.traits.compute_units >= a.stack_size * sizes::wide_lu_panel;
  const std::int64_t most = std::min(is_wide ? sizes::wide_lu_panel : sizes::narrow_lu_panel,
                                     core::ceil_div(kernels.group(), 2));
  const Matrices finished = blocks.allocate(a.rows, std::min(most, pivots.rows));
  for (std::int64_t first = 0; first < pivots.rows; first += most) {
    const std::int64_t width = std::min(most, pivots.rows - first);
    const Matrices panel = a.from(first, first).first_columns(width);
    for (std::int64_t k = 0; k < width; k += kernels.leading_columns()) {
      const Matrices rest = panel.from(k, k);
      kernels.launch("eliminate", kernels.groups_for_columns(rest), rest,
                     finished.from(first + k, k), pivots, rest.rows, rest.columns,
                     std::min(kernels.leading_columns(), width - k), first + k);
    }
    const std::int64_t left = lower == Lower::Kept ? 0 : first;
    const std::int64_t columns = a.columns - left;
    kernels.launch("interchange", {a.stack_size * columns, width * (2 * width + a.rows / columns)},
                   a, finished, pivots, a.rows, columns, left, first, width);
    const Matrices upper = a.from(first, first + width).first_rows(width);
    blocks.substitute(panel.first_rows(width), {}, Diagonal::Ignore, upper);
    blocks.subtract_product(a.from(first + width, first + width), panel.from(width, 0), upper);
  }
}

} // namespace

void plan_cholesky(Invocation& invocation, const Problem& problem) {
  const Blocks blocks(invocation, problem);
  const Matrices& lower = problem.results[0];
  blocks.copy(problem.operands[0], lower, Form::Lower);
  factor_hermitian(invocation, blocks, lower, problem.record);
  blocks.copy(lower, lower, Form::Lower);
}

void plan_lu(Invocation& invocation, const Problem& problem) {
  const Blocks blocks(invocation, problem);
  const Matrices& a = problem.operands[0];
  const Matrices work = blocks.allocate(a.rows, a.columns);
  blocks.copy(a, work);
  factor(invocation, blocks, work, problem.results[1], Lower::Kept);
  blocks.copy(work, problem.results[0]);
}

void plan_trace_swaps(Invocation& invocation, const Problem& problem) {
  const Matrices& pivots = problem.operands[0];
  const Matrices& sources = problem.results[0];
  const Kernels kernels = elimination_kernels(invocation, Type::Float32, sources.rows);
  kernels.launch("trace_swaps", kernels.groups_for(sources.stack_size * sources.rows, pivots.rows),
                 pivots, sources, sources.stack_size, sources.rows, pivots.rows);
}

void plan_solve(Invocation& invocation, const Problem& problem) {
  const Blocks blocks(invocation, problem);
  const auto& [a, b] = problem.operands;
  const Matrices& x = problem.results[0];
  const Matrices work = blocks.allocate(a.rows, a.rows + x.columns);
  const Matrices square = work.first_columns(a.rows);
  const Matrices sides = work.from(0, a.rows);
  blocks.copy(a, square);
  blocks.copy(b, sides, b.memory ? Form::Full : Form::Identity);
  factor(invocation, blocks, work, blocks.allocate(a.rows, 1, Type::Int32), Lower::Dropped);
  const Matrices lower = square.reversed();
  blocks.substitute(lower, lower.diagonal(), Diagonal::Divide, sides.upside_down());
  blocks.copy(sides, x);
}

void plan_solve_triangular(Invocation& invocation, const Problem& problem) {
  const Blocks blocks(invocation, problem);
  const auto& [a, b] = problem.operands;
  const Diagonal use = problem.request.has_unit_diagonal ? Diagonal::Ignore : Diagonal::Divide;
  blocks.copy(b, problem.results[0]);
  blocks.substitute(a, a.diagonal(), use, problem.results[0]);
}

void plan_solve_banded(Invocation& invocation, const Problem& problem) {
  const Blocks blocks(invocation, problem);
  const auto& [diagonals, b] = problem.operands;
  const Matrices& x = problem.results[0];
  // Swapping rows widens the band above the diagonal by as much as lies below it.
  const std::int64_t lower = problem.request.lower_bands;
  const std::int64_t upper = diagonals.rows - 1;
  const Matrices band = blocks.zeros(lower + diagonals.rows, x.rows);
  blocks.copy(diagonals, band.from(lower, 0));
  blocks.copy(b, x);
  // With this skew, an item of the band has the same row and column as in the whole matrix.
  Matrices whole = band.from(upper, 0);
  whole.column_stride -= whole.row_stride;

  const Kernels kernels = elimination_kernels(invocation, x.type, upper + x.columns);
  const auto sweep = [&](const char* kernel, std::int64_t steps_per_row, const auto&... rest) {
    in_stretches(
        x.rows, kernels.most_steps() / steps_per_row, [&](std::int64_t begin, std::int64_t end) {
          kernels.launch(kernel, {x.stack_size, kernels.group() * (end - begin) * steps_per_row},
                         whole, x, x.rows, x.columns, upper, begin, end, rest...);
        });
  };
  const auto share_of = [&](std::int64_t columns) {
    return core::ceil_div(columns, kernels.group());
  };
  sweep("eliminate_band", (lower + 1) * (1 + share_of(upper + x.columns)), lower, problem.record);
  sweep("substitute_band", (upper + 1) * share_of(x.columns));
}

} // namespace claret::primitives::dense
