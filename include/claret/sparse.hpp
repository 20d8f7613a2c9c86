// Sparse matrices, as in scipy.sparse.
//
// A matrix's structure is checked when it is made, which waits for the device, and never changes.
// Products with dense arrays, transposes and scaling stay pending. Whatever makes a new structure
// waits for its size.
#pragma once

#include <claret/array.hpp>

#include <optional>
#include <vector>

namespace claret::sparse {

/// The order of the entries: by rows, by columns, or any. In each, entries of one place add up.
enum class Format : std::uint8_t { Csr, Csc, Coo };

class CLARET_API Matrix {
public:
  const Shape& shape() const { return shape_; }
  Format format() const { return format_; }
  /// The values of the entries, which may be written to.
  const Array& data() const { return data_; }
  /// The row and the column of each entry, as read-only views.
  Array rows() const;
  Array columns() const;
  /// Where the entries of each row of a Csr matrix start, or those of each column of a Csc one, and
  /// then their number.
  Array starts() const;

  /// The same structure with other values.
  Matrix with_data(const Array& values) const;
  /// It shares the values. Csr becomes Csc, and the other way round.
  Matrix transpose() const;
  /// A change to Csr or Csc adds up the entries of each place.
  Matrix to_format(Format format) const;
  /// The same with the entries sorted, and one for each place.
  Matrix sum_duplicates() const;
  Matrix eliminate_zeros() const;
  Array to_dense() const;

private:
  friend struct Internals;

  /// The entries in the order of one of their coordinates. They are computed when first needed.
  struct Sorted {
    Array keys;
    Array others;
    /// There is none if the entries are in this order already.
    std::optional<Array> order{};
  };

  Matrix() = default;

  Shape shape_;
  Format format_ = Format::Coo;
  Array data_;
  Array rows_;
  Array columns_;
  Sorted by_row_;
  Sorted by_column_;
};

CLARET_API Matrix from_coordinates(const Array& values, const Array& rows, const Array& columns,
                                   const Shape& shape);
/// From the other coordinate of each entry, and the starts() of a Csr or a Csc matrix.
CLARET_API Matrix from_compressed(const Array& values, const Array& indices, const Array& starts,
                                  const Shape& shape, Format format = Format::Csr);
/// The nonzero items of a matrix, as Csr.
CLARET_API Matrix from_dense(const Array& a);
/// A Csr matrix with these diagonals, each of which is long enough or is one number.
CLARET_API Matrix diags(const std::vector<Array>& diagonals, const Dims& offsets,
                        const Shape& shape);

// The results of these are Csr.

CLARET_API Matrix add(const Matrix& a, const Matrix& b);
CLARET_API Matrix kron(const Matrix& a, const Matrix& b);
/// Its working memory follows the number of multiplications.
CLARET_API Matrix matmul(const Matrix& a, const Matrix& b);
/// The rows at these positions.
CLARET_API Matrix take_rows(const Matrix& a, const Array& positions);

/// The product with a vector or a dense matrix. It is as quick for uneven rows, and repeats bit for
/// bit.
CLARET_API Array matmul(const Matrix& a, const Array& b);
CLARET_API Array matmul(const Array& a, const Matrix& b);
/// Scales each entry by the item of an array that broadcasts to the matrix.
CLARET_API Matrix multiply(const Matrix& a, const Array& factors);
/// The sums of all entries, of each column for axis 0, or of each row for axis 1.
CLARET_API Array sum(const Matrix& a, OptionalInt axis = {});
CLARET_API Array diagonal(const Matrix& a, Int k = 0);

} // namespace claret::sparse
