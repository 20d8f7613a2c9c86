// The steps that the blocked algorithms are made of. Each adds its launches to a step of the plan.
// Four steps of an LU or a QR share a launch, since each work-group works them out for itself.
#pragma once

#include "primitives/dense/kernels.hpp"
#include "primitives/dense/problem.hpp"

namespace claret::primitives::dense {

/// How a copy reads a matrix. A triangle has zeros beside it, and Hermitian mirrors the lower one.
enum class Form : std::uint8_t { Full, Lower, Upper, Hermitian, Identity };

/// What a triangular solve does with the diagonal.
enum class Diagonal : std::uint8_t { Ignore, Divide, Multiply };

class Blocks {
public:
  Blocks(Invocation& invocation, const Problem& problem);

  /// The most rows that a triangular solve takes in one launch.
  std::int64_t side() const { return side_; }
  /// Where to cut an extent of more than side() in two.
  std::int64_t half_of(std::int64_t extent) const;

  /// A new scratch buffer with a column-major matrix for each of the stack.
  Matrices allocate(std::int64_t rows, std::int64_t columns, std::optional<Type> type = {}) const;
  Matrices zeros(std::int64_t rows, std::int64_t columns, std::optional<Type> type = {}) const;

  /// Nothing is done if `to` is empty.
  void copy(const Matrices& from, const Matrices& to, Form form = Form::Full) const;
  void set_identity(const Matrices& to) const { copy({}, to, Form::Identity); }

  enum class Scaling : std::uint8_t { ByMatrix, ByColumn };
  /// Copies and divides by powers of two, so that the largest items are near 1 and no sum of
  /// squares can overflow. It returns the marks with which the next two undo that.
  Matrices copy_scaled(const Matrices& from, const Matrices& to, Form form, Scaling scaling) const;
  void restore(const Matrices& from, const Matrices& to, Form form, const Matrices& marks) const;
  void restore_values(const Matrices& from, const Matrices& to, const Matrices& marks) const;

  /// target = left @ right, and target -= left @ right.
  void assign_product(const Matrices& target, const Matrices& left, const Matrices& right) const {
    multiply(target, left, right, left.columns, false);
  }
  void subtract_product(const Matrices& target, const Matrices& left, const Matrices& right) const;
  /// left @ right, where the inner dimension may be very long. The result is row-major, at the
  /// start of `room`.
  Matrices product(const Matrices& left, const Matrices& right, const Memory& room);

  /// Overwrites `sides` with the solution for the part of `lower` that lies below the diagonal, and
  /// the vector `diagonal`. If `lower` is conjugated, so is that vector.
  void substitute(const Matrices& lower, const Matrices& diagonal, Diagonal use,
                  const Matrices& sides) const;

  /// Makes `room` a scratch buffer of at least this many items, and returns it.
  Memory reserve(std::optional<Memory>& room, std::int64_t items) const;
  /// The same for a buffer that all the steps share, to pass items from one launch to the next.
  Memory temporary(std::int64_t items) { return reserve(temporary_, items); }

private:
  void copy(const Matrices& from, const Matrices& to, Form form, const Matrices& marks,
            bool restores) const;
  void multiply(Matrices target, Matrices left, Matrices right, std::int64_t part_length,
                bool subtracts) const;

  Invocation& invocation_;
  Type type_;
  std::int64_t stack_size_;
  Memory record_;
  std::int64_t side_;
  Kernels kernels_;
  std::optional<Memory> temporary_;
};

} // namespace claret::primitives::dense
