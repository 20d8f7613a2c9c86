// What the functions of sparse matrices need of their hidden parts.
#pragma once

#include "ops/indexing/gather_scatter.hpp"

#include <claret/sparse.hpp>

namespace claret::sparse {

struct Internals {
  /// The coordinates must be in range, and in the order that the format says.
  static Matrix make(const Shape& shape, Format format, const Array& data, const Array& rows,
                     const Array& columns);

  /// The entries at these positions, which must be in the order that the format says.
  static Matrix some(const Matrix& a, const Array& positions);

  /// The entries in the order of their rows.
  struct Entries {
    Array rows;
    Array columns;
    Array values;
  };
  static Entries by_row(const Matrix& a);
};

void check_matrix_shape(const Shape& shape);

/// The entries of some rows, one row after another.
struct Listed {
  Listed(const Matrix& a, const Array& wanted);

  /// For each entry, which of the wanted rows it is from.
  Array owners;
  Array columns;
  Array values;
};

/// For each line of terms and each number below `runs`, the sum of the terms that have it as their
/// key. The keys ascend.
Array sum_runs(const Array& terms, const Array& keys, std::int64_t runs);

/// Where the run of each number up to `runs` starts among ascending keys.
inline Array starts_of(const Array& keys, std::int64_t runs) {
  return searchsorted(keys, arange(runs + 1, keys.dtype(), keys.queue())).astype(keys.dtype());
}

} // namespace claret::sparse
