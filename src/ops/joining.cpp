// Operations on runs of items along one axis.

#include "core/error.hpp"
#include "ops/call.hpp"

#include <claret/claret.hpp>

namespace claret {
namespace {

Array run_of(const Array& a, std::size_t axis, std::int64_t first, std::int64_t count) {
  return ops::view_of(a, core::narrowed(ops::state(a).layout, axis, first, count));
}

} // namespace

Array concatenate(const std::vector<Array>& arrays, Int axis) {
  constexpr const char* name = "concatenate";
  if (arrays.empty()) core::fail<ValueError>("{}: needs at least one array", name);
  const Array& first = arrays.front();
  const std::size_t along = core::normalize_axis(name, axis.value, first.shape().size());
  Shape shape = first.shape();
  shape[along] = 0;
  DType dtype = first.dtype();
  for (const Array& array : arrays) {
    ops::check_queue(name, array, ops::state(first).engine);
    Shape others = array.shape();
    if (others.size() == shape.size()) others[along] = shape[along];
    if (others != shape) {
      core::fail<ValueError>("{}: shapes {} and {} differ apart from axis {}", name, first.shape(),
                             array.shape(), along);
    }
    if (array.dtype().lanes() != dtype.lanes()) {
      core::fail<TypeError>("{}: {} and {} have different numbers of lanes", name, dtype,
                            array.dtype());
    }
    shape[along] += array.shape()[along];
    core::check_shape(name, shape);
    dtype = promote_types(dtype, array.dtype());
  }

  ops::Call call(name, first);
  Array result = call.result(
      call.unset(ops::with_lanes(shape, dtype.lanes()), call.available(dtype.scalar_type())),
      dtype.lanes());
  std::int64_t position = 0;
  for (const Array& array : arrays) {
    call.write(run_of(result, along, position, array.shape()[along]), call.capture(array));
    position += array.shape()[along];
  }
  return result;
}

Array diff(Array a, Int n, Int axis) {
  if (n.value < 0) core::fail<ValueError>("diff: n is {}, but cannot be negative", n.value);
  const std::size_t along = core::normalize_axis("diff", axis.value, a.shape().size());
  if (n.value == 0) return a.copy();
  for (std::int64_t round = 0; round < n.value && a.shape()[along] > 0; ++round) {
    const std::int64_t count = a.shape()[along] - 1;
    Array later = run_of(a, along, 1, count);
    a = run_of(a, along, 0, count);
    const auto difference = a.dtype().kind() == Kind::Bool ? not_equal : subtract;
    a = difference(std::move(later), std::move(a));
  }
  return a;
}

} // namespace claret
