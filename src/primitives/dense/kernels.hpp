// Launches the kernels of this folder, which take stacks of matrices.
#pragma once

#include "core/assert.hpp"
#include "primitives/dense/matrices.hpp"

namespace claret::primitives::dense {

/// The work-groups of a launch, and roughly the steps of each, as HandwrittenKernels counts them.
struct Groups {
  std::int64_t count;
  std::int64_t steps;
};

/// One .cl file, for items of one type.
class Kernels {
public:
  using Constants = decltype(codegen::HandwrittenSpec::constants);

  Kernels(Invocation& invocation, const char* source, Type type, std::int64_t group,
          Constants constants = {});

  std::int64_t group() const { return group_; }

  /// The groups for this many work-items, each of which takes this many steps.
  Groups groups_for(std::int64_t work_items, std::int64_t steps) const {
    return {core::ceil_div(work_items, group_), group_ * steps};
  }

  /// The most steps of a factorisation that share a launch, as leading.cl describes, and the groups
  /// of such a launch.
  std::int64_t leading_columns() const { return leading_columns_; }
  Groups groups_for_columns(const Matrices& a) const {
    CLARET_ASSERT(a.row_stride == 1);
    return {a.stack_size * a.columns, a.rows * leading_columns_ * leading_columns_};
  }

  /// How many steps a work-item may take in one launch.
  std::int64_t most_steps() const;

  /// Each argument is a number, an enum, a Memory or some Matrices.
  template <class... Args>
  void launch(const char* kernel, Groups groups, const Args&... args) const {
    HandwrittenKernels::Arguments arguments;
    (append(arguments, args), ...);
    submit(kernel, groups, std::move(arguments));
  }

private:
  using Arguments = HandwrittenKernels::Arguments;

  static void append(Arguments& list, const Matrices& a) {
    list.insert(list.end(), {a.memory, a.offset, a.stack_stride, a.row_stride, a.column_stride});
  }
  static void append(Arguments& list, const std::optional<Memory>& memory) {
    list.emplace_back(memory);
  }
  template <class Number>
  requires std::is_scalar_v<Number>
  static void append(Arguments& list, Number number) {
    list.emplace_back(static_cast<std::int64_t>(number));
  }

  void submit(const char* kernel, Groups groups, Arguments arguments) const;

  Invocation& invocation_;
  std::int64_t group_;
  std::int64_t leading_columns_;
  codegen::HandwrittenSpec spec_;
};

/// The least power of two that is at least `count`, within these bounds.
std::int64_t power_of_two(std::int64_t count, std::int64_t least, std::int64_t most);

/// The size of a work-group that walks down columns of this length.
std::int64_t group_for_columns(std::int64_t length);

} // namespace claret::primitives::dense
