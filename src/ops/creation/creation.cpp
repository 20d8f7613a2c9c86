#include "core/error.hpp"
#include "execute/known_items.hpp"
#include "ops/array/assignment.hpp"
#include "ops/entries.hpp"
#include "ops/logged.hpp"

#include <claret/creation.hpp>

#include <algorithm>
#include <cmath>

namespace claret {
namespace {

using ops::Call;
using ops::Op;
using ops::Value;

/// `options`, on the queue of the value if that is an array and no queue is given.
CreateOptions following(const Operand& value, CreateOptions options) {
  const auto* array = std::get_if<Array>(&ops::Access::value(value));
  if (!options.queue) options.queue = array != nullptr ? array->queue() : default_queue();
  return options;
}

/// How many of low, low + stride, ... are less than `high`.
std::uint64_t count_below(const Scalar& low, const Scalar& high, std::uint64_t stride) {
  if (!core::is_less(low, high)) return 0;
  // The whole distance may not fit in 64 bits, so the negative items are counted by themselves.
  const bool crosses_zero = low.real() < 0 && high.real() > 0;
  const std::uint64_t negatives = crosses_zero ? ~low.bits() / stride + 1 : 0;
  const std::uint64_t next = low.bits() + negatives * stride;
  if (crosses_zero && next >= high.bits()) return negatives;
  return negatives + (high.bits() - next - 1) / stride + 1;
}

struct Progression {
  std::int64_t count;
  Scalar second;
};

Progression progression(const Scalar& start, const Scalar& stop, const Scalar& step,
                        bool integers) {
  const double estimate = std::ceil((stop.real() - start.real()) / step.real());
  if (step.real() == 0 || !(estimate < 0x1p62)) {
    core::fail<ValueError>("arange: cannot count from {} to {} in steps of {}", start, stop, step);
  }
  if (!integers) {
    // A quotient that underflows to zero still stands for a range that holds its start.
    const bool holds_start =
        step.real() > 0 ? start.real() < stop.real() : start.real() > stop.real();
    return {static_cast<std::int64_t>(std::max(estimate, holds_start ? 1.0 : 0.0)),
            start.real() + step.real()};
  }
  const std::uint64_t count = step.real() > 0 ? count_below(start, stop, step.bits())
                                              : count_below(stop, start, 0 - step.bits());
  const std::uint64_t second = start.bits() + step.bits();
  const bool is_signed = start.real() + step.real() < 0x1p62;
  return {static_cast<std::int64_t>(count),
          is_signed ? Scalar(static_cast<std::int64_t>(second)) : Scalar(second)};
}

Array make_range(const Scalar& start, const Scalar& stop, const Scalar& step,
                 std::optional<DType> wanted, const CreateOptions& options) {
  if (ops::is_logging())
    return ops::logged("arange", make_range, start, stop, step, wanted, options);
  const Call call("arange", options);
  const Kind kind = std::max({start.kind(), stop.kind(), step.kind()});
  if (kind == Kind::Complex)
    core::fail<TypeError>("arange: start {}, stop {} and step {} must be real", start, stop, step);
  const DType dtype =
      wanted.value_or(DType(kind == Kind::Real ? call.available(Type::Float64) : Type::Int64));
  if (dtype.lanes() > 1 || dtype == bool_)
    core::fail<TypeError>("arange: cannot count in {}", dtype);
  const Type type = dtype.scalar_type();
  const bool integers =
      kind != Kind::Real && std::ranges::none_of(std::array{start, stop, step}, core::is_huge);
  const auto [count, second] = progression(start, stop, step, integers);
  core::check_shape("arange", count);
  if (count <= 1) return call.result(call.constant(count == 1 ? start : 0, type, count));

  // NumPy rounds the first two items to the dtype, and goes on by their difference.
  const Type working = core::computed_as(type);
  Value items = call.cast(call.iota(count), working);
  if (start.real() != 0 || step.real() != 1) {
    const Value first = call.cast(call.constant(start, type), working);
    const Value delta =
        call.apply(Op::subtract, call.cast(call.constant(second, type), working), first);
    items = call.apply(Op::add, first, call.apply(Op::multiply, std::move(items), delta));
  }
  items = call.cast(std::move(items), type);
  if (type == Type::Int64 && integers &&
      count * core::size_of(type) <= plan::tuning::host::max_kept_bytes) {
    std::vector<std::uint64_t> known{start.bits()};
    while (std::ssize(known) < count) known.push_back(known.back() + step.bits());
    execute::remember_items(*items.node, known.data());
  }
  return call.result(std::move(items));
}

} // namespace

Array ops::filled_array(const char* name, const Shape& shape, std::optional<Operand> value,
                        std::optional<DType> wanted, const CreateOptions& options) {
  if (ops::is_logging())
    return ops::logged(name, filled_array, name, shape, std::move(value), wanted, options);
  core::check_shape(name, shape);
  Call call(name, options);
  const DType dtype = wanted.value_or(DType(call.available(Type::Float64)));
  if (value) ops::check_fits_structs(name, *value, dtype);
  const Shape scalars = ops::with_lanes(shape, dtype.lanes());
  const Scalar* const number = value ? std::get_if<Scalar>(&ops::Access::value(*value)) : nullptr;
  Value items = !value              ? call.unset(scalars, dtype.scalar_type())
                : number != nullptr ? call.constant(*number, dtype.scalar_type(), scalars)
                                    : ops::conform(call, std::move(*value), shape, dtype);
  return call.result(std::move(items), dtype.lanes(), options.order);
}

Array empty(const Shape& shape, DType dtype, const CreateOptions& options) {
  return ops::filled_array("empty", shape, {}, dtype, options);
}
Array empty(const Shape& shape, const CreateOptions& options) {
  return ops::filled_array("empty", shape, {}, {}, options);
}
Array zeros(const Shape& shape, DType dtype, const CreateOptions& options) {
  return ops::filled_array("zeros", shape, 0, dtype, options);
}
Array zeros(const Shape& shape, const CreateOptions& options) {
  return ops::filled_array("zeros", shape, 0, {}, options);
}
Array ones(const Shape& shape, DType dtype, const CreateOptions& options) {
  return ops::filled_array("ones", shape, 1, dtype, options);
}
Array ones(const Shape& shape, const CreateOptions& options) {
  return ops::filled_array("ones", shape, 1, {}, options);
}

Array full(const Shape& shape, Operand value, DType dtype, const CreateOptions& options) {
  const CreateOptions placed = following(value, options);
  return ops::filled_array("full", shape, std::move(value), dtype, placed);
}

Array full(const Shape& shape, Operand value, const CreateOptions& options) {
  const CreateOptions placed = following(value, options);
  std::optional<DType> dtype = ops::strong_dtype(value);
  if (!dtype) {
    const Kind kind = std::get<Scalar>(ops::Access::value(value)).kind();
    dtype = DType(Call("full", placed).available(core::default_type(kind)));
  }
  return ops::filled_array("full", shape, std::move(value), dtype, placed);
}

Array empty_like(const Array& like, std::optional<DType> dtype) {
  return ops::filled_array("empty_like", like.shape(), {}, dtype.value_or(like.dtype()),
                           like.queue());
}
Array zeros_like(const Array& like, std::optional<DType> dtype) {
  return ops::filled_array("zeros_like", like.shape(), 0, dtype.value_or(like.dtype()),
                           like.queue());
}
Array ones_like(const Array& like, std::optional<DType> dtype) {
  return ops::filled_array("ones_like", like.shape(), 1, dtype.value_or(like.dtype()),
                           like.queue());
}
Array full_like(const Array& like, Operand value, std::optional<DType> dtype) {
  return ops::filled_array("full_like", like.shape(), std::move(value),
                           dtype.value_or(like.dtype()), like.queue());
}

Array arange(Scalar start, Scalar stop, Scalar step, DType dtype, const CreateOptions& options) {
  return make_range(start, stop, step, dtype, options);
}
Array arange(Scalar start, Scalar stop, Scalar step, const CreateOptions& options) {
  return make_range(start, stop, step, {}, options);
}
Array arange(Scalar start, Scalar stop, DType dtype, const CreateOptions& options) {
  return make_range(start, stop, 1, dtype, options);
}
Array arange(Scalar start, Scalar stop, const CreateOptions& options) {
  return make_range(start, stop, 1, {}, options);
}
Array arange(Scalar stop, DType dtype, const CreateOptions& options) {
  return make_range(0, stop, 1, dtype, options);
}
Array arange(Scalar stop, const CreateOptions& options) {
  return make_range(0, stop, 1, {}, options);
}

} // namespace claret
