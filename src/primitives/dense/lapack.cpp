// The routines as calls of the LAPACK in OpenBLAS, one for each matrix of the stack.

#include "core/error.hpp"
#include "primitives/dense/lapack_call.hpp"
#include "primitives/dense/problem.hpp"
#include "primitives/host_library.hpp"
#include "runtime/stream.hpp"

#include <cmath>
#include <map>
#include <numeric>

namespace claret::primitives::dense {
namespace {

using graph::Failure;
using Mappings = std::map<plan::Slot, Mapping>;

template <class To, class From>
To converted(const From& item) {
  if constexpr (is_complex<From> && !is_complex<To>) {
    return item.real();
  } else {
    return To(item);
  }
}

/// Solves a problem whose operands have items of type T.
template <class T>
class HostSolver {
public:
  HostSolver(const Problem& problem, const Mappings& mappings)
      : problem_(problem), mappings_(mappings), input_(problem.operands[0]),
        sides_(problem.operands[1]), first_(problem.results[0]), second_(problem.results[1]),
        third_(problem.results[2]), m_(input_.rows), n_(input_.columns) {}

  Failure solve() {
    switch (problem_.request.routine) {
      case Routine::Cholesky: cholesky(); break;
      case Routine::Lu: lu(); break;
      case Routine::TraceSwaps: trace_swaps(); break;
      case Routine::Solve:
      case Routine::SolveTriangular: solve_dense(); break;
      case Routine::SolveBanded: solve_banded(); break;
      case Routine::Qr:
      case Routine::Reflectors: qr(); break;
      case Routine::Eigh: eigh(); break;
      case Routine::Svd: svd(); break;
      case Routine::Eig: eig(); break;
      case Routine::LeastSquares: least_squares(); break;
      case Routine::BidiagonalSvd: bidiagonal_svd(); break;
      case Routine::BidiagonalLeastSquares: bidiagonal_least_squares(); break;
    }
    return failure_;
  }

private:
  using Real = RealOf<T>;
  using Complex = std::complex<Real>;
  using Matrix = HostMatrix<T>;

  template <class Item = T>
  static LapackRoutine<Item> routine(const char* real_name, const char* complex_name = nullptr) {
    return {openblas(), is_complex<Item> && complex_name != nullptr ? complex_name : real_name};
  }

  /// Moves on to the next matrix of the stack, if there is one.
  bool next() { return ++matrix_ < input_.stack_size; }

  /// Returns whether all is well.
  bool require(bool holds, Failure failure) {
    if (!holds) failure_ = std::max(failure_, failure);
    return holds;
  }

  /// Calls visit(item, i, j) for the items of the current matrix, a tile at a time so that a
  /// transposition stays in the cache. There are none if the matrices were left out.
  template <class Item, class Visit>
  void for_items(const Matrices& a, const Visit& visit) const {
    if (!a.memory) return;
    constexpr std::int64_t tile = tuning::dense::copied_side;
    Item* const items =
        mappings_.at(a.memory->slot).template items<Item>() + (a.offset + matrix_ * a.stack_stride);
    for (std::int64_t top = 0; top < a.rows; top += tile) {
      for (std::int64_t left = 0; left < a.columns; left += tile) {
        for (std::int64_t j = left; j < std::min(left + tile, a.columns); ++j) {
          for (std::int64_t i = top; i < std::min(top + tile, a.rows); ++i)
            visit(items[i * a.row_stride + j * a.column_stride], i, j);
        }
      }
    }
  }

  template <class Item = T, class Own>
  void load(const HostMatrix<Own>& to, const Matrices& from) const {
    for_items<Item>(from, [&](Item item, auto i, auto j) { to(i, j) = converted<Own>(item); });
  }

  /// `item` is a matrix, or another function of the row and the column.
  template <class Item = T, class Source>
  void store(const Matrices& to, const Source& item) const {
    for_items<Item>(to, [&](Item& own, auto i, auto j) { own = converted<Item>(item(i, j)); });
  }

  void cholesky() {
    const auto potrf = routine("potrf");
    for (const Matrix a(input_); next();) {
      load(a, input_);
      require(potrf('L', n_, a, n_) == 0, Failure::NotPositive);
      store(first_, [&](auto i, auto j) { return i >= j ? a(i, j) : T(); });
    }
  }

  void lu() {
    const auto getrf = routine("getrf");
    const HostArray<int> pivots(second_.rows);
    for (const Matrix a(input_); next();) {
      load(a, input_);
      getrf(m_, n_, a, m_, pivots);
      store(first_, a);
      store<int>(second_, [&](auto i, auto /*j*/) { return pivots[i] - 1; });
    }
  }

  void trace_swaps() {
    const HostMatrix<int> pivots(input_);
    for (const HostMatrix<int> sources(first_); next();) {
      load<int>(pivots, input_);
      std::iota(sources.data(), sources.data() + sources.rows, 0);
      for (std::int64_t k = 0; k < pivots.rows; ++k) std::swap(sources[k], sources[pivots[k]]);
      store<int>(first_, sources);
    }
  }

  /// `call` overwrites the right sides with the solution, and returns LAPACK's info.
  template <class Call>
  void solve_with(const Matrix& x, const Call& call) {
    load(x, sides_);
    if (!sides_.memory) {
      x.fill(0);
      for (std::int64_t k = 0; k < x.rows; ++k) x(k, k) = 1;
    }
    if (!require(call() == 0, Failure::Singular)) x.fill_with_nan();
    store(first_, x);
  }

  void solve_dense() {
    const auto gesv = routine("gesv");
    const auto trtrs = routine("trtrs");
    const char diagonal = problem_.request.has_unit_diagonal ? 'U' : 'N';
    const HostArray<int> pivots(n_);
    for (const Matrix a(input_), x(first_); next();) {
      load(a, input_);
      solve_with(x, [&] {
        return problem_.request.routine == Routine::Solve
                   ? gesv(n_, x.columns, a, n_, pivots, x, n_)
                   : trtrs('L', 'N', diagonal, n_, x.columns, a, n_, x, n_);
      });
    }
  }

  void solve_banded() {
    const auto gbsv = routine("gbsv");
    const std::int64_t lower = problem_.request.lower_bands;
    const HostArray<int> pivots(n_);
    for (const Matrix band(lower + m_, n_), x(first_); next();) {
      for_items<T>(input_, [&](T item, auto i, auto j) { band(lower + i, j) = item; });
      solve_with(x, [&] {
        return gbsv(n_, lower, m_ - lower - 1, x.columns, band, band.rows, pivots, x, n_);
      });
    }
  }

  void qr() {
    const auto geqrf = routine("geqrf");
    const auto orgqr = routine("orgqr", "ungqr");
    const std::int64_t count = std::min(m_, n_);
    const std::int64_t q_columns = second_.columns;
    Workspace<T> work;
    Workspace<T> q_work;
    for (const Matrix a(m_, std::max(n_, q_columns)), taus(count, 1); next();) {
      load(a, input_);
      with_workspaces([&] { return geqrf(m_, n_, a, m_, taus, work, work.length); }, work);
      store(first_, [&](auto i, auto j) { return i <= j ? a(i, j) : T(); });
      if (problem_.request.routine == Routine::Qr && second_.memory) {
        with_workspaces(
            [&] { return orgqr(m_, q_columns, count, a, m_, taus, q_work, q_work.length); },
            q_work);
      }
      store(second_, a);
      store(third_, taus);
    }
  }

  /// A matrix that is not finite gives NaNs.
  void eigh() {
    const auto syevd = routine("syevd", "heevd");
    const char job = second_.memory ? 'V' : 'N';
    const Matrix a(input_);
    const HostMatrix<Real> values(first_);
    Workspace<T> work;
    Workspace<Real> reals;
    Workspace<int> ints;
    const auto call = [&] {
      if constexpr (is_complex<T>) {
        return syevd(job, 'L', n_, a, n_, values, work, work.length, reals, reals.length, ints,
                     ints.length);
      } else {
        return syevd(job, 'L', n_, a, n_, values, work, work.length, ints, ints.length);
      }
    };
    while (next()) {
      for_items<T>(input_, [&](T item, auto i, auto j) {
        a(i, j) = i > j ? item : T(i == j ? std::real(item) : 0);
      });
      if (a.is_finite()) {
        require(with_workspaces(call, work, reals, ints) == 0, Failure::NotConverged);
      } else {
        values.fill_with_nan();
        a.fill_with_nan();
      }
      store<Real>(first_, values);
      store(second_, a);
    }
  }

  void svd() {
    const auto gesdd = routine("gesdd");
    const char job = !second_.memory ? 'N' : second_.columns > n_ ? 'A' : 'S';
    const Matrix a(input_);
    const Matrix u(second_);
    const Matrix vh(third_);
    const HostMatrix<Real> values(first_);
    // LAPACK has no query for these two, and documents their sizes instead.
    const HostArray<int> ints(8 * n_);
    const std::int64_t reals_each = job == 'N' ? 7 : std::max(5 * n_ + 7, 2 * (m_ + n_) + 1);
    const HostArray<Real> reals(is_complex<T> ? reals_each * n_ : 0);
    Workspace<T> work;
    const auto call = [&] {
      if constexpr (is_complex<T>) {
        return gesdd(job, m_, n_, a, m_, values, u, m_, vh, n_, work, work.length, reals, ints);
      } else {
        return gesdd(job, m_, n_, a, m_, values, u, m_, vh, n_, work, work.length, ints);
      }
    };
    while (next()) {
      load(a, input_);
      if (!require(a.is_finite(), Failure::NotFinite)) return;
      require(with_workspaces(call, work) == 0, Failure::NotConverged);
      store<Real>(first_, values);
      store(second_, u);
      store(third_, vh);
    }
  }

  void eig() {
    const auto geev = routine("geev");
    const char job = second_.memory ? 'V' : 'N';
    const Matrix a(input_);
    const Matrix values(first_);
    const Matrix vectors(second_);
    // A real routine puts the imaginary parts of the values here, and a complex one works in it.
    const HostArray<Real> extra(2 * n_);
    Workspace<T> work;
    const auto call = [&] {
      if constexpr (is_complex<T>) {
        return geev('N', job, n_, a, n_, values, vectors, n_, vectors, n_, work, work.length,
                    extra);
      } else {
        return geev('N', job, n_, a, n_, values, extra, vectors, n_, vectors, n_, work,
                    work.length);
      }
    };
    while (next()) {
      load(a, input_);
      if (!require(a.is_finite(), Failure::NotFinite)) return;
      require(with_workspaces(call, work) == 0, Failure::NotConverged);
      if constexpr (is_complex<T>) {
        store(first_, values);
        store(second_, vectors);
      } else {
        // Two neighbouring columns hold the real and the imaginary part of a conjugate pair.
        store<Complex>(first_, [&](auto i, auto /*j*/) { return Complex(values[i], extra[i]); });
        store<Complex>(second_, [&](auto i, auto j) {
          if (extra[j] > 0) return Complex(vectors(i, j), vectors(i, j + 1));
          if (extra[j] < 0) return Complex(vectors(i, j - 1), -vectors(i, j));
          return Complex(vectors(i, j));
        });
      }
    }
  }

  void least_squares() {
    const auto gelsd = routine("gelsd");
    const auto cutoff = static_cast<Real>(problem_.request.cutoff);
    const Matrix a(input_);
    const Matrix x(std::max(m_, n_), sides_.columns);
    const HostMatrix<Real> values(second_);
    const HostMatrix<int> rank(third_);
    Workspace<T> work;
    Workspace<Real> reals;
    Workspace<int> ints;
    const auto call = [&] {
      if constexpr (is_complex<T>) {
        return gelsd(m_, n_, x.columns, a, m_, x, x.rows, values, cutoff, rank, work, work.length,
                     reals, ints);
      } else {
        return gelsd(m_, n_, x.columns, a, m_, x, x.rows, values, cutoff, rank, work, work.length,
                     ints);
      }
    };
    while (next()) {
      load(a, input_);
      x.fill(0);
      load(x, sides_);
      if (!require(a.is_finite(), Failure::NotFinite)) return;
      require(with_workspaces(call, work, reals, ints) == 0, Failure::NotConverged);
      store(first_, x);
      store<Real>(second_, values);
      store<int>(third_, rank);
    }
  }

  void bidiagonal_svd() {
    const auto bdsdc = routine<Real>("bdsdc");
    const char job = second_.memory ? 'I' : 'N';
    const HostArray<Real> work((3 * second_.rows + 8) * m_);
    const HostArray<int> ints(8 * m_);
    for (const HostMatrix<Real> values(input_), beside(sides_), u(second_), vh(third_); next();) {
      load(values, input_);
      load(beside, sides_);
      if (!require(values.is_finite() && beside.is_finite(), Failure::NotFinite)) return;
      require(bdsdc('U', job, m_, values, beside, u, m_, vh, m_, work, ints, work, ints) == 0,
              Failure::NotConverged);
      store<Real>(first_, values);
      store(second_, u);
      store(third_, vh);
    }
  }

  void bidiagonal_least_squares() {
    const auto lalsd = routine("lalsd");
    const char side = problem_.request.is_upper ? 'U' : 'L';
    const auto cutoff = static_cast<Real>(problem_.request.cutoff);
    const Matrix x(first_);
    const HostMatrix<Real> values(m_, 1);
    const HostMatrix<Real> beside(m_, 1);
    const HostMatrix<int> rank(third_);
    // LAPACK has no query for these sizes. They bound the ones that it documents for either dtype.
    constexpr std::int64_t leaf = tuning::dense::bidiagonal_leaf;
    const std::int64_t levels = std::ilogb(m_) + 1;
    const HostArray<Real> reals((10 + 2 * leaf + 8 * levels) * m_ + (leaf + 1) * (leaf + 1) +
                                (m_ + 3 * leaf + 2) * x.columns);
    const HostArray<T> work(is_complex<T> ? m_ * x.columns : 0);
    const HostArray<int> ints((3 * levels + 11) * m_);
    const auto call = [&](const auto&... spaces) {
      return lalsd(side, leaf, m_, x.columns, values, beside, x, x.rows, cutoff, rank, spaces...);
    };
    while (next()) {
      load(values, input_.column(0));
      load(beside, input_.column(1));
      x.fill(0);
      load(x, sides_);
      if (!require(values.is_finite() && beside.is_finite(), Failure::NotFinite)) return;
      require((is_complex<T> ? call(work, reals, ints) : call(reals, ints)) == 0,
              Failure::NotConverged);
      store(first_, x);
      store<Real>(second_, values);
      store<int>(third_, rank);
    }
  }

  const Problem& problem_;
  const Mappings& mappings_;
  const Matrices& input_;
  const Matrices& sides_;
  const Matrices& first_;
  const Matrices& second_;
  const Matrices& third_;
  /// The rows and the columns of the first operand.
  std::int64_t m_;
  std::int64_t n_;
  std::int64_t matrix_ = -1;
  Failure failure_ = Failure::None;
};

Failure solve_on_host(const Problem& problem, const Mappings& mappings) {
  switch (problem.operands[0].type) {
    case Type::Float64: return HostSolver<double>(problem, mappings).solve();
    case Type::Complex64: return HostSolver<std::complex<float>>(problem, mappings).solve();
    case Type::Complex128: return HostSolver<std::complex<double>>(problem, mappings).solve();
    default: return HostSolver<float>(problem, mappings).solve();
  }
}

} // namespace

void require_lapack(const char* name) {
  if (openblas()) return;
  core::fail<Error>("{}: needs LAPACK; {}", name, openblas().advice());
}

void plan_on_host(Invocation& invocation, const Problem& problem) {
  std::vector<Memory> buffers;
  const auto add = [&](const std::optional<Memory>& memory) {
    if (memory && std::ranges::count(buffers, memory->slot, &Memory::slot) == 0)
      buffers.push_back(*memory);
  };
  for (const Matrices& operand : problem.operands) add(operand.memory);
  const std::size_t read = buffers.size();
  for (const Matrices& result : problem.results) add(result.memory);
  add(problem.record);

  const auto run = [problem, buffers, read](detail::Engine& engine, const char* name,
                                            std::span<const cl_mem> bound,
                                            std::span<const std::byte> /*numbers*/) {
    runtime::Stream& stream = engine.stream();
    const runtime::Blocking blocking;
    const cl::Event before = stream.begin_foreign();
    std::int64_t bytes = 0;
    Mappings mappings;
    for (std::size_t k = 0; k < buffers.size(); ++k) {
      mappings.try_emplace(buffers[k].slot, stream, bound[k], buffers[k].bytes,
                           k < read ? CL_MAP_READ : CL_MAP_WRITE_INVALIDATE_REGION);
      bytes += buffers[k].bytes;
    }
    stream.finish();
    const Matrices& a = problem.operands[0];
    std::optional<SerialBlas> serial;
    if (a.rows * a.columns <= tuning::dense::most_serial_items) serial.emplace();
    *mappings.at(problem.record.slot).items<int>() = int(solve_on_host(problem, mappings));
    mappings.clear();
    stream.end_foreign(before, {.name = "LAPACK", .ops = name, .bytes = bytes});
  };
  invocation.step.commands.emplace_back(plan::LibraryCall{"LAPACK", buffers, run});
}

} // namespace claret::primitives::dense
