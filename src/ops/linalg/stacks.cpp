#include "ops/linalg/stacks.hpp"

#include <cmath>

namespace claret::ops {

void require_matrices(const Array& a) {
  require_scalars(a);
  if (a.ndim() < 2)
    fail<LinAlgError>("linalg: needs a matrix or a stack of them, not shape {}", a.shape());
}

void require_squares(const Array& a) {
  require_matrices(a);
  if (a.shape(-2) != a.shape(-1))
    fail<LinAlgError>("linalg: needs square matrices, not shape {}", a.shape());
}

Array as_decomposable(const Array& a) {
  require_scalars(a);
  if (a.dtype() == float16) fail<TypeError>("linalg: not defined for float16; cast it to float32");
  return as(a, inexact_dtype(a));
}

Array identity_like(const Array& like, std::int64_t rows, std::int64_t columns) {
  return eye(rows, {.columns = columns, .dtype = like.dtype(), .queue = like.queue()});
}

Array exponent_of(const Array& a) {
  const int most = std::ilogb(finfo(a.dtype()).max) - 1;
  return clip(frexp(max(maximum(abs(real(a)), abs(imag(a))), Axes::all(), {.initial = 0})).second,
              -most, most);
}

Array scaled(const Array& a, const Array& exponent) {
  return a * ldexp(ones({}, real_dtype(a), a.queue()), exponent);
}

std::vector<Array> run_routine(const primitives::dense::Request& request,
                               const std::vector<Array>& operands, const std::vector<Part>& parts) {
  if (is_logging()) return logged("linalg", run_routine, request, operands, parts);
  const Array& first = operands.front();
  Shape stack_shape;
  for (const Array& operand : operands) {
    check_queue(Caller::name_or("linalg"), operand, state(first).engine);
    stack_shape = broadcast_shapes(stack_shape, stack_shape_of(operand));
  }
  const std::int64_t count = core::product(stack_shape);
  std::vector<primitives::dense::Result> results;
  for (const auto& [dtype, shape] : parts) {
    core::check_shape(Caller::name_or("linalg"), core::joined(stack_shape, shape));
    results.push_back({dtype.scalar_type(), shape[0], shape.size() == 2 ? shape[1] : 1});
  }

  std::vector<Array> arrays;
  if (count == 0 || first.size() == 0 || core::product(parts.front().shape) == 0) {
    for (const auto& [dtype, shape] : parts) {
      const Array blank = zeros(core::joined(stack_shape, shape), dtype, first.queue());
      arrays.push_back(blank.size() == 0 ? blank
                                         : blank + identity_like(blank, shape[0], shape[1]));
    }
    return arrays;
  }

  Call call("linalg", first);
  std::vector<Value> values;
  for (const Array& operand : operands) {
    const Shape own{operand.shape(-2), operand.shape(-1)};
    values.push_back(call.capture(
        broadcast_to(operand, core::joined(stack_shape, own)).reshape(core::joined(count, own))));
  }
  values = primitives::dense::run(site_of(call), request, std::move(values), results);
  // The results are views of one array, so that the routine's launches are all that they cost.
  const Array packed = call.result(Value::of(values.front().node));
  for (std::size_t k = 0; k < parts.size(); ++k) {
    core::Layout layout = core::Layout::dense(core::joined(stack_shape, parts[k].shape));
    layout.offset = values[k].layout.offset;
    arrays.push_back(view_of(packed, layout, parts[k].dtype));
  }
  return arrays;
}

Array sources_of_rows(const Array& pivots, std::int64_t rows) {
  if (pivots.size() == 0) {
    const Shape stack_shape = core::part(pivots.shape(), 0, rank_of(pivots) - 1);
    return broadcast_to(arange(rows, int32, pivots.queue()), core::joined(stack_shape, rows));
  }
  return run_routine({Routine::TraceSwaps}, {expand_dims(pivots, -1)}, {{int32, rows}})[0];
}

Array inverse_or_nan(const Array& a) {
  return run_routine({.routine = Routine::Solve, .tolerates_singular = true}, {a},
                     {{a.dtype(), {a.shape(-1), a.shape(-1)}}})[0];
}

} // namespace claret::ops
