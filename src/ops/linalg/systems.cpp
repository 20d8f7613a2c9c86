// Linear systems and inverses.

#include "ops/linalg/stacks.hpp"
#include "plan/tuning.hpp"

namespace claret::linalg {

using namespace ops;

namespace {

using primitives::dense::Request;

/// The right sides as matrices, after checking that they suit systems with this many unknowns.
Array as_columns(const Array& a, const Array& b) {
  Array sides = b.ndim() == 1 ? expand_dims(b, -1) : b;
  if (b.ndim() == 0 || sides.shape(-2) != a.shape(-1)) {
    fail<ValueError>("solve: a matrix of shape {} needs a right side of {} rows, not shape {}",
                     a.shape(), a.shape(-1), b.shape());
  }
  return sides;
}

Array shaped_like_side(const Array& x, const Array& b) {
  return b.ndim() == 1 ? squeeze(x, -1) : x;
}

Array solve_columns(const Request& request, Array a, Array b) {
  const DType dtype = promote_types(as_decomposable(a).dtype(), as_decomposable(b).dtype());
  a = as(a, dtype);
  b = as(b, dtype);
  const std::int64_t order = b.shape(-2);
  const int rank = std::max(a.ndim(), b.ndim());
  a = atleast_nd(a, rank);
  b = atleast_nd(b, rank);
  Dims shared;
  for (int axis = 0; axis < rank - 2; ++axis) {
    if (a.shape(axis) == 1 && b.shape(axis) > 1) shared.push_back(axis);
  }
  const bool is_one_small =
      core::product(stack_shape_of(a)) == 1 && order <= plan::tuning::dense::most_side;
  if (shared.empty() || is_one_small || b.size() == 0)
    return run_routine(request, {a, b}, {{dtype, {order, b.shape(-1)}}})[0];

  // A matrix that serves several right sides is factored once, with all of them side by side.
  Dims places;
  for (std::int64_t k = std::ssize(shared); k > 0; --k) places.push_back(-k);
  const Array wide = moveaxis(b, shared, places);
  const std::size_t kept = rank_of(b) - 2 - shared.size();
  const Array columns = wide.reshape(core::joined(core::part(wide.shape(), 0, kept + 1), -1));
  const Array x =
      run_routine(request, {squeeze(a, shared), columns}, {{dtype, {order, columns.shape(-1)}}})[0];
  const Shape shape = core::joined(stack_shape_of(x), core::part(wide.shape(), kept, rank_of(b)));
  return moveaxis(x.reshape(shape), places, shared).copy();
}

/// A zero on the diagonal is an error unless it is `tolerated`.
Array substitute(const Array& a, const Array& sides, const TriangularOptions& options,
                 bool tolerated = true) {
  const bool is_plain = options.form == Form::Plain;
  return solve_columns({.routine = Routine::SolveTriangular,
                        .tolerates_singular = tolerated,
                        .is_upper = (options.triangle == Triangle::Upper) == is_plain,
                        .has_unit_diagonal = options.unit_diagonal},
                       is_plain                        ? a
                       : options.form == Form::Adjoint ? adjoint(a)
                                                       : matrix_transpose(a),
                       sides);
}

Array rows_at(const Array& a, const Array& positions) {
  const int rank = std::max(a.ndim(), positions.ndim() + 1);
  return take_along_axis(atleast_nd(a, rank), atleast_nd(expand_dims(positions, -1), rank), -2);
}

} // namespace

Array solve(const Array& a, const Array& b) {
  const Caller caller("solve");
  require_squares(a);
  return shaped_like_side(solve_columns({Routine::Solve}, a, as_columns(a, b)), b);
}

Array inv(const Array& a) {
  const Caller caller("inv");
  require_squares(a);
  const Array x = as_decomposable(a);
  return run_routine({Routine::Solve}, {x}, {{x.dtype(), {x.shape(-1), x.shape(-1)}}})[0];
}

Array solve_triangular(const Array& a, const Array& b, const TriangularOptions& options) {
  const Caller caller("solve_triangular");
  require_squares(a);
  return shaped_like_side(substitute(a, as_columns(a, b), options, false), b);
}

Array cho_solve(const Array& factor, const Array& b, Triangle triangle) {
  const Caller caller("cho_solve");
  require_squares(factor);
  const bool is_lower = triangle == Triangle::Lower;
  const Array y =
      substitute(factor, as_columns(factor, b), {triangle, is_lower ? Form::Plain : Form::Adjoint});
  return shaped_like_side(substitute(factor, y, {triangle, is_lower ? Form::Adjoint : Form::Plain}),
                          b);
}

Array lu_solve(const LuFactors& factors, const Array& b, Form form) {
  const Caller caller("lu_solve");
  const auto& [both, pivots] = factors;
  require_squares(both);
  require_integers(pivots, "the pivots");
  const std::int64_t order = both.shape(-1);
  if (pivots.ndim() == 0 || pivots.shape(-1) != order) {
    fail<ValueError>("lu_solve: factors of shape {} need {} pivots, not shape {}", both.shape(),
                     order, pivots.shape());
  }
  // Using the pivots as indices checks their range.
  const Array sources = sources_of_rows(take(arange(order, int32, both.queue()), pivots), order);
  const TriangularOptions lower{Triangle::Lower, form, true};
  const TriangularOptions upper{Triangle::Upper, form};
  const Array sides = as_columns(both, b);
  return shaped_like_side(
      form == Form::Plain
          ? substitute(both, substitute(both, rows_at(sides, sources), lower), upper)
          : rows_at(substitute(both, substitute(both, sides, upper), lower), argsort(sources, -1)),
      b);
}

Array solve_banded(Int lower, Int upper, const Array& diagonals, const Array& b) {
  const Caller caller("solve_banded");
  require_matrices(diagonals);
  if (lower.value < 0 || upper.value < 0 || diagonals.shape(-2) - 1 - lower.value != upper.value) {
    fail<ValueError>("solve_banded: shape {} does not have one row for the main diagonal, {} for "
                     "those below it and {} for those above it",
                     diagonals.shape(), lower.value, upper.value);
  }
  const Request request{.routine = Routine::SolveBanded, .lower_bands = lower.value};
  return shaped_like_side(solve_columns(request, diagonals, as_columns(diagonals, b)), b);
}

Array tensorsolve(const Array& a, const Array& b, const Dims& last_axes) {
  const Caller caller("tensorsolve");
  const Dims moved = axes_of(a, last_axes);
  const Array ordered = a.transpose(core::joined(other_axes(a, moved), moved));
  const Shape shape = core::part(ordered.shape(), std::min(rank_of(b), rank_of(a)), rank_of(a));
  const std::int64_t order = core::product(shape);
  if (order != b.size() || a.size() != order * order) {
    fail<LinAlgError>("tensorsolve: shapes {} and {} do not make a square system", ordered.shape(),
                      b.shape());
  }
  return solve(ordered.reshape(order, order), b.reshape(order)).reshape(shape);
}

Array tensorinv(const Array& a, Int row_axes) {
  const Caller caller("tensorinv");
  if (row_axes.value <= 0 || row_axes.value > a.ndim()) {
    fail<ValueError>("tensorinv: cannot take the first {} axes of shape {} as rows", row_axes.value,
                     a.shape());
  }
  const auto split = static_cast<std::size_t>(row_axes.value);
  const Shape rows = core::part(a.shape(), 0, split);
  const Shape columns = core::part(a.shape(), split, rank_of(a));
  return inv(a.reshape(core::product(rows), core::product(columns)))
      .reshape(core::joined(columns, rows));
}

} // namespace claret::linalg
