// QR, eigenvalues, singular values and least squares for large matrices, by Householder's
// reflectors. All but QR reduce a matrix to two diagonals, solve that problem, and transform its
// vectors back.

#include "primitives/dense/tridiagonal.hpp"

namespace claret::primitives::dense {
namespace {

constexpr const char* reflection_source =
#include "reflection.cl.inc"
    ;
constexpr const char* panel_source =
#include "panel.cl.inc"
    ;
constexpr const char* hermitian_source =
#include "hermitian.cl.inc"
    ;

/// A unitary matrix Q, kept as a product of reflectors. Number k leaves the first k rows alone.
class Reflectors {
public:
  /// Q can be applied later only if its vectors are kept. Otherwise each overwrites the last.
  enum class Vectors : std::uint8_t { Kept, Dropped };

  Reflectors(Invocation& invocation, Blocks& blocks, std::int64_t rows, std::int64_t count,
             Vectors vectors = Vectors::Kept)
      : invocation_(invocation), blocks_(blocks),
        vectors_(vectors == Vectors::Kept ? blocks.zeros(rows, count)
                                          : blocks.allocate(rows, 1).repeated(count)),
        notes_(blocks.allocate(count, 2)),
        kernels_(invocation, reflection_source, vectors_.type, group_for_columns(rows),
                 {{"SUMS", sums}, {"APPLIES", applies}}) {}

  const Matrices& vectors() const { return vectors_; }
  Matrices taus() const { return notes_.column(0); }
  /// The one item that is left of each column that was cleared.
  Matrices betas() const { return notes_.column(1); }

  /// Makes reflector k from the first column of a block, and applies its adjoint to the others. The
  /// first column keeps its old items.
  void clear_column(std::int64_t k, const Matrices& block) {
    reflect(block.column(0), block.from(0, 1), vectors_.from(k, k), notes_.from(k, 0));
  }

  /// Overwrites the upper triangle of `a` with R.
  void triangularise(const Matrices& a) {
    if (parts_for(a.rows, a.stack_size) > 1) {
      by_panels(a, 1, [&](std::int64_t k, const Matrices& rest) { clear_column(k, rest); });
      return blocks_.copy(betas(), a.diagonal());
    }
    const Kernels kernels = summing_kernels(panel_source, tuning::dense::leading_columns);
    const std::int64_t most = kernels.leading_columns();
    const Matrices corners = blocks_.allocate(count(), most);
    by_panels(a, most, [&](std::int64_t k, const Matrices& rest) {
      kernels.launch("reflect_panel", kernels.groups_for_columns(rest), rest, vectors_.from(k, k),
                     taus().from(k, 0), corners.from(k, 0), rest.rows, rest.columns,
                     std::min(most, rest.columns));
    });
    kernels.launch("place_corners", kernels.groups_for(a.stack_size * count(), most), corners, a,
                   a.stack_size, count());
  }

  /// Leaves a Hermitian matrix with the diagonal of Q^H @ a @ Q, beside which lie the betas. Q has
  /// one row less, since it leaves the first alone.
  void tridiagonalise(const Matrices& a) {
    const std::int64_t across = tuning::dense::hermitian_columns;
    const Kernels kernels = summing_kernels(hermitian_source, across, {{"ACROSS", across}});
    const Matrices products = blocks_.zeros(a.rows, 2);
    // Before the first reflector, zeros stand for the last one.
    Matrices last_vector = products;
    Matrices last_tau = products;
    for (std::int64_t k = 0; k < a.rows; ++k) {
      const std::int64_t order = a.rows - k;
      const std::int64_t bundles = std::max<std::int64_t>(core::ceil_div(order - 1, across), 1);
      kernels.launch("reflect_hermitian", {a.stack_size * bundles, order * (across + 2)},
                     a.from(k, k), last_vector, last_tau, products.column(k % 2),
                     vectors_.from(k, k), notes_.from(k, 0), products.column(1 - k % 2), order);
      last_vector = vectors_.from(k, k);
      last_tau = taus().from(k, 0);
    }
  }

  /// Overwrites `a` with Q @ a. Less work is needed if `a` is the identity.
  void apply(const Matrices& a, bool is_identity = false) {
    apply_backwards(a, Factor::Plain, is_identity);
  }

  /// Overwrites `a` with conj(Q) @ a.
  void apply_conjugate(const Matrices& a) { apply_backwards(a, Factor::Conjugate, false); }

private:
  enum class Factor : std::uint8_t { Plain, Conjugate, Adjoint };

  static constexpr std::int64_t sums = 1;
  static constexpr std::int64_t applies = 2;

  std::int64_t count() const { return vectors_.columns; }

  /// Calls clear(k, rest of its panel) for every so many columns, and carries the others along.
  template <class Clear>
  void by_panels(const Matrices& a, std::int64_t stride, const Clear& clear) {
    for (std::int64_t first = 0; first < count(); first += blocks_.side()) {
      const std::int64_t end = std::min(first + blocks_.side(), count());
      for (std::int64_t k = first; k < end; k += stride) clear(k, a.first_columns(end).from(k, k));
      apply_panel(first, a.from(first, end), Factor::Adjoint);
    }
  }

  /// Their work-items add up a term for each of some columns and one more, in local memory.
  Kernels summing_kernels(const char* source, std::int64_t columns,
                          Kernels::Constants constants = {}) const {
    std::int64_t group = kernels_.group();
    const std::int64_t bytes_each = (columns + 1) * core::size_of(vectors_.type);
    while (group > 1 && 2 * group * bytes_each > invocation_.traits.local_memory_bytes) group /= 2;
    return {invocation_, source, vectors_.type, group, std::move(constants)};
  }

  /// Long columns are cut into parts, if the groups that have them cannot fill the device.
  std::int64_t parts_for(std::int64_t rows, std::int64_t groups) const {
    const std::int64_t wanted =
        invocation_.traits.compute_units * tuning::products::parts_per_unit / groups;
    return std::max<std::int64_t>(std::min(wanted, rows / tuning::dense::least_reflected_part), 1);
  }

  void reflect(const Matrices& x, const Matrices& a, const Matrices& vector,
               const Matrices& notes) {
    const std::int64_t group = kernels_.group();
    const std::int64_t sector = tuning::gpu::sector_bytes / core::size_of(a.type);
    const std::int64_t across = power_of_two(group * tuning::dense::loads_in_flight / x.rows,
                                             a.is_column_major() ? 1 : sector, group);
    const std::int64_t bundles = std::max<std::int64_t>(core::ceil_div(a.columns, across), 1);
    const std::int64_t parts = parts_for(x.rows, a.stack_size * bundles);
    const auto launch = [&](std::optional<Memory> partials, std::int64_t phases) {
      kernels_.launch("reflect", {a.stack_size * bundles * parts, across * x.rows / parts}, x, a,
                      vector, notes, partials, x.rows, a.columns, across, parts, phases);
    };
    if (parts == 1) return launch(no_buffer, sums | applies);
    const Memory partials = blocks_.temporary(a.stack_size * bundles * across * (parts + 1) * 2);
    launch(partials, sums);
    launch(partials, applies);
  }

  void apply_backwards(const Matrices& a, Factor factor, bool is_identity) {
    const std::int64_t side = blocks_.side();
    for (std::int64_t panel = core::ceil_div(count(), side); panel-- > 0;)
      apply_panel(panel * side, a.from(panel * side, is_identity ? panel * side : 0), factor);
  }

  /// Applies a panel of reflectors as a - V @ W. Each row of W is what its reflector takes after
  /// those before it have acted, so W solves a triangular system in V^H @ V.
  void apply_panel(std::int64_t first, const Matrices& a, Factor factor) {
    if (a.is_empty()) return;
    const std::int64_t width = std::min(blocks_.side(), count() - first);
    Matrices v = vectors_.from(first, first).first_columns(width);
    const Matrices own_taus = taus().from(first, 0).first_rows(width);
    Matrices gram =
        blocks_.product(v.adjoint(), v, blocks_.reserve(gram_room_, a.stack_size * width * width));
    if (factor == Factor::Conjugate) {
      v = v.conjugated();
      gram = gram.conjugated();
    }
    const Matrices w = blocks_.product(
        v.adjoint(), a, blocks_.reserve(share_room_, a.stack_size * width * a.columns));
    if (factor == Factor::Adjoint) {
      blocks_.substitute(gram.adjoint(), own_taus, Diagonal::Multiply, w);
    } else {
      blocks_.substitute(gram.reversed(), own_taus.upside_down(), Diagonal::Multiply,
                         w.upside_down());
    }
    blocks_.subtract_product(a, v, w);
  }

  Invocation& invocation_;
  Blocks& blocks_;
  Matrices vectors_;
  Matrices notes_;
  Kernels kernels_;
  std::optional<Memory> gram_room_;
  std::optional<Memory> share_room_;
};

/// Has LAPACK find the SVD of two diagonals, and copies its results into the corners of the
/// problem's own. Those are otherwise the identity.
void solve_bidiagonal(Invocation& invocation, const Blocks& blocks, const Problem& problem,
                      const Matrices& diagonal, const Matrices& beside, const Matrices& marks) {
  const std::int64_t order = diagonal.rows;
  Problem core{{Routine::BidiagonalSvd},
               {diagonal, beside},
               {blocks.allocate(order, 1, problem.results[0].type)},
               problem.record};
  // The host writes whole buffers, so it writes straight into the results only for a square matrix,
  // whose vectors fill them.
  const bool is_square = problem.operands[0].rows == order;
  for (const std::size_t k : {1U, 2U}) {
    if (problem.results[k].memory)
      core.results[k] = is_square ? problem.results[k] : blocks.allocate(order, order);
  }
  plan_on_host(invocation, core);
  blocks.restore_values(core.results[0], problem.results[0], marks);
  for (const std::size_t k : {1U, 2U}) {
    const Matrices& vectors = problem.results[k];
    if (!vectors.memory || is_square) continue;
    if (vectors.rows > order) blocks.set_identity(vectors);
    blocks.copy(core.results[k], vectors.corner(order, order));
  }
}

} // namespace

void plan_qr(Invocation& invocation, const Problem& problem) {
  Blocks blocks(invocation, problem);
  const Matrices& a = problem.operands[0];
  const auto& [r, second, taus] = problem.results;
  const Matrices work = blocks.allocate(a.rows, a.columns);
  const Matrices marks = blocks.copy_scaled(a, work, Form::Full, Blocks::Scaling::ByColumn);
  Reflectors q(invocation, blocks, a.rows, std::min(a.rows, a.columns));
  q.triangularise(work);
  blocks.restore(work, r, Form::Upper, marks);
  if (problem.request.routine == Routine::Reflectors) {
    blocks.copy(q.vectors(), second);
    blocks.copy(q.taus(), taus);
  } else if (second.memory) {
    blocks.set_identity(second);
    q.apply(second, true);
  }
}

void plan_eigh(Invocation& invocation, const Problem& problem) {
  Blocks blocks(invocation, problem);
  const std::int64_t order = problem.operands[0].rows;
  const Matrices work = blocks.allocate(order, order);
  const Matrices marks =
      blocks.copy_scaled(problem.operands[0], work, Form::Hermitian, Blocks::Scaling::ByMatrix);
  Reflectors q(invocation, blocks, order - 1, order - 1);
  q.tridiagonalise(work);
  const Matrices& values = problem.results[0];
  const Matrices& vectors = problem.results[1];
  solve_tridiagonal(invocation, blocks, {work.diagonal(), q.betas(), work.memory.value()}, values,
                    vectors);
  blocks.restore_values(values, values, marks);
  if (vectors.memory) q.apply(vectors.from(1, 0));
}

void plan_svd(Invocation& invocation, const Problem& problem) {
  Blocks blocks(invocation, problem);
  const Matrices& a = problem.operands[0];
  const std::int64_t order = a.columns;
  const auto& [values, u, vh] = problem.results;
  // U is not written until the reduction is over, so until then its memory serves for the work.
  Matrices work = u.memory ? u.reused_as(a.rows, order) : blocks.allocate(a.rows, order);
  const Matrices marks = blocks.copy_scaled(a, work, Form::Full, Blocks::Scaling::ByMatrix);
  std::optional<Reflectors> tall;
  if (a.rows >= tuning::dense::tall_ratio * order) {
    tall.emplace(invocation, blocks, a.rows, order).triangularise(work);
    work = work.first_rows(order);
    blocks.copy(work, work, Form::Upper);
  }
  Reflectors left(invocation, blocks, work.rows, order);
  Reflectors right(invocation, blocks, order - 1, order - 1);
  for (std::int64_t k = 0; k < order; ++k) {
    left.clear_column(k, work.from(k, k));
    if (k + 1 < order) right.clear_column(k, work.from(k, k + 1).transposed());
  }
  solve_bidiagonal(invocation, blocks, problem, left.betas(), right.betas(), marks);

  if (!u.memory) return;
  left.apply(u.corner(work.rows, std::min(work.rows, u.columns)));
  if (tall) tall->apply(u);
  right.apply(vh.transposed().from(1, 0));
}

void plan_least_squares(Invocation& invocation, const Problem& problem) {
  Blocks blocks(invocation, problem);
  const auto& [a, b] = problem.operands;
  const std::int64_t order = std::min(a.rows, a.columns);
  // With b beside a, the reflectors from the left act on it as they are made.
  const Matrices both = blocks.allocate(a.rows, a.columns + b.columns);
  const Matrices work = both.first_columns(a.columns);
  blocks.copy(a, work);
  blocks.copy(b, both.from(0, a.columns));

  // The second diagonal is above the main one, or below it for a wide matrix. The reflectors on its
  // side skip one item, and are one fewer.
  const bool is_wide = a.rows < a.columns;
  const std::int64_t down = is_wide ? 1 : 0;
  const std::int64_t across = 1 - down;
  Reflectors left(invocation, blocks, a.rows - down, order - down, Reflectors::Vectors::Dropped);
  Reflectors right(invocation, blocks, a.columns - across, order - across);
  const auto clear_column = [&](std::int64_t k) {
    if (k + down < order) left.clear_column(k, both.from(k + down, k));
  };
  const auto clear_row = [&](std::int64_t k) {
    if (k + across < order) right.clear_column(k, work.from(k, k + across).transposed());
  };
  for (std::int64_t k = 0; k < order; ++k) {
    if (is_wide) clear_row(k);
    clear_column(k);
    if (!is_wide) clear_row(k);
  }

  const Matrices diagonals = blocks.zeros(order, 2);
  const Matrices sides = blocks.allocate(order, b.columns);
  blocks.copy(left.betas(), diagonals.column(down).first_rows(order - down));
  blocks.copy(right.betas(), diagonals.column(across).first_rows(order - across));
  blocks.copy(both.from(0, a.columns), sides);
  const Request core{.routine = Routine::BidiagonalLeastSquares,
                     .is_upper = !is_wide,
                     .cutoff = problem.request.cutoff};
  plan_on_host(invocation, {core, {diagonals, sides}, problem.results, problem.record});
  right.apply_conjugate(problem.results[0].from(across, 0));
}

} // namespace claret::primitives::dense
