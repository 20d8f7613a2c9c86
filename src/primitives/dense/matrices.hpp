// A view of a stack of matrices in one of a step's buffers.
#pragma once

#include "primitives/handwritten.hpp"

namespace claret::primitives::dense {

struct Matrices {
  /// The layout has the shape (stack, rows, columns).
  static Matrices of(const Memory& memory, Type type, const core::Layout& layout) {
    return {memory,           type,          layout.shape[0],   layout.shape[1],
            layout.shape[2],  layout.offset, layout.strides[0], layout.strides[1],
            layout.strides[2]};
  }

  core::Layout layout() const {
    return {{stack_size, rows, columns}, {stack_stride, row_stride, column_stride}, offset};
  }

  bool is_empty() const { return rows == 0 || columns == 0; }
  /// Whether the items of a column lie closer together than those of a row.
  bool is_column_major() const { return std::abs(row_stride) < std::abs(column_stride); }

  /// All that lies from this item down and to the right.
  Matrices from(std::int64_t row, std::int64_t column) const {
    Matrices view = corner(rows - row, columns - column);
    view.offset += row * row_stride + column * column_stride;
    return view;
  }

  /// The first rows and columns.
  Matrices corner(std::int64_t row_count, std::int64_t column_count) const {
    Matrices view = *this;
    view.rows = row_count;
    view.columns = column_count;
    return view;
  }

  Matrices first_rows(std::int64_t count) const { return corner(count, columns); }
  Matrices first_columns(std::int64_t count) const { return corner(rows, count); }
  Matrices column(std::int64_t index) const { return from(0, index).first_columns(1); }

  /// The first column, `count` times.
  Matrices repeated(std::int64_t count) const {
    Matrices view = first_columns(count);
    view.column_stride = 0;
    return view;
  }

  Matrices diagonal() const {
    Matrices view = corner(std::min(rows, columns), 1);
    view.row_stride += column_stride;
    return view;
  }

  /// Column-major matrices in the memory of these, which must be dense and at least as large.
  Matrices reused_as(std::int64_t row_count, std::int64_t column_count) const {
    core::Layout dense = core::Layout::dense({stack_size, column_count, row_count});
    dense.offset = offset;
    return of(memory.value(), type, dense).transposed();
  }

  Matrices transposed() const {
    Matrices view = corner(columns, rows);
    std::swap(view.row_stride, view.column_stride);
    return view;
  }

  Matrices conjugated() const {
    Matrices view = *this;
    view.is_conjugated = !is_conjugated && core::is_complex(type);
    return view;
  }

  Matrices adjoint() const { return transposed().conjugated(); }

  Matrices upside_down() const {
    Matrices view = from(rows - 1, 0).first_rows(rows);
    view.row_stride = -row_stride;
    return view;
  }

  /// Both axes backwards, which turns an upper triangle into a lower one.
  Matrices reversed() const { return upside_down().transposed().upside_down().transposed(); }

  /// There is none for an argument that a kernel is to do without.
  std::optional<Memory> memory{};
  Type type{};
  std::int64_t stack_size = 0;
  std::int64_t rows = 0;
  std::int64_t columns = 0;
  std::int64_t offset = 0;
  std::int64_t stack_stride = 0;
  std::int64_t row_stride = 0;
  std::int64_t column_stride = 0;
  /// Only products and triangular solves heed this.
  bool is_conjugated = false;
};

} // namespace claret::primitives::dense
