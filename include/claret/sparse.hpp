// Sparse matrices, as in scipy.sparse.
//
// A matrix's structure is checked when it is made, which waits for the device, and never changes.
// Products with dense arrays, transposes and scaling stay pending. Whatever makes a new structure
// waits for its size.
#pragma once

#include <claret/random.hpp>
#include <claret/ufunc.hpp>

#include <optional>
#include <vector>

namespace claret::sparse {

/// The order of the entries: by rows, by columns, or any. In each format, entries with the same
/// coordinates add up.
enum class Format : std::uint8_t { Csr, Csc, Coo };

/// A sparse matrix on a device. Its values can be written to, and its structure cannot.
class CLARET_API Matrix {
public:
  /// Returns the numbers of rows and of columns.
  const Shape& shape() const { return shape_; }
  /// Returns the order in which the entries are stored.
  Format format() const { return format_; }
  /// Returns the values of the entries, which may be written to.
  const Array& data() const { return data_; }
  /// Returns the row of each entry, as a read-only view.
  Array rows() const;
  /// Returns the column of each entry, as a read-only view.
  Array columns() const;
  /// Returns where the entries of each row of a Csr matrix start, or those of each column of a Csc
  /// one, followed by the number of entries. This is SciPy's indptr.
  Array starts() const;

  /// Returns a matrix with the same structure and other values.
  Matrix with_data(const Array& values) const;
  /// Returns the transpose, which shares the values. Csr becomes Csc, and the other way round.
  Matrix transpose() const;
  /// Returns the matrix in another format. A change to Csr or Csc adds up the entries that have the
  /// same coordinates.
  Matrix to_format(Format format) const;
  /// Returns the matrix with its entries sorted, and those that have the same coordinates added up.
  Matrix sum_duplicates() const;
  /// Returns the matrix with its entries sorted, but none added up.
  Matrix sorted_indices() const;
  /// Returns whether the entries are sorted by row and then by column, or the other way in Csc.
  /// It waits for the device.
  bool has_sorted_indices() const;
  /// Returns whether they are sorted, and no two have the same coordinates.
  /// It waits for the device.
  bool has_canonical_format() const;
  /// Returns a Coo matrix that has the same items in this order, and another shape.
  Matrix reshape(const Shape& shape, Order order = Order::C) const;
  /// Returns the matrix with these values on diagonal k, or on as much of it as they fill. A 0-d
  /// array fills all of it. This is SciPy's setdiag.
  Matrix with_diagonal(const Array& values, Int k = 0) const;
  /// Returns the matrix without the entries whose value is zero.
  Matrix eliminate_zeros() const;
  /// Returns the matrix as a dense array.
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

/// Makes a Coo matrix from the value, the row and the column of each entry.
CLARET_API Matrix from_coordinates(const Array& values, const Array& rows, const Array& columns,
                                   const Shape& shape);
/// Makes a Csr matrix from the value and the column of each entry, and its starts(). For a Csc
/// matrix, the indices are rows.
CLARET_API Matrix from_compressed(const Array& values, const Array& indices, const Array& starts,
                                  const Shape& shape, Format format = Format::Csr);
/// Makes a Csr matrix from the nonzero items of a dense one.
CLARET_API Matrix from_dense(const Array& a);
/// Makes a matrix with these diagonals, each of which is long enough or is one number.
/// Unlike SciPy, it gives the CSR format by default.
CLARET_API Matrix diags(const std::vector<Array>& diagonals, const Dims& offsets,
                        const Shape& shape);
/// Makes a matrix with ones on diagonal k.
/// Unlike SciPy, it gives the CSR format by default.
CLARET_API Matrix eye(const Shape& shape, Int k, DType dtype, const Queue& queue = default_queue());
/// Makes a Coo matrix with uniform values from 0 up to 1, in this share of its places.
CLARET_API Matrix random(const Shape& shape, double density, claret::random::Generator& generator,
                         DType dtype);
/// Joins rows of blocks into one Coo matrix. A block that is not given is zeros.
CLARET_API Matrix bmat(const std::vector<std::vector<std::optional<Matrix>>>& blocks);
/// Makes a Coo matrix with these along its diagonal.
CLARET_API Matrix block_diag(const std::vector<Matrix>& blocks);
/// Returns the entries on and below diagonal k.
CLARET_API Matrix tril(const Matrix& a, Int k = 0);
/// Returns the entries on and above diagonal k.
CLARET_API Matrix triu(const Matrix& a, Int k = 0);

/// Applies a function of two operands, such as a comparison, item by item. The other operand is a
/// matrix of the same shape, or one number. The result is Csr. If zeros do not give zero, it is
/// nearly full, and takes the memory of a dense matrix.
CLARET_API Matrix apply(const Ufunc& function, const Matrix& a, const Matrix& b);
CLARET_API Matrix apply(const Ufunc& function, const Matrix& a, const Operand& number);
/// Raises each entry to a power, which must not be 0.
CLARET_API Matrix power(const Matrix& a, const Scalar& exponent);
/// Multiplies a square matrix by itself, to a power from 0 up.
CLARET_API Matrix matrix_power(const Matrix& a, Int exponent);
/// Returns the sum of two matrices, as Csr.
CLARET_API Matrix add(const Matrix& a, const Matrix& b);
/// Returns the difference of two matrices, as Csr.
CLARET_API Matrix subtract(const Matrix& a, const Matrix& b);
/// Returns the difference of a sparse matrix and a dense array, as a dense one. They broadcast.
CLARET_API Array subtract(const Matrix& a, const Array& b);
CLARET_API Array subtract(const Array& a, const Matrix& b);
/// Returns the Kronecker product of two matrices.
/// Unlike SciPy, it gives the CSR format by default.
CLARET_API Matrix kron(const Matrix& a, const Matrix& b);
/// Returns kron(I, a) + kron(b, I), of square matrices, as Csr.
CLARET_API Matrix kronsum(const Matrix& a, const Matrix& b);
/// Returns the product of two sparse matrices, as Csr. Its working memory grows with the number of
/// multiplications.
CLARET_API Matrix matmul(const Matrix& a, const Matrix& b);
/// Returns the rows at these positions, as Csr.
CLARET_API Matrix take_rows(const Matrix& a, const Array& positions);
/// Returns a copy of some rows and columns. Each index is a slice, an integer, positions or a mask,
/// but only one of them may be an array. An integer leaves an axis of extent 1. Choosing columns
/// gives Csc, and choosing rows alone gives Csr.
CLARET_API Matrix select(const Matrix& a, const AnyIndex& rows, const AnyIndex& columns = slice());

/// Multiplies a sparse matrix and a vector or a dense matrix. Rows of uneven length do not slow it,
/// and every run gives the same bits.
CLARET_API Array matmul(const Matrix& a, const Array& b);
CLARET_API Array matmul(const Array& a, const Matrix& b);
/// Scales each entry by the item of an array that broadcasts to the matrix.
CLARET_API Matrix multiply(const Matrix& a, const Array& factors);
/// Returns the sums of all entries, of each column for axis 0, or of each row for axis 1.
CLARET_API Array sum(const Matrix& a, OptionalInt axis = {});
/// Returns the greatest item of all, of each column for axis 0, or of each row for axis 1. The
/// zeros that are not stored count too, unless `is_explicit`.
CLARET_API Array max(const Matrix& a, OptionalInt axis = {}, bool is_explicit = false);
/// Returns the least item in the same way.
CLARET_API Array min(const Matrix& a, OptionalInt axis = {}, bool is_explicit = false);
/// Returns diagonal k as a dense array.
CLARET_API Array diagonal(const Matrix& a, Int k = 0);

} // namespace claret::sparse
