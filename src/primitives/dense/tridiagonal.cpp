#include "primitives/dense/tridiagonal.hpp"

namespace claret::primitives::dense {
namespace {

constexpr const char* tridiagonal_source =
#include "tridiagonal.cl.inc"
    ;

/// The columns of the two tables that the kernels keep their state in.
constexpr std::int64_t number_columns = 8;
constexpr std::int64_t count_columns = 7;

/// Multiplies the blocks of this width along the diagonals. A launch has one stack, which runs
/// either through the matrices or along one diagonal, whichever leaves fewer launches.
void multiply_blocks(const Blocks& blocks, const Matrices& target, const Matrices& left,
                     const Matrices& right, std::int64_t width) {
  const auto multiply = [&](const auto& view) {
    blocks.assign_product(view(target), view(left), view(right));
  };
  const std::int64_t whole = target.rows / width;
  const bool runs_along = target.stack_size < whole;
  for (std::int64_t matrix = 0; runs_along && matrix < target.stack_size; ++matrix) {
    multiply([&](const Matrices& a) {
      Matrices view = a.corner(width, width);
      view.offset += matrix * a.stack_stride;
      view.stack_size = whole;
      view.stack_stride = width * (a.row_stride + a.column_stride);
      return view;
    });
  }
  for (std::int64_t start = runs_along ? whole * width : 0; start < target.rows; start += width) {
    const std::int64_t size = std::min(width, target.rows - start);
    multiply([&](const Matrices& a) { return a.from(start, start).corner(size, size); });
  }
}

} // namespace

void solve_tridiagonal(Invocation& invocation, const Blocks& blocks, const Tridiagonal& matrix,
                       const Matrices& values, const Matrices& vectors) {
  const std::int64_t order = values.rows;
  const Matrices numbers = blocks.allocate(order, number_columns, values.type);
  const Matrices counts = blocks.zeros(order, count_columns, Type::Int32);
  const std::int64_t team = std::min(tuning::dense::root_team, group_size(invocation.traits));
  const Kernels kernels(invocation, tridiagonal_source, matrix.diagonal.type,
                        tuning::dense::short_group, {{"TEAM", team}});
  const std::int64_t stack_size = values.stack_size;
  const std::int64_t rows = stack_size * order;
  const std::int64_t bisections = 8 * core::size_of(values.type);

  // The vectors of each level's blocks lie along the diagonal of these two in turn, among zeros.
  Matrices basis = blocks.zeros(order, order, values.type).transposed();
  Matrices next = blocks.zeros(order, order, values.type).transposed();
  const Matrices mixture = Matrices::of(matrix.spare, values.type, basis.layout());
  kernels.launch("tear", kernels.groups_for(rows, 1), matrix.diagonal, matrix.beside, basis,
                 numbers, counts, stack_size, order);
  for (std::int64_t width = 2; width < 2 * order; width *= 2) {
    const Groups groups = kernels.groups_for(rows, width);
    kernels.launch("sort_poles", groups, basis, numbers, counts, stack_size, order, width);
    kernels.launch("deflate", groups, numbers, counts, stack_size, order, width);
    kernels.launch("find_roots", {groups.count * team, groups.steps * bisections / team}, numbers,
                   counts, stack_size, order, width);
    kernels.launch("refit_weights", groups, numbers, counts, stack_size, order, width);
    kernels.launch("make_mixture", groups, mixture, numbers, counts, stack_size, order, width);
    multiply_blocks(blocks, next, basis, mixture, width);
    std::swap(basis, next);
  }
  kernels.launch("sort_results", kernels.groups_for(rows, order), basis, values, vectors, numbers,
                 counts, stack_size, order);
}

} // namespace claret::primitives::dense
