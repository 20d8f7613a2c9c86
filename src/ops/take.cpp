#include "ops/take.hpp"

#include "core/error.hpp"
#include "ops/call.hpp"

#include <claret/manipulation.hpp>

namespace claret {

Array ops::take(const char* name, Array a, Array indices, OptionalInt axis) {
  const DType index_dtype = indices.dtype();
  if (!core::is_integer(index_dtype.kind()) || index_dtype.lanes() > 1) {
    core::fail<TypeError>("{}: indices must be integers, not {}", name, index_dtype);
  }
  if (!axis) a = a.reshape(a.size());
  const std::size_t along = core::normalize_axis(name, axis.value_or(0), a.shape().size());
  const std::int64_t extent = a.shape()[along];
  if (extent == 0 && indices.size() > 0) {
    core::fail<IndexError>("{}: axis {} of shape {} has no items to pick", name, along, a.shape());
  }

  Call call(name, a);
  const int lanes = a.dtype().lanes();
  Value source = call.capture(std::move(a));
  const core::Layout from = source.layout;
  const bool narrow = core::promote(index_dtype.scalar_type(), Type::Int32) == Type::Int32 &&
                      std::max(extent, source.node->bytes()) <= INT32_MAX;
  const Type type = narrow ? Type::Int32 : Type::Int64;
  Value offsets = call.capture(std::move(indices));
  if (offsets.type == Type::UInt64) { // a huge index must not turn into one from the end
    offsets = call.apply(Op::minimum, std::move(offsets), call.constant(INT64_MAX, Type::UInt64));
  }
  offsets =
      call.apply(Op::check_index, call.cast(std::move(offsets), type), call.constant(extent, type));
  if (from.strides[along] != 1 && from.size() > 0) {
    offsets =
        call.apply(Op::multiply, std::move(offsets), call.constant(from.strides[along], type));
  }

  // The axes of the indices take the place of the one picked from.
  const auto splice = [&](const Dims& dims, const Dims& middle) {
    return core::joined(core::joined(core::part(dims, 0, along), middle),
                        core::part(dims, along + 1, dims.size()));
  };
  const Shape shape = splice(from.shape, offsets.shape());
  core::check_shape(name, shape, max_rank + 1);
  source.layout = {shape, splice(from.strides, core::filled(offsets.layout.rank(), 0)),
                   from.offset};
  offsets.layout = {shape, splice(core::filled(from.rank(), 0), offsets.layout.strides),
                    offsets.layout.offset};
  return call.result(call.gather(std::move(source), std::move(offsets)), lanes);
}

Array take(Array a, Array indices, OptionalInt axis) {
  return ops::take("take", std::move(a), std::move(indices), axis);
}

} // namespace claret
