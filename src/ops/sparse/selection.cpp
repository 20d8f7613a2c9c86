// Choosing rows and columns of sparse matrices.

#include "ops/sparse/internals.hpp"

namespace claret::sparse {

using namespace ops;

namespace {

bool chooses_all(const AnyIndex& index) {
  const auto* const part = std::get_if<Slice>(&index);
  return std::holds_alternative<Ellipsis>(index) ||
         (part != nullptr && !part->start && !part->stop && !part->step);
}

bool has_axes(const AnyIndex& index) {
  if (const auto* const array = std::get_if<Array>(&index)) return array->ndim() > 0;
  const auto* const list = std::get_if<IndexList>(&index);
  return list != nullptr && !list->shape.empty();
}

Matrix select_rows(const Matrix& a, const AnyIndex& index) {
  if (chooses_all(index)) return a;
  const Array positions = arange(a.shape()[0], a.data().queue()).select({index});
  return take_rows(a, atleast_nd(positions, 1));
}

} // namespace

Listed::Listed(const Matrix& a, const Array& wanted) {
  const Internals::Entries entries = Internals::by_row(a);
  const Array starts = starts_of(entries.rows, a.shape()[0]).astype(int64);
  const Array lengths = pick(diff(starts), wanted);
  owners = repeat(arange(wanted.size(), wanted.queue()), lengths);
  const Array shifts = pick(starts, wanted) + lengths - cumsum(lengths);
  const Array places = arange(owners.size(), wanted.queue()) + pick(shifts, owners);
  columns = pick(entries.columns, places);
  values = pick(entries.values, places);
}

Matrix take_rows(const Matrix& a, const Array& positions) {
  const Caller caller("take_rows");
  require_rank(positions, 1, "positions");
  const Listed listed(a, take(arange(a.shape()[0], positions.queue()), positions));
  return Internals::make({positions.size(), a.shape()[1]}, Format::Csr, listed.values,
                         listed.owners, listed.columns);
}

Matrix select(const Matrix& a, const AnyIndex& rows, const AnyIndex& columns) {
  const Caller caller("index");
  if (has_axes(rows) && has_axes(columns))
    fail<IndexError>("index: only one of the indices of a sparse matrix may be an array");
  const Matrix chosen = select_rows(select_rows(a, rows).transpose(), columns).transpose();
  return chosen.with_data(chosen.data().copy());
}

} // namespace claret::sparse
