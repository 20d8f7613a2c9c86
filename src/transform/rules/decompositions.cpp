// The rules for linear systems and decompositions. Most give only the tangents, whose formulas are
// then transposed.

#include "ops/linalg/stacks.hpp"
#include "ops/manipulation/padding.hpp"
#include "transform/rules/rule.hpp"

#include <cmath>
#include <complex>

namespace claret::transform {
namespace {

using linalg::Triangle;
using ops::adjoint;
using ops::conjugated;
using ops::Part;
using ops::Routine;
using primitives::dense::Request;

Array solved(Request request, const Array& a, const Array& b) {
  request.tolerates_singular = true;
  return ops::run_routine(request, {a, b}, {{b.dtype(), {b.shape(-2), b.shape(-1)}}})[0];
}

Array lower_solved(const Array& lower, const Array& b) {
  return solved({Routine::SolveTriangular}, lower, b);
}

/// b times the inverse of an upper triangular matrix.
Array divided_by_upper(const Array& b, const Array& upper) {
  return adjoint(lower_solved(adjoint(upper), adjoint(b)));
}

Array identity_for(const Array& a) {
  return ops::identity_like(a, a.shape(-1), a.shape(-1));
}

/// The matrices with only these items on their diagonals.
Array on_diagonal(const Array& items) {
  return where(identity_for(items) != 0, expand_dims(items, -2), 0);
}

/// 1 / (values[j] - values[i]) in row i and column j, and 0 on the diagonal.
Array reciprocal_gaps(const Array& values) {
  return where(identity_for(values) != 0, 0,
               1 / (expand_dims(values, -2) - expand_dims(values, -1)));
}

/// The tangent of orthonormal columns, followed by that of the others that make them square. Those
/// are arbitrary, so a derivative that depends on them is NaN.
Array completed(const Array& tangent, std::int64_t columns) {
  if (columns == tangent.shape(-1)) return tangent;
  Shape shape = tangent.shape();
  shape.back() = columns - tangent.shape(-1);
  const Array unknown = ops::weigh(sum(tangent, {-2, -1}, keepdims), NAN);
  return concatenate({tangent, broadcast_to(unknown, shape)}, -1);
}

/// The matrix of a system, in the form that its request gives it.
class SystemMatrix {
public:
  explicit SystemMatrix(const Request& request) : request_(request) {}

  /// The product of such a matrix and some columns.
  Array times(const Array& a, const Array& x) const {
    if (!is_banded()) return matmul(used_part(a), x);
    Array total;
    for (std::int64_t row = 0; row < a.shape(-2); ++row)
      total = plus(total, shifted(expand_dims(a(ellipsis, row, slice()), -1) * x, offset(a, row)));
    return total;
  }

  /// g times the adjoint of x, in the form of `a`.
  Array outer(const Array& a, const Array& g, const Array& x) const {
    if (!is_banded()) return used_part(matmul(g, adjoint(x)));
    Arrays rows;
    for (std::int64_t row = 0; row < a.shape(-2); ++row)
      rows.push_back(sum(shifted(g, -offset(a, row)) * conjugated(x), -1));
    return stack(rows, -2);
  }

  Array solve_adjoint(const Array& a, const Array& g) const {
    Request flipped = request_;
    flipped.is_upper = request_.routine == Routine::SolveTriangular && !request_.is_upper;
    if (!is_banded()) return solved(flipped, adjoint(a), g);
    flipped.lower_bands = a.shape(-2) - 1 - request_.lower_bands;
    Arrays rows;
    for (std::int64_t row = a.shape(-2); row-- > 0;)
      rows.push_back(roll(a(ellipsis, row, slice()), offset(a, row), -1));
    return solved(flipped, conjugated(stack(rows, -2)), g);
  }

private:
  bool is_banded() const { return request_.routine == Routine::SolveBanded; }

  Array used_part(const Array& a) const {
    if (request_.routine != Routine::SolveTriangular) return a;
    const int skipped = request_.has_unit_diagonal ? 1 : 0;
    return request_.is_upper ? triu(a, skipped) : tril(a, -skipped);
  }

  /// How far below the main diagonal a row of the bands lies.
  std::int64_t offset(const Array& bands, std::int64_t row) const {
    return row + request_.lower_bands + 1 - bands.shape(-2);
  }

  /// The rows moved down, with zeros behind them.
  static Array shifted(const Array& x, std::int64_t distance) {
    const std::int64_t reach = std::abs(distance);
    return ops::pad_along(x, -2, reach, reach)(
        ellipsis, slice(reach - distance, reach - distance + x.shape(-2)), slice());
  }

  const Request& request_;
};

Rule system_rule(const Request& request) {
  return {.needs = Needs::First,
          .push =
              [&request](const Site& site, const Arrays& tangents) {
                const Array& x = site.results[0];
                Array side = tangents.size() > 1 ? tangents[1] : Array();
                if (is_bound(tangents[0]))
                  side = plus(side, -SystemMatrix(request).times(tangents[0], x));
                return Arrays{solved(request, site.operands[0], side)};
              },
          .pull =
              [&request](const Pull& pull) {
                const SystemMatrix matrix(request);
                const Array& a = pull.operands[0];
                const Array g = matrix.solve_adjoint(a, pull.cotangents[0]);
                pull.add(1, g);
                if (pull.wants(0)) pull.add(0, matrix.outer(a, -g, pull.results[0]));
              }};
}

/// The derivative of a determinant by each item. It exists for singular matrices too.
Array cofactors(const Array& a) {
  const auto turned = [&](int down, int across) { return roll(a, {down, across}, {-2, -1}); };
  switch (a.shape(-1)) {
    case 1: return ones_like(a);
    case 2: return turned(1, 1) * (2 * identity_for(a) - 1);
    case 3: return turned(1, 1) * turned(2, 2) - turned(1, 2) * turned(2, 1);
    default: break;
  }
  // A singular matrix is moved by a rounding error. Second derivatives there would be all error, so
  // the root, whose value is zero, makes them infinite.
  const Array fixed = stop_gradient(a);
  const double eps = finfo(a.dtype()).eps;
  const Array sizes = max(abs(fixed), -1);
  const Array moved = fixed + on_diagonal(4 * eps * where(sizes > 0, sizes, eps)) + sqrt(a - fixed);
  const Array regular = where(expand_dims(linalg::slogdet(fixed).sign == 0, {-2, -1}), moved, a);
  const Array inverse = solved({Routine::Solve}, regular, broadcast_to(identity_for(a), a.shape()));
  return expand_dims(linalg::det(regular), {-2, -1}) * matrix_transpose(inverse);
}

Arrays push_determinant(const Site& site, const Arrays& tangents) {
  return {sum(ops::weigh(tangents[0], cofactors(site.operands[0])), {-2, -1})};
}

Arrays push_cholesky(const Site& site, const Arrays& tangents) {
  const Array& lower = site.results[0];
  const Array inner = divided_by_upper(
      lower_solved(lower, linalg::as_hermitian(tangents[0], Triangle::Lower)), adjoint(lower));
  return {matmul(lower, tril(inner) - on_diagonal(linalg::diagonal(inner)) / 2)};
}

Arrays push_lu(const Site& site, const Arrays& tangents) {
  const Array& both = site.results[0];
  const std::int64_t rows = both.shape(-2);
  const std::int64_t columns = both.shape(-1);
  const std::int64_t inner = std::min(rows, columns);
  // Both factors are made square by a part of the identity.
  const Array lower = ops::pad_along(tril(both(ellipsis, slice(inner)), -1), -1, 0, rows - inner) +
                      ops::identity_like(both, rows, rows);
  const Array upper =
      ops::pad_along(triu(both(ellipsis, slice(inner), slice())), -2, 0, columns - inner) +
      on_diagonal(arange(columns, both.queue()) >= inner);
  const Array sources = expand_dims(ops::sources_of_rows(site.results[1], rows), -1);
  const Array x =
      divided_by_upper(lower_solved(lower, take_along_axis(tangents[0], sources, -2)), upper);
  return {matmul(lower, tril(x, -1)) + matmul(triu(x), upper), Array()};
}

Arrays push_qr(const Site& site, const Arrays& tangents) {
  const Array& change = tangents[0];
  const std::int64_t inner = std::min(change.shape(-2), change.shape(-1));
  const Array r = site.results[0](ellipsis, slice(inner), slice());
  const Array q = site.results[1](ellipsis, slice(inner));
  const Array x = divided_by_upper(change(ellipsis, slice(inner)), r(ellipsis, slice(inner)));
  const Array within = matmul(adjoint(q), x);
  const Array diagonal = linalg::diagonal(within);
  const Array turn =
      tril(within, -1) - adjoint(tril(within, -1)) + on_diagonal(diagonal - real(diagonal));
  const std::int64_t columns = site.results[1].shape(-1);
  return {
      ops::pad_along(triu(matmul(adjoint(q), change) - matmul(turn, r)), -2, 0, columns - inner),
      completed(matmul(q, turn - within) + x, columns)};
}

Arrays push_eigh(const Site& site, const Arrays& tangents) {
  const Array& vectors = site.results[1];
  const Array inner =
      matmul(adjoint(vectors), matmul(linalg::as_hermitian(tangents[0], Triangle::Lower), vectors));
  return {real(linalg::diagonal(inner)), matmul(vectors, inner * reciprocal_gaps(site.results[0]))};
}

Arrays push_eig(const Site& site, const Arrays& tangents) {
  const Array& vectors = site.results[1];
  const Array inner = solved({Routine::Solve}, vectors, matmul(tangents[0], vectors));
  const Array change = matmul(vectors, inner * reciprocal_gaps(site.results[0]));
  // Each vector keeps its length, and its largest item stays real.
  const Array largest = argmax(abs(vectors), -2, keepdims);
  const Array growth = real(sum(conj(vectors) * change, -2, keepdims));
  const Array turn =
      imag(take_along_axis(change, largest, -2) / take_along_axis(vectors, largest, -2));
  return {linalg::diagonal(inner), change - vectors * (growth + turn * std::complex(0.0, 1.0))};
}

Arrays push_svd(const Site& site, const Arrays& tangents) {
  const Array& values = site.results[0];
  const std::int64_t count = values.shape(-1);
  const Array u = site.results[1](ellipsis, slice(count));
  const Array v = adjoint(site.results[2](ellipsis, slice(count), slice()));
  const Array by_column = expand_dims(values, -2);
  const Array by_row = expand_dims(values, -1);
  const Array image = matmul(tangents[0], v);
  const Array inner = matmul(adjoint(u), image);
  const Array gaps = reciprocal_gaps(square(values));
  const Array diagonal = linalg::diagonal(inner);
  Array left = gaps * (inner * by_column + adjoint(inner * by_column));
  if (u.dtype().kind() == Kind::Complex)
    left = left + on_diagonal((diagonal - real(diagonal)) / values);
  left = matmul(u, left);
  Array right = matmul(v, gaps * (by_row * inner + adjoint(by_row * inner)));
  if (u.shape(-2) > count) left = left + (image - matmul(u, inner)) / by_column;
  if (v.shape(-2) > count)
    right = right + (matmul(adjoint(tangents[0]), u) - matmul(v, adjoint(inner))) / by_column;
  return {real(diagonal), completed(left, site.results[1].shape(-1)),
          adjoint(completed(right, site.results[2].shape(-2)))};
}

/// The results that the formulas need, for a routine that was asked for its first alone.
std::vector<Part> all_parts(Routine routine, const Array& a, const Part& first) {
  const std::int64_t rows = a.shape(-2);
  const std::int64_t columns = a.shape(-1);
  const std::int64_t inner = std::min(rows, columns);
  if (routine == Routine::Eig) return {first, {first.dtype, {rows, rows}}};
  if (routine != Routine::Svd) return {first, {a.dtype(), {rows, inner}}};
  return {first, {a.dtype(), {rows, inner}}, {a.dtype(), {inner, columns}}};
}

Rule derivative_of(const Request& request, const std::vector<Part>& parts) {
  const auto with_vectors = [&](Arrays (*push)(const Site&, const Arrays&)) -> Rule {
    if (parts.size() > 1) return {.needs = Needs::None, .push = push};
    return {.equivalent = [&request, &parts](const Arrays& operands) {
      return Arrays{ops::run_routine(request, operands,
                                     all_parts(request.routine, operands[0], parts[0]))[0]};
    }};
  };
  switch (request.routine) {
    case Routine::Solve:
    case Routine::SolveTriangular:
    case Routine::SolveBanded: return system_rule(request);
    case Routine::Cholesky: return {.needs = Needs::None, .push = push_cholesky};
    case Routine::Lu: return {.needs = Needs::None, .push = push_lu};
    case Routine::Qr: return with_vectors(push_qr);
    case Routine::Eigh: return with_vectors(push_eigh);
    case Routine::Eig: return with_vectors(push_eig);
    case Routine::Svd: return with_vectors(push_svd);
    default: return {};
  }
}

Rule routine_rule(const Request& request, const Arrays& /*operands*/,
                  const std::vector<Part>& parts) {
  Rule rule = derivative_of(request, parts);
  rule.batch = apply_aligned;
  return rule;
}

/// It holds wherever the rank does not change, even where singular values repeat. No matrix in it
/// is square on the longer side of `a`.
Arrays push_pseudo_inverse(const Site& site, const Arrays& tangents) {
  const Array& a = site.operands[0];
  const Array& p = site.results[0];
  if (!is_bound(tangents[0])) return {Array()};
  if (a.shape(-2) < a.shape(-1)) {
    const Site flipped{site.operation, {adjoint(a)}, {adjoint(p)}};
    return {adjoint(push_pseudo_inverse(flipped, {adjoint(tangents[0])})[0])};
  }
  const Array change = adjoint(tangents[0]);
  const Array left = matmul(matmul(p, adjoint(p)), change);
  const Array right = matmul(matmul(change, adjoint(p)), p);
  return {left + right - matmul(matmul(left, a) + matmul(p, tangents[0]), p) -
          matmul(matmul(p, a), right)};
}

Rule least_squares_rule(const Array& /*a*/, const Array& /*b*/, double cutoff) {
  return {.equivalent = [cutoff](const Arrays& operands) {
    const Array& a = operands[0];
    return Arrays{matmul(ops::pseudo_inverse(a, cutoff, true), operands[1]), linalg::svdvals(a),
                  Array()};
  }};
}

} // namespace

void add_decomposition_rules(Rulebook& book) {
  book.add(ops::run_routine, routine_rule);
  book.add_fixed(
      ops::pseudo_inverse,
      {.needs = Needs::First, .push = push_pseudo_inverse, .batch = [](const Batch& batch) {
         return batch.operands.size() == 1 ? apply_spread(batch) : Arrays();
       }});
  book.add_fixed(linalg::det,
                 {.needs_results = false, .push = push_determinant, .batch = apply_spread});
  book.add(ops::solve_least_squares, least_squares_rule);
}

} // namespace claret::transform
