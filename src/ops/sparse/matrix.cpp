// Making sparse matrices, and converting among their forms.

#include "ops/sparse/internals.hpp"

namespace claret::sparse {

using namespace ops;

namespace {

void check_values(const Array& values) {
  require_rank(values, 1, "values");
  require_scalars(values);
  if (values.dtype() == float16) fail<TypeError>("sparse: not defined for float16");
}

void check_coordinates(const Array& coordinates, const Array& values, std::int64_t extent,
                       const char* what) {
  check_queue(Caller::name_or("sparse"), coordinates, state(values).engine);
  if (coordinates.shape() != values.shape())
    fail<ValueError>("sparse: {} of shape {} do not match values of shape {}", what,
                     coordinates.shape(), values.shape());
  if (values.size() == 0) return;
  require_integers(coordinates, what);
  if (any(coordinates < 0 || coordinates >= extent)) {
    fail<ValueError>("sparse: {} from {} to {} do not fit an axis of extent {}", what,
                     scalar_of(min(coordinates)), scalar_of(max(coordinates)), extent);
  }
}

Array read_only(const Array& a) {
  return broadcast_to(a, a.shape());
}

/// Whether each entry but the first comes after the one before it, or with `ties` in the same
/// place.
bool is_in_order(const Matrix& a, bool ties) {
  if (a.format() == Format::Csc) return is_in_order(a.transpose(), ties);
  if (a.data().size() < 2) return true;
  const Array down = diff(a.rows());
  return all(down > 0 || (down == 0 && diff(a.columns()) >= (ties ? 0 : 1))).item<bool>();
}

} // namespace

void check_matrix_shape(const Shape& shape) {
  if (shape.size() != 2 || std::min(shape[0], shape[1]) < 0 ||
      std::max(shape[0], shape[1]) == INT64_MAX)
    fail<ValueError>("sparse: needs a shape of two extents from 0 up, not {}", shape);
}

Matrix Internals::some(const Matrix& a, const Array& positions) {
  return make(a.shape_, a.format_, pick(a.data_, positions), pick(a.rows_, positions),
              pick(a.columns_, positions));
}

Matrix Internals::make(const Shape& shape, Format format, const Array& data, const Array& rows,
                       const Array& columns) {
  const DType index = std::max({shape[0], shape[1], data.size()}) < INT32_MAX ? int32 : int64;
  Matrix a;
  a.shape_ = shape;
  a.format_ = format;
  a.data_ = data;
  a.rows_ = rows.astype(index);
  a.columns_ = columns.astype(index);
  eval(a.data_, a.rows_, a.columns_);
  const auto sorted = [&](const Array& keys, const Array& others,
                          bool is_in_order) -> Matrix::Sorted {
    if (is_in_order) return {keys, others};
    const Array order = argsort(keys).astype(index);
    return {pick(keys, order), pick(others, order), order};
  };
  a.by_row_ = sorted(a.rows_, a.columns_, format == Format::Csr);
  a.by_column_ = sorted(a.columns_, a.rows_, format == Format::Csc);
  return a;
}

Internals::Entries Internals::by_row(const Matrix& a) {
  const auto& [rows, columns, order] = a.by_row_;
  if (!order) return {rows, columns, a.data_};
  eval(rows, columns, *order);
  return {rows, columns, pick(a.data_, *order)};
}

Array sum_runs(const Array& terms, const Array& keys, std::int64_t runs) {
  if (is_logging()) return logged("sum", sum_runs, terms, keys, runs);
  if (terms.size() == 0) return zeros({terms.shape(0), runs}, terms.dtype(), terms.queue());
  Call call("sum", terms);
  return call.result(
      primitives::sum_runs(site_of(call), call.capture(terms), call.capture(keys), runs));
}

Array Matrix::rows() const {
  return read_only(rows_);
}

Array Matrix::columns() const {
  return read_only(columns_);
}

Array Matrix::starts() const {
  if (format_ == Format::Coo) fail<ValueError>("starts: a Coo matrix has none; convert it first");
  return read_only(format_ == Format::Csr ? starts_of(rows_, shape_[0])
                                          : starts_of(columns_, shape_[1]));
}

Matrix Matrix::with_data(const Array& values) const {
  const Caller caller("with_data");
  check_values(values);
  check_queue("with_data", values, state(data_).engine);
  if (values.size() != data_.size())
    fail<ValueError>("with_data: needs {} values, not {}", data_.size(), values.size());
  Matrix a = *this;
  a.data_ = values;
  return a;
}

Matrix Matrix::transpose() const {
  Matrix a = *this;
  a.shape_ = core::reversed(shape_);
  if (format_ != Format::Coo) a.format_ = format_ == Format::Csr ? Format::Csc : Format::Csr;
  std::swap(a.rows_, a.columns_);
  std::swap(a.by_row_, a.by_column_);
  return a;
}

Matrix Matrix::to_format(Format format) const {
  if (format == format_) return *this;
  if (format == Format::Csc) return transpose().to_format(Format::Csr).transpose();
  Matrix a = *this;
  a.format_ = format;
  return format == Format::Csr ? a.sum_duplicates() : a;
}

Matrix Matrix::sum_duplicates() const {
  const Caller caller("sum_duplicates");
  if (format_ == Format::Csc) return transpose().sum_duplicates().transpose();
  if (data_.size() == 0) return Internals::make(shape_, format_, data_.copy(), rows_, columns_);
  const Array order = lexsort({columns_, rows_});
  const Array rows = pick(rows_, order);
  const Array columns = pick(columns_, order);
  const Array is_first = pad(diff(rows) != 0 || diff(columns) != 0, 1, 0, {.value = true});
  const Array firsts = true_positions(is_first);
  const Array places = cumsum(is_first, {}, {.dtype = rows_.dtype()}) - 1;
  const Array sums = sum_runs(expand_dims(pick(data_, order), 0), places, firsts.size())(0);
  return Internals::make(shape_, format_, sums, pick(rows, firsts), pick(columns, firsts));
}

Matrix Matrix::eliminate_zeros() const {
  const Caller caller("eliminate_zeros");
  return Internals::some(*this,
                         true_positions(may_have_derivative(data_) ? ones_like(data_) : data_));
}

Matrix Matrix::sorted_indices() const {
  const Caller caller("sorted_indices");
  if (format_ == Format::Csc) return transpose().sorted_indices().transpose();
  return Internals::some(*this, lexsort({columns_, rows_}));
}

bool Matrix::has_sorted_indices() const {
  return is_in_order(*this, true);
}

bool Matrix::has_canonical_format() const {
  return is_in_order(*this, false);
}

Array Matrix::to_dense() const {
  const Caller caller("to_dense");
  Array dense = zeros(shape_, data_.dtype(), data_.queue());
  if (data_.size() > 0)
    scatter({dense, {{0, rows_, true}, {1, columns_, true}}, 0}, data_, Op::add);
  return dense;
}

Matrix from_coordinates(const Array& values, const Array& rows, const Array& columns,
                        const Shape& shape) {
  const Caller caller("from_coordinates");
  check_matrix_shape(shape);
  check_values(values);
  check_coordinates(rows, values, shape[0], "rows");
  check_coordinates(columns, values, shape[1], "columns");
  return Internals::make(shape, Format::Coo, values, rows, columns);
}

Matrix from_compressed(const Array& values, const Array& indices, const Array& starts,
                       const Shape& shape, Format format) {
  const Caller caller("from_compressed");
  check_matrix_shape(shape);
  if (format == Format::Coo) fail<ValueError>("from_compressed: the format must be Csr or Csc");
  if (format == Format::Csc)
    return from_compressed(values, indices, starts, core::reversed(shape)).transpose();
  check_values(values);
  check_coordinates(indices, values, shape[1], "indices");
  require_integers(starts, "the index pointers");
  if (starts.shape() != Shape{shape[0] + 1} || starts(0) != 0 || starts(-1) != values.size() ||
      any(starts(slice(1, {})) < starts(slice(-1)))) {
    fail<ValueError>("sparse: the index pointers must be {} numbers that rise from 0 to {}, not {}",
                     shape[0] + 1, values.size(), to_string(starts));
  }
  const Array rows = searchsorted(starts.astype(int64), arange(values.size(), values.queue()),
                                  {.side = Side::Right}) -
                     1;
  return Internals::make(shape, format, values, rows, indices);
}

Matrix from_dense(const Array& a) {
  const Caller caller("from_dense");
  require_rank(a, 2);
  const std::vector<Array> places = nonzero(may_have_derivative(a) ? ones_like(a) : a);
  const Array values = gather({a, {{0, places[0], true}, {1, places[1], true}}, 0});
  check_values(values);
  return Internals::make(a.shape(), Format::Csr, values, places[0], places[1]);
}

Matrix diags(const std::vector<Array>& diagonals, const Dims& offsets, const Shape& shape) {
  const Caller caller("diags");
  check_matrix_shape(shape);
  if (diagonals.empty() || diagonals.size() != offsets.size())
    fail<ValueError>("diags: needs an offset for each of one or more diagonals, not {} for {}",
                     offsets.size(), diagonals.size());
  std::vector<Array> values;
  std::vector<Array> rows;
  std::vector<Array> columns;
  for (const Array& diagonal : diagonals) {
    const std::int64_t k = offsets[rows.size()];
    if (k < -shape[0] || k > shape[1] || std::ranges::count(offsets, k) > 1)
      fail<ValueError>("diags: the offset {} is repeated, or lies outside shape {}", k, shape);
    const std::int64_t first = std::max<std::int64_t>(-k, 0);
    const std::int64_t length = std::min(shape[0] - first, shape[1] - first - k);
    if (diagonal.ndim() > 1 || (diagonal.size() != 1 && diagonal.size() < length))
      fail<ValueError>("diags: the diagonal at {} needs 1 or {} items, not shape {}", k, length,
                       diagonal.shape());
    values.push_back(broadcast_to(atleast_nd(diagonal, 1)(slice(length)), length));
    rows.push_back(arange(first, first + length, diagonal.queue()));
    columns.push_back(rows.back() + k);
  }
  return from_coordinates(concatenate(values), concatenate(rows), concatenate(columns), shape)
      .to_format(Format::Csr)
      .eliminate_zeros();
}

Matrix eye(const Shape& shape, Int k, DType dtype, const Queue& queue) {
  const Caller caller("eye");
  return diags({ones({}, dtype, queue)}, k.value, shape);
}

} // namespace claret::sparse
