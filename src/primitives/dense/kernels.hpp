// Launches the kernels of this folder, which take stacks of matrices.
#pragma once

#include "primitives/dense/matrices.hpp"

namespace claret::primitives::dense {

/// One .cl file, for items of one type.
class Kernels {
public:
  using Constants = decltype(codegen::HandwrittenSpec::constants);

  Kernels(Invocation& invocation, const char* source, Type type, std::int64_t group,
          Constants constants = {});

  std::int64_t group() const { return group_; }

  /// Each argument is a number, an enum, a Memory or some Matrices.
  template <class... Args>
  void launch(const char* kernel, std::int64_t groups, const Args&... args) const {
    HandwrittenKernels::Arguments arguments;
    (append(arguments, args), ...);
    submit(kernel, groups, std::move(arguments));
  }

private:
  using Arguments = HandwrittenKernels::Arguments;

  static void append(Arguments& list, const Matrices& a) {
    list.insert(list.end(), {a.memory, a.offset, a.batch_stride, a.row_stride, a.column_stride});
  }
  static void append(Arguments& list, const std::optional<Memory>& memory) {
    list.emplace_back(memory);
  }
  template <class Number>
  requires std::is_scalar_v<Number>
  static void append(Arguments& list, Number number) {
    list.emplace_back(static_cast<std::int64_t>(number));
  }

  void submit(const char* kernel, std::int64_t groups, Arguments arguments) const;

  Invocation& invocation_;
  std::int64_t group_;
  codegen::HandwrittenSpec spec_;
};

/// The least power of two that is at least `count`, within these bounds.
std::int64_t power_of_two(std::int64_t count, std::int64_t least, std::int64_t most);

/// The size of a work-group that walks down columns of this length.
std::int64_t group_for_columns(std::int64_t length);

} // namespace claret::primitives::dense
